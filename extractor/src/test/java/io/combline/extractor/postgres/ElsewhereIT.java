package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.extractor.testing.Spelling;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tables whose rows the log does not give. The extensions' catalogs are made by hand. */
class ElsewhereIT {
  private static void assertSnapshot(Db db, Mirror mirror, String table, String why)
      throws Exception {
    assertThat(mirror.table(table).schema.unlogged()).get().asString().contains(why);
    assertThat(mirror.table(table).rows)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(db.query("SELECT * FROM " + table));
    assertThat(mirror.source.check()).map(Finding::text).anyMatch(text -> text.contains(why));
  }

  @OnEachVersion
  void aParentIsKeptBySnapshotsWhileItHasAnUnselectedChild(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE SCHEMA hidden; CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
        Mirror mirror = new Mirror(db, db.selecting(List.of("public.*")))) {
      db.run("CREATE TABLE hidden.c () INHERITS (t); INSERT INTO hidden.c VALUES (1), (2)");
      mirror.sync();
      assertSnapshot(db, mirror, "t", "hidden.c, which inherits it");
      TableSchema snapshot = mirror.table("t").schema;
      assertThat(snapshot.key()).isEmpty();
      db.open("INSERT INTO hidden.c VALUES (3)").close();
      await().until(() -> mirror.source.outdated(snapshot, Duration.ZERO));

      db.run("ALTER TABLE hidden.c SET SCHEMA public");
      mirror.verify("t");
      assertThat(mirror.table("t").schema.unlogged()).isEmpty();
    }
  }

  private static void assertRefused(Source source, String why) {
    TableName parent = new TableName("public", "t");
    try (source) {
      assertThatThrownBy(() -> source.startChunks(parent, Position.NONE))
          .hasMessageContainingAll(why, "Exclude this table");
      assertThatThrownBy(() -> source.snapshot(parent, Position.NONE))
          .hasMessageContainingAll(why, "Exclude this table");
      assertThat(source.check())
          .filteredOn(one -> one.text().contains(why))
          .singleElement()
          .satisfies(one -> assertThat(one.text()).startsWith("public.t is not copied"))
          .extracting(Finding::level)
          .isEqualTo(Finding.Level.WARNING);
    }
  }

  @OnEachVersion
  void aParentNeverShowsTheRowsOfAnExcludedOrSelectedDescendant(Database server) throws Exception {
    try (Db db =
        new Db(
            server,
            "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE a () INHERITS (t)",
            "CREATE TABLE b () INHERITS (t); CREATE TABLE deep () INHERITS (b)")) {
      assertRefused(db.source("public.a"), "public.a, which inherits it and is excluded");
      assertRefused(
          db.selecting(List.of("public.t"), "public.deep"),
          "public.deep, which inherits it and is excluded");
      assertRefused(
          db.selecting(List.of("public.t", "public.a")),
          "public.a, which is selected, and by public.b, which is not");
      assertRefused(
          db.selecting(List.of("public.t", "public.deep")), "public.deep, which is selected");

      db.run("INSERT INTO t VALUES (1); INSERT INTO deep VALUES (2)");
      try (Source source = db.source("public.deep");
          Snapshot own =
              source.snapshot(new TableName("public", "t"), source.end()).orElseThrow()) {
        assertThat(Spelling.rows(own::read)).containsExactly(List.of("1"));
      }
    }
  }

  @Test
  void aChunkCountsAsUnselectedWithoutTimescalesCatalog() throws Exception {
    try (Db db =
            new Db(
                TestServers.oldPostgres(),
                "CREATE TABLE t (id int PRIMARY KEY); CREATE SCHEMA _timescaledb_internal",
                "CREATE TABLE _timescaledb_internal.chunk () INHERITS (t)",
                "INSERT INTO _timescaledb_internal.chunk VALUES (1)");
        Mirror mirror = new Mirror(db)) {
      assertSnapshot(db, mirror, "t", "_timescaledb_internal.chunk, which inherits it");
    }
  }

  @OnEachVersion
  void hypertablesShardsAndOtherAccessMethodsAreKeptBySnapshots(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE ACCESS METHOD columnar TYPE TABLE HANDLER heap_tableam_handler",
                "CREATE TABLE hyper (id int PRIMARY KEY); CREATE TABLE spread (id int PRIMARY KEY)",
                "CREATE TABLE packed (id int PRIMARY KEY) USING columnar",
                "INSERT INTO spread VALUES (1); INSERT INTO packed VALUES (1)");
        Mirror mirror = new Mirror(db)) {
      db.run(
          """
          CREATE SCHEMA _timescaledb_catalog; CREATE SCHEMA _timescaledb_internal;
          CREATE TABLE _timescaledb_catalog.hypertable AS SELECT 'public'::name AS schema_name, 'hyper'::name AS table_name;
          CREATE TABLE _timescaledb_internal._hyper_1_1_chunk () INHERITS (hyper);
          INSERT INTO _timescaledb_internal._hyper_1_1_chunk VALUES (1);
          SET allow_system_table_mods = on;
          CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass);
          INSERT INTO pg_dist_partition VALUES ('spread')
          """);
      mirror.sync();
      assertThat(mirror.tables).hasSize(3);
      assertSnapshot(db, mirror, "hyper", "TimescaleDB");
      assertSnapshot(db, mirror, "spread", "Citus");
      assertSnapshot(db, mirror, "packed", "access method columnar");
      assertThat(mirror.source.outdated(mirror.table("spread").schema, Duration.ofMinutes(1)))
          .isTrue();
    }
  }

  @Test
  void aForeignPartitionsRowsAreRead() throws Exception {
    try (Db db =
            new Db(
                TestServers.newPostgres(),
                "CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw",
                "CREATE TABLE t (id int) PARTITION BY LIST (id)",
                "CREATE FOREIGN TABLE far PARTITION OF t DEFAULT SERVER files OPTIONS (filename 'PG_VERSION')");
        Mirror mirror = new Mirror(db)) {
      assertSnapshot(db, mirror, "t", "foreign partition");
    }
  }

  @Test
  void aTableInAPublicationsExceptListIsKeptBySnapshots() throws Exception {
    try (Db db =
            new Db(
                TestServers.newPostgres(),
                "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)",
                "CREATE PUBLICATION most FOR ALL TABLES",
                "SET allow_system_table_mods = on",
                "ALTER TABLE pg_publication_rel ADD prexcept boolean",
                "INSERT INTO pg_publication_rel SELECT 99999, oid, 't'::regclass, NULL, NULL, true FROM pg_publication");
        Mirror mirror = new Mirror(db, db.sourceAs("postgres", "?publication=most"))) {
      assertSnapshot(db, mirror, "t", "EXCEPT");
      assertThat(mirror.table("t").rows).containsExactly(List.of("1"));
    }
  }
}
