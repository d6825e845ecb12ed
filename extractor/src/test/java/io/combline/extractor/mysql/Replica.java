package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.KeyRange;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.extractor.testing.MemoryReplica;
import io.combline.extractor.testing.MemoryTable;
import io.combline.extractor.testing.TextRows;
import io.combline.sandbox.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A replica in memory that can compare itself with a MySQL or MariaDB. */
final class Replica extends MemoryReplica {
  Replica(Source source) {
    super(source);
  }

  /** Syncs, and asserts that all is right and that just these tables had to be copied again. */
  void verify(Database server, String lost) {
    verify(server);
    String reasons = sink.losses.toString();
    assertThat(takeLost()).as(reasons).isEqualTo(lost);
  }

  /** Syncs, and compares every table with the server's and with a new copy. */
  void verify(Database server) {
    sync();
    List<TableName> published =
        sink.tables.keySet().stream()
            .filter(name -> !sink.tables.get(name).schema().shadow())
            .toList();
    assertThat(published).isEqualTo(source.tables().stream().map(Source.Estimate::table).toList());
    try (Sql sql = new Sql(server, "")) {
      for (TableName name : published) {
        MemoryTable table = sink.tables.get(name);
        TableSchema schema = table.schema();
        TableSchema described = source.describe(name).orElseThrow();
        assertThat(outline(schema)).as("%s", name).isEqualTo(outline(described));
        KeyOutlines.assertNothingIsWrong(schema, described);
        List<List<String>> expected = Oracle.rows(sql, name);
        assertSameRows(name + " by the log", table.rows(), expected);
        assertSameRows(
            name + " by a copy",
            TextRows.read(schema, rows -> source.chunkReader(schema).read(KeyRange.ALL, rows)),
            expected);
      }
    }
  }

  private static List<String> outline(TableSchema table) {
    return Stream.concat(
            Stream.of(table.comment()),
            table.columns().stream()
                .map(c -> c.name() + " " + c.type() + " " + c.nullable() + " " + c.comment()))
        .toList();
  }

  static void assertSameRows(String what, List<List<String>> actual, List<List<String>> expected) {
    Map<List<String>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    List<String> differences =
        surplus.entrySet().stream()
            .filter(row -> row.getValue() != 0)
            .map(
                row ->
                    "\n%.600s %s"
                        .formatted(row.getKey(), row.getValue() > 0 ? "is extra" : "is missing"))
            .sorted()
            .limit(10)
            .toList();
    assertThat(differences).as(what).isEmpty();
  }
}
