package io.combline.warehouse.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.BinaryValue;
import io.combline.warehouse.dialect.SampleTable;
import io.combline.warehouse.dialect.SingleStoreDialect;
import io.combline.warehouse.dialect.VerticaDialect;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

/** Shows what is sent to the warehouses that no test can run. */
class BulkLoaderTest {
  private static final WarehouseDialect VERTICA = new VerticaDialect();
  private static final long MANY = 10_000;
  private static final BinaryValue ONE_BYTE = new BinaryValue(new byte[] {-1});

  /** Like Vertica, it counts the lines only at the end. */
  private static final class RecordedLoad implements WarehouseConnection.Load {
    final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    final List<String> calls = new ArrayList<>();
    private final WarehouseDialect dialect;
    private final long taken;

    RecordedLoad(WarehouseDialect dialect, long taken) {
      this.dialect = dialect;
      this.taken = taken;
    }

    BulkLoader loader(Set<Integer> raw) {
      return new BulkLoader(
          dialect,
          SampleTable.schema(dialect, raw, 1),
          () -> {
            calls.add("start");
            return this;
          });
    }

    @Override
    public long send(InputStream rows) {
      calls.add("send");
      try {
        (dialect.loadsGzip() ? new GZIPInputStream(rows) : rows).transferTo(sent);
        return 0;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public long finish() {
      calls.add("finish");
      return taken;
    }
  }

  private static String lines(WarehouseDialect dialect, Set<Integer> raw, Object... values) {
    RecordedLoad load = new RecordedLoad(dialect, 1);
    try (BulkLoader loader = load.loader(raw)) {
      loader.add("", values);
      loader.finish();
    }
    return load.sent.toString(StandardCharsets.UTF_8);
  }

  /** Adds ten megabytes. */
  private static void addManyRows(BulkLoader loader) {
    for (long id = 0; id < MANY; id++) {
      loader.add("", new Object[] {id, "a", new BinaryValue(new byte[500]), null});
    }
  }

  @Test
  void aLargeTableIsOneLoadInSeveralPieces() {
    RecordedLoad load = new RecordedLoad(VERTICA, MANY);
    try (BulkLoader loader = load.loader(Set.of())) {
      addManyRows(loader);
      loader.finish();
    }
    assertThat(load.calls).containsExactly("start", "send", "send", "send", "finish");
    assertThat(load.sent.toString(StandardCharsets.UTF_8).lines().count()).isEqualTo(MANY);
  }

  @Test
  void aLoadThatIsGivenUpStillEndsItsStatement() {
    RecordedLoad load = new RecordedLoad(VERTICA, 0);
    try (BulkLoader loader = load.loader(Set.of())) {
      addManyRows(loader);
    }
    assertThat(load.calls).containsExactly("start", "send", "send", "finish");
  }

  @Test
  void aLoadFailsIfTheServerTookFewerRows() {
    try (BulkLoader loader = new RecordedLoad(VERTICA, MANY - 1).loader(Set.of())) {
      addManyRows(loader);
      assertThatThrownBy(loader::finish).hasMessageContaining("took 9,999 of 10,000 rows");
    }
  }

  @Test
  void loadsAreEscapedInEachOnesWay() {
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
