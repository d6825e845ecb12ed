package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.ComblineException;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.sandbox.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The table without a key shows every change that is lost or read twice. */
class BacklogIT {
  private static final String SMALLEST_BACKLOG = "combline.postgres.backlog";

  private static final String[] TABLES = {
    "CREATE TABLE t (id int PRIMARY KEY, at timestamptz, note text)",
    "CREATE TABLE events (n int)",
    "ALTER TABLE events REPLICA IDENTITY FULL",
    "CREATE SEQUENCE ids"
  };

  private static final String CHANGES =
      """
      DO $$ BEGIN FOR i IN 1..300 LOOP
        INSERT INTO t VALUES (nextval('ids'), now(), repeat('é' || i, 3000));
        INSERT INTO events VALUES (i % 7);
        UPDATE t SET at = NULL WHERE id = i / 2;
        COMMIT;
      END LOOP; END $$
      """;

  /** The build may have set the property for all tests. */
  private final String usualBacklog = System.getProperty(SMALLEST_BACKLOG);

  @BeforeEach
  void countFewRowsAsABacklog() {
    System.setProperty(SMALLEST_BACKLOG, "5000");
  }

  @AfterEach
  void restoreTheUsualBacklog() {
    if (usualBacklog == null) {
      System.clearProperty(SMALLEST_BACKLOG);
    } else {
      System.setProperty(SMALLEST_BACKLOG, usualBacklog);
    }
  }

  private static boolean hasCopy(Db db) throws SQLException {
    return !db.query("SELECT " + copies(db)).isEmpty();
  }

  private static String copies(Db db) {
    return "FROM pg_replication_slots WHERE slot_name IN ('%1$s__copy', '%1$s__next')"
        .formatted(db.slot);
  }

  /** Reads a long backlog until the server has decoded a batch past the one that is being read. */
  private static void readUntilABatchIsAhead(Db db, Mirror mirror) throws SQLException {
    mirror.disconnect();
    db.run(CHANGES, CHANGES);
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> mirror.step() && db.query("SELECT " + copies(db)).size() == 2);
    await()
        .until(
            () ->
                db.value(
                        "SELECT count(*) = 2 AND min(confirmed_flush_lsn) > '%s' AND max(confirmed_flush_lsn) > min(confirmed_flush_lsn) %s"
                            .formatted(
                                WalPosition.print(WalPosition.parse(mirror.position()).lsn()),
                                copies(db)))
                    .equals("t"));
  }

  @OnEachVersion
  void theServerDecodesTheNextBatchWhileOneIsRead(Database server) throws Exception {
    try (Db db = new Db(server, TABLES);
        Mirror mirror = new Mirror(db)) {
      readUntilABatchIsAhead(db, mirror);

      mirror.verify("");
    }
  }

  @OnEachVersion
  void theLossOfTheBatchThatIsAheadLosesNothing(Database server) throws Exception {
    try (Db db = new Db(server, TABLES);
        Mirror mirror = new Mirror(db)) {
      readUntilABatchIsAhead(db, mirror);
      db.run(
          "SELECT pg_terminate_backend(active_pid, 5000) FROM (SELECT active_pid %s ORDER BY confirmed_flush_lsn DESC LIMIT 1) ahead"
              .formatted(copies(db)));

      try {
        mirror.sync();
      } catch (ComblineException cutOff) {
        // Only a batch that had not begun to arrive is left to the stream without an error.
        mirror.disconnect();
      }
      mirror.verify("");
    }
  }

  @OnEachVersion
  void batchesAndThenTheStreamGiveEachTransactionOnce(Database server) throws Exception {
    try (Db db = new Db(server, TABLES);
        Mirror mirror = new Mirror(db);
        Connection late = db.open("BEGIN", "INSERT INTO events VALUES (-1)")) {
      mirror.disconnect();
      db.run(CHANGES);
      mirror.dieAfterOneTransaction();
      await().pollInSameThread().until(mirror::step);
      assertThat(hasCopy(db)).isTrue();
      mirror.confirm();

      late.createStatement().execute("COMMIT");
      db.run(CHANGES);
      mirror.verify("");
      await().pollInSameThread().until(() -> !mirror.step() && !hasCopy(db));
    }
  }

  @OnEachVersion
  void theSlotLetsGoOfTheLogThatBatchesHaveRead(Database server) throws Exception {
    try (Db db = new Db(server, TABLES);
        Mirror mirror = new Mirror(db)) {
      mirror.disconnect();
      // A stream that is not read blocks long before the end of these rows.
      db.run(
          "INSERT INTO t SELECT nextval('ids'), now(), repeat('x', 100000) FROM generate_series(1, 300)",
          CHANGES);
      String passed = db.value("SELECT pg_current_wal_lsn()");
      db.run("CHECKPOINT", CHANGES, CHANGES, CHANGES);
      long end = WalPosition.lsn(db.value("SELECT pg_current_wal_lsn()"));
      while (WalPosition.parse(mirror.position()).lsn() < (WalPosition.lsn(passed) + end) / 2) {
        mirror.step();
      }
      assertThat(hasCopy(db)).isTrue();
      mirror.confirm();
      mirror.disconnect();

      db.awaitSlot("restart_lsn >= '" + passed + "'");
      mirror.verify("");
    }
  }

  @OnEachVersion
  void theStreamTakesOverFromABatchThatFails(Database server) throws Exception {
    try (Db db = new Db(server, TABLES);
        Mirror mirror = new Mirror(db)) {
      mirror.disconnect();
      String database = "ALTER DATABASE " + db.value("SELECT current_database()");
      db.run(
          database + " SET work_mem = '64kB'",
          database + " SET temp_file_limit = '500kB'",
          CHANGES);
      mirror.verify("");

      await()
          .until(
              () ->
                  !db.value(
                          "SELECT temp_files FROM pg_stat_database WHERE datname = current_database()")
                      .equals("0"));
      await().until(() -> !hasCopy(db));
    }
  }
}
