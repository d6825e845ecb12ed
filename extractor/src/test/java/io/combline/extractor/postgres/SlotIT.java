package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.UnknownServerException;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.testing.Spelling;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlotIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, a int)";

  private static String slot(Db db, String expression) throws SQLException {
    return db.value(
        "SELECT " + expression + " FROM pg_replication_slots WHERE slot_name = '" + db.slot + "'");
  }

  private static String lsn(Position position) {
    return WalPosition.print(WalPosition.parse(position).lsn());
  }

  @OnEachVersion
  void movesOnlyWhenConfirmedAndAlsoWhileOurTablesAreIdle(Database server) throws Exception {
    try (Db db = new Db(server, TABLE, "CREATE TABLE other (a int)");
        Mirror mirror = new Mirror(db, db.source("*.other"))) {
      String first = slot(db, "confirmed_flush_lsn");
      mirror
          .log()
          .confirm(
              WalPosition.at(
                      WalPosition.lsn(first), WalPosition.parse(mirror.position()).timeline())
                  .toPosition());
      db.run("INSERT INTO other SELECT generate_series(1, 10000)");
      long end = WalPosition.lsn(db.value("SELECT pg_current_wal_flush_lsn()"));
      await()
          .pollInSameThread()
          .until(() -> !mirror.step() && WalPosition.parse(mirror.position()).lsn() >= end);
      assertThat(slot(db, "confirmed_flush_lsn")).isEqualTo(first);
      assertThat(mirror.source.heldLogBytes().orElseThrow()).isGreaterThan(100_000);

      Position committed = mirror.position();
      mirror.log().confirm(committed);
      await().until(() -> slot(db, "confirmed_flush_lsn").equals(lsn(committed)));
      assertThat(slot(db, "to_jsonb(pg_replication_slots) ->> 'failover'"))
          .isEqualTo(db.isNew() ? "true" : null);
      await().until(() -> mirror.source.end().equals(mirror.source.end()));

      mirror.source.release();
      assertThat(mirror.source.heldLogBytes()).isEmpty();
      assertThat(
              db.query(
                  "SELECT FROM pg_publication UNION ALL SELECT FROM pg_event_trigger UNION ALL SELECT FROM pg_namespace WHERE nspname ~ 'combline'"))
          .isEmpty();
    }
  }

  private static void assertGapThenRecovery(Db db, Mirror mirror, String message)
      throws SQLException {
    db.run("INSERT INTO t SELECT count(*) FROM t");
    assertThatThrownBy(mirror::catchUp)
        .isInstanceOf(LogGapException.class)
        .hasMessageContaining(message);
    mirror.close();
    try (Mirror anew = new Mirror(db)) {
      db.run("UPDATE t SET a = id");
      anew.verify("");
    }
  }

  @OnEachVersion
  void aSlotThatIsDroppedOrAheadIsAGap(Database server) throws Exception {
    Map<String, String> faults =
        Map.of(
            "SELECT pg_drop_replication_slot('%s')", "was dropped",
            "SELECT pg_replication_slot_advance('%s', pg_current_wal_lsn())",
                "ahead of our position",
            "DROP PUBLICATION %s", "publication");
    try (Db db = new Db(server, TABLE)) {
      for (Map.Entry<String, String> fault : faults.entrySet()) {
        Mirror mirror = new Mirror(db);
        mirror.disconnect();
        await().until(() -> slot(db, "active").equals("f"));
        db.run("INSERT INTO t SELECT count(*) FROM t", fault.getKey().formatted(db.slot));
        assertGapThenRecovery(db, mirror, fault.getValue());
      }
    }
  }

  @Test
  void anInvalidatedSlotIsAGap(@TempDir Path folder) throws Exception {
    try (Database server = Database.postgres(folder, "--max_slot_wal_keep_size=1MB");
        Db db = new Db(server, TABLE)) {
      Mirror mirror = new Mirror(db);
      mirror.disconnect();
      for (int i = 0; i < 3; i++) {
        db.run("INSERT INTO t SELECT count(*) FROM t", "SELECT pg_switch_wal()", "CHECKPOINT");
      }
      assertGapThenRecovery(db, mirror, "was invalidated");
    }
  }

  @OnEachVersion
  void aPositionOfAnotherLogIsRefused(Database server) throws Exception {
    try (Db db = new Db(server, TABLE);
        Mirror mirror = new Mirror(db)) {
      String text = mirror.position().text();
      for (String other : List.of(text.replaceFirst("@", "@1"), "binlog.000001:4")) {
        assertThatThrownBy(() -> mirror.source.openLog(new Position(other)))
            .isInstanceOf(UnknownServerException.class);
      }
      mirror.disconnect();
      for (String other : List.of(text.replace(".1,", ".2,"), "FF" + text.substring(1))) {
        assertThatThrownBy(() -> mirror.source.openLog(new Position(other)))
            .as(other)
            .isInstanceOf(LogGapException.class);
      }
    }
  }

  @OnEachVersion
  void aNewOwnerTakesTheSlotFromOneThatHangs(Database server) throws Exception {
    try (Db db = new Db(server, TABLE);
        Mirror deposed = new Mirror(db, db.sourceAs("postgres", "?ApplicationName=x"))) {
      // Telling a frozen owner takes seconds, so on one version it loses a connection instead.
      if (!db.isNew()) {
        db.run(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name ~ 'watching'");
      }
      try (Mirror owner = new Mirror(db, db.sourceAs("postgres", "?ApplicationName=x"))) {
        db.run("INSERT INTO t VALUES (1)");
        owner.verify("");
      }
      assertThatThrownBy(deposed::catchUp)
          .isInstanceOfSatisfying(
              ComblineException.class,
              e -> assertThat(e.fault()).isEqualTo(ComblineException.Fault.OUTSIDE));
    }
  }

  @Test
  void aFrozenServerIsNoticed() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), TABLE);
        Mirror mirror = new Mirror(db, db.sourceAs("postgres", "?socketTimeout=2"))) {
      String sender = slot(db, "active_pid");
      new ProcessBuilder("sh", "-c", "kill -STOP " + sender).start().waitFor();
      try {
        assertThatThrownBy(() -> mirror.log().read(mirror, Duration.ofMinutes(1)))
            .hasMessageContaining("has sent nothing for 2 s");
      } finally {
        new ProcessBuilder("sh", "-c", "kill -CONT " + sender).start().waitFor();
      }
      mirror.disconnect();
      db.run("INSERT INTO t VALUES (1)");
      mirror.verify("");
    }
  }

  @Test
  void aCopyOutlastsTheTransactionTimeout() throws Exception {
    try (Db db = new Db(TestServers.newPostgres(), TABLE, "INSERT INTO t VALUES (1)");
        Source source = db.source()) {
      db.run("ALTER DATABASE " + db.name + " SET transaction_timeout = '1s'");
      Position start = source.visible(Optional.empty());
      try (Snapshot snapshot = source.snapshot(new TableName("public", "t"), start).orElseThrow();
          Connection later = db.open()) {
        assertThatThrownBy(() -> later.createStatement().execute("SELECT pg_sleep(30)"))
            .hasMessageContaining("transaction timeout");
        assertThat(Spelling.rows(snapshot::read)).hasSize(1);
      }
    }
  }

  @Test
  void allSessionsPrintMoneyAsTheFirstDid() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres());
        SourceServer server = new SourceServer(db.settings("postgres", ""))) {
      server.open().close();
      db.run("ALTER DATABASE " + db.name + " SET lc_monetary = 'POSIX'");
      try (SqlSession link = server.openForReplication()) {
        assertThat(link.value("current_setting('lc_monetary')")).isEqualTo("C");
      }
    }
  }

  @Test
  void moneyIsCopiedAgainOnlyIfItsFormatIsKnownToHaveChanged() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), "CREATE TABLE t (id int PRIMARY KEY, a money)");
        Mirror mirror = new Mirror(db)) {
      TableSchema schema = mirror.table("t").schema;
      assertThat(schema.columns().get(1).attributes())
          .as("what format 1 stored")
          .isEqualTo(Map.of("type", "790", "definition", ""));
      Map<String, String> stored = new HashMap<>(schema.attributes());
      assertThat(stored.remove("money")).isEqualTo("-$1,234.50");
      restartWith(mirror, stored);
      mirror.verify("");
      assertThat(mirror.table("t").schema).isEqualTo(schema);

      stored.put("money", "-1.234,50 €");
      restartWith(mirror, stored);
      mirror.verify("t");
    }
  }

  private static void restartWith(Mirror mirror, Map<String, String> attributes) {
    mirror.disconnect();
    mirror.table("t").schema = mirror.table("t").schema.withAttributes(attributes);
  }

  /** The pipeline begins a copy on another thread than the log's. */
  @OnEachVersion
  void aCopyThatBeginsBesideTheLogMissesNoChange(Database server) throws Exception {
    try (Db db = new Db(server, TABLE);
        Mirror mirror = new Mirror(db)) {
      TableName name = new TableName("public", "t");
      Source.Start start = mirror.source.startChunks(name, mirror.position()).orElseThrow();
      db.run("INSERT INTO t VALUES (1)");
      mirror.catchUp();
      mirror.log().follow(start.schema(), start.position());
      mirror.verify("t");
    }
  }

  /** A commit that waits for a missing standby is in the log, and no read sees it. */
  @Test
  void aCommitThatIsNotVisibleYetIsNeitherLostNorDoubled(@TempDir Path folder) throws Exception {
    try (Database server =
            Database.postgres(
                folder, "--synchronous_standby_names=absent", "--synchronous_commit=local");
        Db db =
            new Db(
                server, TABLE, "CREATE TABLE bag (a int); ALTER TABLE bag REPLICA IDENTITY FULL");
        Mirror mirror = new Mirror(db);
        Connection writer = db.open("SET synchronous_commit = on")) {
      db.run("INSERT INTO bag VALUES (1)");
      FutureTask<Boolean> commit =
          new FutureTask<>(
              () ->
                  writer
                      .createStatement()
                      .execute("INSERT INTO t VALUES (1); INSERT INTO bag VALUES (2)"));
      new Thread(commit).start();
      String waiting = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
      await().until(() -> db.value("SELECT count(*)" + waiting).equals("1"));
      db.run("INSERT INTO bag VALUES (3)");

      List.copyOf(mirror.tables.keySet()).forEach(mirror::copy);
      assertThat(mirror.table("t").rows).isEmpty();
      IntStream.range(0, 50).forEach(unused -> mirror.step());
      assertThat(mirror.source.reached(mirror.position(), mirror.table("t").start)).isFalse();
      mirror.disconnect();

      db.run("SELECT pg_cancel_backend(pid)" + waiting);
      commit.get();
      mirror.verify("");
      assertThat(mirror.table("bag").rows).hasSize(3);
    }
  }

  @OnEachVersion
  void preparedAndSpilledTransactionsArriveWhole(Database server) throws Exception {
    try (Db db =
        new Db(
            server,
            "CREATE TABLE t (id int PRIMARY KEY, a text)",
            "CREATE TABLE u (id int PRIMARY KEY)")) {
      db.run("ALTER DATABASE " + db.name + " SET logical_decoding_work_mem = '64kB'");
      try (Mirror mirror = new Mirror(db)) {
        db.open(
                "BEGIN",
                "INSERT INTO u VALUES (1)",
                "PREPARE TRANSACTION 'kept'",
                "BEGIN",
                "INSERT INTO u VALUES (2)",
                "PREPARE TRANSACTION 'undone'")
            .close();
        db.run("INSERT INTO t SELECT n, repeat('x', 1000) FROM generate_series(1, 500) n");
        mirror.copy(new TableName("public", "u"));
        mirror.verify("");
        mirror.log().confirm(mirror.position());
        mirror.disconnect();
        db.run("COMMIT PREPARED 'kept'", "ROLLBACK PREPARED 'undone'");
        mirror.verify("");
      }
    }
  }

  @Test
  void checkNamesTheSettingsThatAreWrong(@TempDir Path folder) throws Exception {
    try (Database server =
            Database.postgres(
                folder,
                "--wal_level=replica",
                "--max_replication_slots=0",
                "--synchronous_standby_names=*",
                "--synchronous_commit=local");
        Db db = new Db(server, TABLE);
        Source source = db.source();
        Source stranger = db.sourceAs("stranger", "");
        Source empty = db.source("*.*")) {
      assertThat(source.check())
          .filteredOn(one -> one.level() == Finding.Level.FAILED)
          .map(Finding::fix)
          .satisfiesExactly(
              fix -> assertThat(fix).contains("wal_level = logical"),
              fix -> assertThat(fix).contains("standbys"),
              fix -> assertThat(fix).contains("max_replication_slots = 4"));
      assertThatThrownBy(stranger::check).hasMessageContaining("Correct the url, user or password");
      assertThatThrownBy(empty::check).hasMessageContaining("matches its filter");
    }
  }
}
