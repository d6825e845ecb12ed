package io.combline.warehouse.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.BinaryValue;
import io.combline.warehouse.dialect.SampleTable;
import io.combline.warehouse.dialect.SingleStoreDialect;
import io.combline.warehouse.dialect.VerticaDialect;
import io.combline.warehouse.dialect.WarehouseDialect;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

/** Shows what is sent to the warehouses that no test can run. */
class BulkLoaderTest {
  private static final WarehouseDialect VERTICA = new VerticaDialect();
  private static final BinaryValue ONE_BYTE = new BinaryValue(new byte[] {-1});

  private static String lines(WarehouseDialect dialect, Set<Integer> raw, Object... values) {
    ByteArrayOutputStream sent = new ByteArrayOutputStream();
    BulkLoader loader =
        new BulkLoader(
            dialect,
            SampleTable.schema(dialect, raw, 1),
            rows -> {
              try {
                new GZIPInputStream(rows).transferTo(sent);
                return 1;
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    loader.add("", values);
    loader.flush();
    return sent.toString(StandardCharsets.UTF_8);
  }

  @Test
  void loadsAreGzippedAndEscapedInEachOnesWay() {
    assertThat(lines(VERTICA, Set.of(1, 4), Long.MIN_VALUE, "\n\\", ONE_BYTE, -0.0))
        .isEqualTo("\t=\\\n\\\\\t0xff\t0\t=-9223372036854775808\t=-0.0\n");
    assertThat(lines(VERTICA, Set.of(), 1L, "", null, null)).isEqualTo("1\t=\t\t\n");
    assertThat(lines(new SingleStoreDialect(), Set.of(4), 1L, "\n\\", ONE_BYTE, Double.NaN))
        .isEqualTo("1\t\\n\\\\\tff\t\\N\tNaN\n");
  }

  @Test
  void aStringThatIsTooLongIsRefusedWhole() {
    assertThat(lines(VERTICA, Set.of(), 1L, "語語語語", null, null)).contains("語語語語");
    assertThatThrownBy(() -> lines(VERTICA, Set.of(), 1L, "語語語語a", null, null))
        .hasMessageContaining("note has a value of 13 bytes, and holds 12");
  }
}
