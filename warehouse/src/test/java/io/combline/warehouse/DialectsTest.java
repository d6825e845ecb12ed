package io.combline.warehouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What goes to the warehouses that no test server stands for. The statements in the resources were
 * compared with their vendors' documentation, and a change of one needs that again.
 */
class DialectsTest {
  @ParameterizedTest
  @EnumSource(names = {"GREENPLUM", "VERTICA", "SINGLESTORE"})
  void statementsAreThoseThatWereChecked(Dialect dialect) throws IOException {
    String actual =
        statements(
                dialect,
                Tables.shape(dialect, Set.of(4), 1),
                "create-table create-stage load conflicts delete insert update add-column rename-column drop-column swap read-table create-ledger")
            + statements(
                dialect,
                Tables.shape(dialect, Set.of()),
                "create-table create-stage study-stage conflicts spare delete insert");

    assertThat(getClass().getResourceAsStream(dialect + ".sql")).hasContent(actual);
  }

  private static String statements(Dialect dialect, Shape shape, String templates) {
    Map<String, Object> variables =
        new HashMap<>(
            Map.of(
                "shape",
                shape,
                "fields",
                shape.fields(),
                "columns",
                dialect.quoted(shape.fields()),
                "header",
                List.of(),
                "field",
                shape.fields().get(1)));
    variables.putAll(Map.of("keyed", true, "temporary", false));
    Stream.of(
            "table", "stage", "spared", "schema", "source", "name", "second", "aside", "from",
            "fill")
        .forEach(name -> variables.put(name, "the_" + name));
    return Stream.of(templates.split(" "))
        .map(
            name ->
                "-- "
                    + name
                    + "\n"
                    + Session.render(dialect, name, variables).replaceAll("\\s+", " ")
                    + "\n")
        .collect(joining());
  }

  private static String lines(Dialect dialect, Set<Integer> raw, String... values) {
    Shape shape = Tables.shape(dialect, raw, 1);
    ByteArrayOutputStream sent = new ByteArrayOutputStream();
    BulkLoad load =
        new BulkLoad(
            dialect,
            (sql, rows) -> {
              try {
                new GZIPInputStream(rows).transferTo(sent);
                return 1;
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            "t",
            List.of(),
            dialect.quoted(shape.fields()),
            shape);
    load.add("", values);
    load.flush();
    return sent.toString(StandardCharsets.UTF_8);
  }

  @Test
  void loadsAreGzippedAndEscapedInEachOnesWay() {
    assertThat(lines(Dialect.VERTICA, Set.of(1, 4), "-9223372036854775808", "\n\\", "/w==", "-0.0"))
        .isEqualTo("\t=\\\n\\\\\t0xff\t0\t=-9223372036854775808\t=-0.0\n");
    assertThat(lines(Dialect.VERTICA, Set.of(), "1", "", null, null)).isEqualTo("1\t=\t\t\n");
    assertThat(lines(Dialect.SINGLESTORE, Set.of(4), "1", "\n\\", "/w==", "NaN"))
        .isEqualTo("1\t\\n\\\\\tff\t\\N\tNaN\n");
  }

  @Test
  void aStringThatIsTooLongIsRefusedWhole() {
    assertThat(lines(Dialect.VERTICA, Set.of(), "1", "語語語語", null, null)).contains("語語語語");
    assertThatThrownBy(() -> lines(Dialect.VERTICA, Set.of(), "1", "語語語語a", null, null))
        .hasMessageContaining("note has a value of 13 bytes, and holds 12");
  }

  @Test
  void namesFitAndStayApart() {
    String stem = "é".repeat(40);
    assertThat(
            Stream.of(stem + "a", stem + "b", "combline_conflicts", "combline_work_1")
                .map(Dialect::tableName))
        .doesNotHaveDuplicates()
        .allMatch(
            name -> name.getBytes(StandardCharsets.UTF_8).length <= 63 && !Ledger.reserves(name));
    assertThat(Dialect.POSTGRESQL.schemaName("pg_public")).isEqualTo("_pg_public");
    assertThat(Dialect.GREENPLUM.columnName("xmin")).matches("xmin_\\w{6}");
    assertThat(Dialect.VERTICA.columnName("xmin")).isEqualTo("xmin");
  }
}
