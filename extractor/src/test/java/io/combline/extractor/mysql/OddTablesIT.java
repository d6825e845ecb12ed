package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.extractor.testing.TextRows;
import io.combline.sandbox.Database;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that are unlike the others are copied in their own way, or hold up only themselves. */
class OddTablesIT {
  @Test
  void vectorsAreCopiedAndFollowed(@TempDir Path folder) {
    try (Database server = Servers.mysql9(folder);
        Sql sql = Sql.create(server, "shop")) {
      sql.run(
          "CREATE TABLE v (id INT PRIMARY KEY, e VECTOR(3))",
          "INSERT INTO v VALUES (1, TO_VECTOR('[1, -2.5, 0]')), (2, NULL)",
          "CREATE TABLE keyless AS SELECT e FROM v");
      try (Replica replica = new Replica(sql.source())) {
        assertThat(replica.source.check()).allMatch(found -> found.level() == Finding.Level.OK);
        sql.run(
            "INSERT INTO v VALUES (3, TO_VECTOR('[3e38, 0]'))",
            "UPDATE v SET e = TO_VECTOR('[7]') WHERE id = 2",
            "DELETE FROM keyless WHERE e IS NOT NULL",
            "CREATE TABLE later (id INT PRIMARY KEY, e VECTOR(3))",
            "INSERT INTO later SELECT * FROM v");
        replica.verify(server, "");
        assertThat(replica.sink.tables.get(sql.name("v")).rows())
            .contains(List.of("1", "AACAPwAAIMAAAAAA"));
      }
    }
  }

  @OnEachServer
  void aTableWithoutItsTablespaceHoldsUpNoOther(Database server) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run(
          "CREATE TABLE broken (id INT PRIMARY KEY)",
          "CREATE TABLE t (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES broken (id) ON DELETE CASCADE)",
          "CREATE TABLE u (id INT PRIMARY KEY)",
          "SET foreign_key_checks = 0",
          "ALTER TABLE broken DISCARD TABLESPACE");
      try {
        assertThat(source.check())
            .isNotEmpty()
            .noneMatch(found -> found.level() == Finding.Level.FAILED);
        assertThat(source.tables()).hasSize(3);
        Position start = source.visible(Optional.empty());
        Faults.assertFails(Fault.CHECK, "ablespace", () -> read(source, sql.name("broken"), start));
        try (Replica replica = new Replica(sql.source("broken"))) {
          sql.run("INSERT INTO u VALUES (1)");
          replica.verify(server);
        }
      } finally {
        sql.run("DROP TABLE t, broken");
      }
    }
  }

  @OnEachServer
  void aTableWhoseRowsLiveElsewhereIsKeptBySnapshots(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE TABLE part (id INT PRIMARY KEY) ENGINE = MyISAM",
          "CREATE TABLE named (id INT PRIMARY KEY) ENGINE = MERGE UNION = (part)",
          "SET default_storage_engine = MRG_MyISAM",
          "CREATE TABLE unnamed (id INT PRIMARY KEY)",
          "INSERT INTO part VALUES (1)");
      replica.catchUp();
      assertThat(replica.takeLost()).isEqualTo("named unnamed");
      Source source = replica.source;
      TableName name = sql.name("named");
      TableSchema schema = source.describe(name).orElseThrow();
      assertThat(schema.unlogged().orElseThrow()).contains("mrg_myisam");
      assertThat(source.startChunks(name, replica.position())).isEmpty();
      assertThat(read(source, name, replica.position())).containsExactly(List.of("1"));
      assertThat(source.check())
          .filteredOn(found -> found.text().contains("kept by snapshots"))
          .hasSize(2);

      replica.log().follow(schema, replica.position());
      sql.run("UPDATE named SET id = 2");
      replica.catchUp();
      assertThat(replica.takeLost()).isEmpty();

      // Format 1 stored such a table as one that follows the log.
      replica.log().follow(withoutUnlogged(schema), replica.position());
      sql.run("INSERT INTO part VALUES (3)");
      replica.catchUp();
      assertThat(replica.takeLost()).isEqualTo("named");
    }
  }

  private static TableSchema withoutUnlogged(TableSchema table) {
    Map<String, String> attributes = new HashMap<>(table.attributes());
    attributes.remove(TableSchema.UNLOGGED);
    return new TableSchema(
        table.name(), "", table.columns(), table.key(), List.of(), List.of(), 1, false, attributes);
  }

  private static List<List<String>> read(Source source, TableName table, Position notBefore) {
    try (Snapshot snapshot = source.snapshot(table, notBefore).orElseThrow()) {
      return TextRows.read(snapshot.schema(), snapshot::read);
    }
  }
}
