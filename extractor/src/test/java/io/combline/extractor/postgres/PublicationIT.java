package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Finding;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.sandbox.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

class PublicationIT {
  private static final TableName T = new TableName("public", "t");

  private static List<String> published(Db db) throws SQLException {
    return db.query("SELECT tablename FROM pg_publication_tables ORDER BY 1").stream()
        .map(row -> row.get(0))
        .toList();
  }

  private static Finding about(Source source, String text) {
    return source.check().stream()
        .filter(one -> one.text().contains(text))
        .findFirst()
        .orElseThrow();
  }

  @OnEachVersion
  void aTableWithoutIdentityIsLeftOutUntilThePrintedFixIsRun(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE TABLE t (a int)",
                "CREATE TABLE deferred (a int PRIMARY KEY DEFERRABLE)",
                "CREATE TABLE nothing (a int PRIMARY KEY); ALTER TABLE nothing REPLICA IDENTITY NOTHING",
                "CREATE UNLOGGED TABLE unlogged (a int PRIMARY KEY)",
                "CREATE TABLE parts (a int) PARTITION BY LIST (a); CREATE TABLE part PARTITION OF parts FOR VALUES IN (1, 2)");
        Mirror mirror = new Mirror(db)) {
      List<String> names = List.of("t", "deferred", "nothing", "unlogged", "parts");
      assertThat(published(db)).isEmpty();
      for (String name : names) {
        db.run("INSERT INTO %s VALUES (1); UPDATE %1$s SET a = 2".formatted(name));
        assertThat(mirror.table(name).schema.unlogged()).isPresent();
        db.run(
            about(mirror.source, "public." + name + " is kept by snapshots")
                .fix()
                .split("\n", 2)[1]);
        assertThat(mirror.source.outdated(mirror.table(name).schema, Duration.ZERO)).isTrue();
      }
      mirror.verify("");
      assertThat(published(db)).containsExactly("deferred", "nothing", "part", "t", "unlogged");
      for (String name : names) {
        db.run("UPDATE " + name + " SET a = 1");
      }
      mirror.verify("");
      assertThat(mirror.tables.values()).allMatch(table -> table.schema.unlogged().isEmpty());

      db.run(
          "CREATE TABLE later PARTITION OF parts DEFAULT",
          "INSERT INTO parts VALUES (3)",
          "DELETE FROM parts");
      mirror.verify("parts");
    }
  }

  @OnEachVersion
  void aSnapshotIsOutdatedOnceItsTableChanges(Database server) throws Exception {
    try (Db db = new Db(server, "CREATE TABLE t (a int)");
        Mirror mirror = new Mirror(db)) {
      TableSchema snapshot = mirror.table("t").schema;
      assertThat(mirror.source.outdated(snapshot, Duration.ofMinutes(59))).isFalse();
      assertThat(mirror.source.outdated(snapshot, Duration.ofHours(1))).isTrue();
      db.open("INSERT INTO t VALUES (1)").close();
      await().until(() -> mirror.source.outdated(snapshot, Duration.ZERO));
    }
  }

  @OnEachVersion
  void aTableThatLosesItsKeyStaysWritableWhileWeAreStopped(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE DOMAIN code AS int",
                "CREATE TABLE t (id int PRIMARY KEY, a int); CREATE TABLE u (id code PRIMARY KEY, a int)",
                "CREATE TABLE v (id int NOT NULL, a int); CREATE UNIQUE INDEX i ON v (id); ALTER TABLE v REPLICA IDENTITY USING INDEX i",
                "CREATE TABLE w (id int, a int); ALTER TABLE w REPLICA IDENTITY FULL",
                "CREATE TABLE x (id int PRIMARY KEY, a int) PARTITION BY HASH (id)",
                "CREATE TABLE x0 PARTITION OF x FOR VALUES WITH (MODULUS 1, REMAINDER 0)");
        Mirror mirror = new Mirror(db)) {
      mirror.disconnect();
      db.run(
          "ALTER TABLE t DROP CONSTRAINT t_pkey",
          "DROP DOMAIN code CASCADE",
          "DROP INDEX i",
          "ALTER TABLE x0 REPLICA IDENTITY NOTHING",
          db.isNew()
              ? "ALTER TABLE w ADD twice int GENERATED ALWAYS AS (2 * a) VIRTUAL"
              : "ALTER TABLE w REPLICA IDENTITY DEFAULT");
      for (String name : List.of("t", "u", "v", "w", "x")) {
        db.run("UPDATE %s SET a = 1; DELETE FROM %1$s".formatted(name));
      }
      mirror.verify("t u v w x");
    }
  }

  @OnEachVersion
  void anOrdinaryUserIsToldWhatToGrantAndCheckWritesNothing(Database server) throws Exception {
    try (Db db =
        new Db(
            server,
            "CREATE TABLE t (id int PRIMARY KEY, a int)",
            "CREATE TABLE theirs (id int PRIMARY KEY)")) {
      db.run("CREATE ROLE " + db.name + " LOGIN", "ALTER TABLE t OWNER TO " + db.name);
      Source source = db.sourceAs(db.name, "");
      String writes =
          "SELECT pg_snapshot_xmax(pg_current_snapshot()) || ' ' || (SELECT count(*) FROM pg_replication_slots)";
      String before = db.value(writes);
      List<Finding> failed =
          source.check().stream().filter(one -> one.level() == Finding.Level.FAILED).toList();
      assertThat(db.value(writes)).isEqualTo(before);
      assertThat(failed).hasSize(2);
      assertThat(about(source, "max_slot_wal_keep_size").level()).isEqualTo(Finding.Level.WARNING);
      for (Finding finding : failed) {
        db.run(finding.fix().replaceFirst("(?s).*:\\s", ""));
      }
      db.run(about(source, "may not read all rows").fix().lines().findFirst().orElseThrow());
      assertThat(source.check()).noneMatch(one -> one.level() == Finding.Level.FAILED);

      try (Mirror mirror = new Mirror(db, source)) {
        assertThat(mirror.table("theirs").schema.unlogged())
            .contains("only its owner may publish it");
        db.run("ALTER TABLE t DROP CONSTRAINT t_pkey");
        assertThatThrownBy(() -> db.run("DELETE FROM t"))
            .as("without the guard")
            .hasMessageContaining("replica identity");
        mirror.catchUp();
        db.run("DELETE FROM t", "ALTER TABLE t ADD PRIMARY KEY (id)");
        mirror.verify("t");

        db.run(about(source, "loses its key").fix().split("\n", 2)[1]);
        db.run(
            "SET ROLE " + db.name,
            "ALTER TABLE t DROP CONSTRAINT t_pkey",
            "DELETE FROM t",
            "RESET ROLE");
        mirror.verify("t");

        db.run("ALTER TABLE theirs ENABLE ROW LEVEL SECURITY");
        assertThat(about(source, "may not read all rows").fix()).contains("BYPASSRLS");
        assertThatThrownBy(mirror::sync).hasMessageContaining("row-level security");
      }
    }
  }

  @OnEachVersion
  void aPublicationByTheDbaIsOfferedFirstAndASuperusersRoleNever(Database server) throws Exception {
    try (Db db =
            new Db(server, "CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE keyless (a int)");
        Source source = db.sourceAs(db.name, "");
        Source advised = db.sourceAs(db.name, "?publication=" + db.slot + "_dba")) {
      db.run(
          "CREATE ROLE %s LOGIN REPLICATION IN ROLE pg_read_all_data; CREATE ROLE %1$s_owner"
              .formatted(db.name));
      assertThat(about(source, "only its owner").fix()).doesNotContain("GRANT");
      db.run("ALTER TABLE t OWNER TO " + db.name + "_owner");
      String fix = about(source, "only its owner").fix();
      assertThat(fix)
          .containsSubsequence(
              "CREATE PUBLICATION", "delete and drop", "GRANT " + db.name + "_owner");
      db.run("GRANT postgres TO " + db.name + "_owner");
      assertThat(about(source, "only its owner").fix()).doesNotContain("GRANT");

      db.run(fix.lines().filter(line -> line.startsWith("CREATE")).findFirst().orElseThrow());
      assertThat(advised.check()).noneMatch(one -> one.level() == Finding.Level.FAILED);
      try (Mirror mirror = new Mirror(db, advised)) {
        db.run("INSERT INTO t VALUES (1)", "DELETE FROM keyless");
        mirror.verify("");
        assertThat(mirror.table("t").schema.unlogged()).isEmpty();
      }
    }
  }

  @OnEachVersion
  void aLockedTableHoldsUpNothingElse(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id)",
                "CREATE TABLE u (id int PRIMARY KEY)");
        Mirror mirror = new Mirror(db)) {
      db.run(
          "CREATE TABLE part (LIKE t); ALTER TABLE t ATTACH PARTITION part DEFAULT",
          "INSERT INTO u VALUES (1)");
      try (Connection locker = db.open("BEGIN", "LOCK t")) {
        assertThat(about(mirror.source, "locked public.t").level())
            .isEqualTo(Finding.Level.WARNING);
        mirror.catchUp();
        assertThat(mirror.table("u").rows).hasSize(1);
        assertThatThrownBy(() -> mirror.copy(T)).hasMessageContaining("has locked it");
        locker.createStatement().execute("COMMIT");
      }
      mirror.copy(T);
      mirror.verify("t");
    }
  }

  @OnEachVersion
  void aGivenPublicationIsReadAndNeverChanged(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE TABLE t (id int PRIMARY KEY)",
                "CREATE TABLE u (id int PRIMARY KEY)",
                "CREATE PUBLICATION \"Dba's\" FOR TABLE u");
        Mirror mirror = new Mirror(db, db.sourceAs(server.user(), "?publication=Dba's"));
        Connection early = db.open("BEGIN", "INSERT INTO t VALUES (1)")) {
      assertThat(mirror.table("t").schema.unlogged()).contains("the publication Dba's lacks it");
      db.run(about(mirror.source, "public.t").fix().split("\n", 2)[1], "INSERT INTO u VALUES (1)");
      assertThatThrownBy(() -> mirror.copy(T)).hasMessageContaining("waits for transaction");
      early.createStatement().execute("COMMIT");
      mirror.copy(T);
      db.run("INSERT INTO t VALUES (2)");
      mirror.verify("");
      if (db.isNew()) {
        db.run(
            "ALTER PUBLICATION \"Dba's\" SET TABLE t WHERE (id > 5), u",
            "INSERT INTO t VALUES (3)");
        mirror.verify("t");
      }
      mirror.source.release();
      assertThat(published(db)).containsExactly("t", "u");
    }
  }

  @OnEachVersion
  void aPublicationOfAllTablesMissesNothingThatWasUnlogged(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE TABLE t (id int PRIMARY KEY)",
                "CREATE PUBLICATION everything FOR ALL TABLES");
        Mirror mirror = new Mirror(db, db.sourceAs(server.user(), "?publication=everything"))) {
      db.run("INSERT INTO t VALUES (1)");
      mirror.verify("");
      db.run("ALTER TABLE t SET UNLOGGED", "INSERT INTO t VALUES (2)", "ALTER TABLE t SET LOGGED");
      mirror.verify("t");
    }
  }

  @OnEachVersion
  void aTableIsNotPublishedInTheMiddleOfATransaction(Database server) throws Exception {
    try (Db db = new Db(server);
        Mirror mirror = new Mirror(db)) {
      db.run("CREATE TABLE t (id int PRIMARY KEY)");
      try (Connection writer = db.open("BEGIN", "INSERT INTO t VALUES (1)")) {
        assertThatThrownBy(() -> mirror.copy(T)).hasMessageContaining("long transaction");
        writer.createStatement().execute("INSERT INTO t VALUES (2); COMMIT");
      }
      mirror.verify("");
    }
  }

  @OnEachVersion
  void aTableIsLiveWithoutItsExcludedGeneratedColumn(Database server) throws Exception {
    try (Db db = new Db(server)) {
      db.run(
          "CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) %s, a int)"
              .formatted(db.isNew() ? "VIRTUAL" : "STORED"));
      try (Mirror mirror = new Mirror(db, db.source("public.t.twice"))) {
        db.run("INSERT INTO t (id, a) VALUES (1, 5)", "UPDATE t SET a = 6");
        mirror.catchUp();
        assertThat(mirror.table("t").rows).containsExactly(List.of("1", "6"));
      }
    }
  }
}
