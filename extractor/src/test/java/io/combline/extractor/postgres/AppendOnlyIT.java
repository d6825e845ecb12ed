package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.Source;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Tables without a replica identity, of which the log has only inserts and truncates. */
class AppendOnlyIT {
  private static final String EVENTS = "CREATE TABLE events (a int, note text)";
  private static final String KEYED = "CREATE TABLE keyed (id int PRIMARY KEY)";

  /** Runs statements in a session that has ended on return, and so has reported its counts. */
  private static void asApplication(Db db, String... statements) throws SQLException {
    int process;
    try (Connection connection = db.open(statements)) {
      process = connection.unwrap(PGConnection.class).getBackendPID();
    }
    String left = "SELECT count(*) FROM pg_stat_activity WHERE pid = " + process;
    await().until(() -> db.value(left).equals("0"));
  }

  private static List<String> published(Db db) throws SQLException {
    return db
        .query(
            """
            SELECT prrelid::regclass || CASE WHEN pubupdate OR pubdelete THEN '' ELSE ' inserts' END
            FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
            """)
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  private static void assertAllLive(Mirror mirror) {
    assertThat(mirror.tables.values())
        .allSatisfy(table -> assertThat(table.schema.unlogged()).isEmpty());
  }

  private static void runFix(Db db, Source source, String about) throws SQLException {
    Finding finding =
        source.check().stream().filter(one -> one.text().contains(about)).findFirst().orElseThrow();
    db.run(finding.fix().split("\n", 2)[1]);
  }

  @OnEachVersion
  void insertsAreFollowedAndAnyOtherChangeCostsOneCopy(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                EVENTS,
                KEYED,
                "CREATE TABLE deleted (a int); CREATE TABLE undone (a int); CREATE TABLE upserted (a int UNIQUE, b int)",
                "CREATE TABLE nothing (a int PRIMARY KEY); ALTER TABLE nothing REPLICA IDENTITY NOTHING",
                "CREATE TABLE parts (a int) PARTITION BY LIST (a); CREATE TABLE part1 PARTITION OF parts FOR VALUES IN (1, 2)",
                "INSERT INTO events VALUES (0, 'copied')");
        Mirror mirror = new Mirror(db, db.appending("", "public.*"))) {
      assertAllLive(mirror);
      assertThat(published(db))
          .containsExactlyInAnyOrder(
              "keyed",
              "events inserts",
              "deleted inserts",
              "undone inserts",
              "upserted inserts",
              "nothing inserts",
              "parts inserts");

      for (String table :
          List.of(
              "events", "events", "keyed", "deleted", "undone", "upserted", "nothing", "parts")) {
        db.run("INSERT INTO " + table + " VALUES (1)");
      }
      asApplication(
          db,
          "TRUNCATE deleted; INSERT INTO deleted VALUES (2), (3)",
          "INSERT INTO upserted VALUES (1), (2) ON CONFLICT DO NOTHING",
          "UPDATE events SET a = 5 WHERE a = 4",
          "UPDATE keyed SET id = 2",
          "CREATE TABLE part3 PARTITION OF parts FOR VALUES IN (3, 4)",
          "VACUUM FULL events");
      mirror.verify("");

      asApplication(
          db,
          "DELETE FROM deleted WHERE a = 2",
          "BEGIN; UPDATE undone SET a = 2; ROLLBACK",
          "INSERT INTO upserted VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 7",
          "UPDATE nothing SET a = 2",
          "INSERT INTO parts VALUES (3); UPDATE part3 SET a = 4");
      mirror.sync();
      assertThat(mirror.reason("deleted")).contains("append_only", "update or delete");
      mirror.verify("deleted nothing parts undone upserted");

      // The slot is behind, so the reader proves anew that this is the transaction it read last.
      db.run("INSERT INTO deleted VALUES (4)");
      mirror.catchUp();
      mirror.disconnect();
      asApplication(db, "UPDATE events SET note = 'while stopped'");
      mirror.verify("events");
      assertAllLive(mirror);

      mirror.disconnect();
      mirror.source.release();
      assertThat(db.query("SELECT pubname FROM pg_publication")).isEmpty();
    }
  }

  @Tag("long")
  @OnEachVersion
  void aSlotThatIsOlderThanTheListKeepsItsOtherTables(Database server) throws Exception {
    try (Db db = new Db(server, EVENTS, KEYED);
        Mirror mirror = new Mirror(db)) {
      assertThat(mirror.source.check())
          .anyMatch(one -> one.fix().contains("\"public.events\" to append_only"));
      db.run("INSERT INTO keyed VALUES (1)", "INSERT INTO events VALUES (1)");
      try (Connection older = db.open("BEGIN", "INSERT INTO keyed VALUES (2)")) {
        mirror.restartWith(db.appending("", "public.events"));
        mirror.catchUp();
        assertThatThrownBy(() -> mirror.copy(new TableName("public", "events")))
            .hasMessageContaining("transactions that are older than the publication");
        older.createStatement().execute("COMMIT");
      }
      await()
          .pollInSameThread()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                mirror.step();
                return WalPosition.parse(mirror.position()).inserts().isPresent();
              });
      mirror.copy(new TableName("public", "events"));
      db.run("INSERT INTO keyed VALUES (3)", "INSERT INTO events VALUES (2)");
      mirror.verify("");
      assertAllLive(mirror);

      mirror.restartWith(db.source());
      db.run("INSERT INTO keyed VALUES (4)", "INSERT INTO events VALUES (3)");
      mirror.verify("events");
      assertThat(mirror.table("events").schema.unlogged()).isPresent();
      assertThat(published(db)).containsExactly("keyed");
    }
  }

  @Test
  void aSlotOfFormat1IsReadThroughItsBacklogBeforeTheSwitch() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), KEYED);
        Mirror mirror = new Mirror(db);
        Source listing = db.appending("", "public.events")) {
      mirror.disconnect();
      Position stored = new Position(mirror.position().text().split(",", -1)[0]);
      db.run("INSERT INTO keyed VALUES (1)");
      try (ChangeLog log = listing.openLog(stored)) {
        log.follow(mirror.table("keyed").schema, stored);
        db.run("INSERT INTO keyed VALUES (2)");
        Position goal = listing.end();
        await()
            .pollInSameThread()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> {
                  log.read(mirror, Duration.ofMillis(5));
                  return mirror.table("keyed").rows.size() == 2
                      && listing.reached(log.position(), goal);
                });
        assertThat(WalPosition.parse(log.position()).inserts()).isPresent();
      }
    }
  }

  @Tag("long")
  @OnEachVersion
  void aTableMovesBetweenThePublicationsWithItsIdentity(Database server) throws Exception {
    try (Db db = new Db(server, EVENTS, KEYED, "CREATE TABLE parts (a int) PARTITION BY LIST (a)");
        Mirror mirror = new Mirror(db, db.appending("", "*.*"))) {
      asApplication(
          db,
          "INSERT INTO events VALUES (1); ALTER TABLE events ADD PRIMARY KEY (a); UPDATE events SET a = 2",
          "INSERT INTO keyed VALUES (1); ALTER TABLE keyed DROP CONSTRAINT keyed_pkey",
          "UPDATE keyed SET id = 2",
          "CREATE TABLE part PARTITION OF parts DEFAULT");
      mirror.verify("events keyed");
      assertThat(published(db))
          .containsExactlyInAnyOrder("events", "keyed inserts", "parts inserts");
      asApplication(
          db,
          "UPDATE events SET a = 3",
          "INSERT INTO keyed VALUES (3)",
          "INSERT INTO parts VALUES (1)");
      mirror.verify("");

      asApplication(
          db,
          "ALTER TABLE keyed REPLICA IDENTITY FULL; DELETE FROM keyed; ALTER TABLE keyed REPLICA IDENTITY DEFAULT",
          "ALTER TABLE part SET UNLOGGED; INSERT INTO parts VALUES (2); ALTER TABLE part SET LOGGED");
      mirror.verify("keyed parts");
      assertAllLive(mirror);
    }
  }

  @Tag("long")
  @OnEachVersion
  void statisticsThatAreResetOrOffCostACopy(Database server) throws Exception {
    try (Db db = new Db(server, EVENTS, KEYED, "INSERT INTO events VALUES (1)");
        Mirror mirror = new Mirror(db, db.appending("", "public.events"))) {
      for (String reset :
          List.of("pg_stat_reset()", "pg_stat_reset_single_table_counters('events'::regclass)")) {
        asApplication(db, "UPDATE events SET a = a + 1");
        asApplication(db, "SELECT " + reset);
        mirror.sync();
        assertThat(mirror.reason("events")).contains("reset");
        mirror.verify("events");
      }
      db.run("CREATE ROLE " + db.name);
      for (String owner : List.of("ROLE %s", "ROLE %s IN DATABASE %1$s", "DATABASE %s")) {
        db.run("ALTER " + owner.formatted(db.name) + " SET track_counts = off");
        db.run("SET track_counts = off", "UPDATE events SET a = a + 1", "RESET track_counts");
        mirror.verify("events");
        assertThat(mirror.table("events").schema.unlogged().orElseThrow())
            .contains("track_counts is off");
        runFix(db, mirror.source, "track_counts is off");
        mirror.verify("");
        assertAllLive(mirror);
      }
    }
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCrashCostsACopyAndARestartDoesNot(boolean newest, @TempDir Path folder) throws Exception {
    try (Database server =
        newest
            ? Database.postgres(TestServers.postgresHome(), folder)
            : Database.postgres(folder)) {
      Db db = new Db(server, EVENTS, KEYED, "INSERT INTO events VALUES (1)");
      try (Mirror mirror = new Mirror(db, db.appending("", "public.events"))) {
        db.run("INSERT INTO events VALUES (2)");
        mirror.verify("");
        // SIGTERM shuts the server down cleanly once its sessions have ended.
        ProcessHandle postmaster =
            ProcessHandle.of(Long.parseLong(db.value("SELECT pg_backend_pid()")))
                .flatMap(ProcessHandle::parent)
                .orElseThrow();
        mirror.restartWith(db.appending("", "public.events"));
        db.connection.close();
        postmaster.destroy();
        await().atMost(Duration.ofMinutes(1)).until(() -> !postmaster.isAlive());
        server.restart();
        db.reconnect();
        mirror.verify("");

        // The sandbox stops a server at once, which is a crash.
        mirror.disconnect();
        db.run("UPDATE events SET a = 3");
        server.restart();
        db.reconnect();
        mirror.sync();
        assertThat(mirror.reason("events")).contains("reset or lost");
        mirror.verify("events");

        db.run("ALTER SYSTEM SET track_counts = off", "SELECT pg_reload_conf()");
        await().until(() -> db.value("SHOW track_counts").equals("off"));
        mirror.verify("events");
        assertThat(mirror.source.check())
            .anyMatch(one -> one.fix().contains("ALTER SYSTEM SET track_counts = on"));
      }
    }
  }

  @Tag("long")
  @OnEachVersion
  void aDroppedPublicationOfInsertsCostsOnlyItsOwnTablesACopy(Database server) throws Exception {
    try (Db db = new Db(server, EVENTS, KEYED);
        Mirror mirror = new Mirror(db, db.appending("", "public.events"))) {
      for (boolean stopped : List.of(true, false)) {
        if (stopped) {
          mirror.disconnect();
        }
        db.run(
            "DROP PUBLICATION " + db.slot + "__inserts",
            "INSERT INTO events VALUES (1)",
            "INSERT INTO keyed SELECT count(*) FROM keyed");
        try {
          mirror.catchUp();
        } catch (ComblineException e) {
          assertThat(e)
              .isNotInstanceOf(LogGapException.class)
              .hasMessageContaining("__inserts was dropped");
          mirror.disconnect();
          mirror.catchUp();
        }
        mirror.verify("events");
        assertAllLive(mirror);
      }
    }
  }

  @Tag("long")
  @OnEachVersion
  void aPublicationDroppedWhileItsInsertsWaitCostsOnlyItsOwnTablesACopy(Database server)
      throws Exception {
    try (Db db = new Db(server, EVENTS, KEYED);
        Mirror mirror = new Mirror(db, db.appending("", "public.events"))) {
      for (boolean killed : List.of(false, true)) {
        mirror.confirm();
        db.run("INSERT INTO events VALUES (1)", "DROP PUBLICATION " + db.slot + "__inserts");
        db.awaitSlot(
            "(SELECT sent_lsn >= '%s' FROM pg_stat_replication WHERE pid = active_pid)"
                .formatted(db.value("SELECT pg_current_wal_flush_lsn()")));
        if (killed) {
          mirror.dieAfterOneTransaction();
        }
        mirror.catchUp();
        db.run("INSERT INTO keyed SELECT count(*) FROM keyed");
        mirror.verify("events");
        assertAllLive(mirror);
      }
    }
  }

  @Tag("long")
  @OnEachVersion
  void aGivenPublicationGetsItsSecondFromTheDba(Database server) throws Exception {
    String reader = "r" + UUID.randomUUID().toString().substring(0, 8);
    try (Db db =
            new Db(
                server,
                EVENTS,
                KEYED,
                "CREATE PUBLICATION shop FOR TABLE keyed",
                "CREATE ROLE " + reader + " LOGIN REPLICATION IN ROLE pg_read_all_data");
        Mirror mirror =
            new Mirror(db, db.appending("?publication=shop&user=" + reader, "public.events"))) {
      assertThat(mirror.table("events").schema.unlogged().orElseThrow())
          .contains("shop__inserts", "does not exist");
      runFix(db, mirror.source, "public.events is kept by snapshots");
      mirror.disconnect();
      mirror.verify("");
      db.run("INSERT INTO events VALUES (1)");
      mirror.verify("");
      assertAllLive(mirror);
      asApplication(db, "DELETE FROM events");
      mirror.verify("events");
      mirror.disconnect();
      mirror.source.release();
      assertThat(published(db)).containsExactlyInAnyOrder("keyed", "events inserts");
    }
  }

  @Tag("long")
  @OnEachVersion
  void aGivenPublicationThatHasTheTableServesByItself(Database server) throws Exception {
    for (String publication :
        List.of("ALL TABLES", "TABLE events WITH (publish = 'insert, truncate')")) {
      try (Db db = new Db(server, EVENTS, "CREATE PUBLICATION shop FOR " + publication);
          Mirror mirror = new Mirror(db, db.appending("?publication=shop", "public.events"))) {
        db.run("INSERT INTO events VALUES (1, 'a'), (2, 'b')");
        mirror.verify("");
        assertAllLive(mirror);
      }
    }
  }

  @Tag("long")
  @OnEachVersion
  void aDeleteInTheLogCostsACopyEvenIfItIsNotCounted(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                EVENTS,
                "INSERT INTO events VALUES (1, 'a')",
                "CREATE PUBLICATION shop FOR ALL TABLES");
        Mirror mirror = new Mirror(db, db.appending("?publication=shop", "public.events"))) {
      // The log's old row has only the index's column.
      db.run(
          """
          BEGIN; SET LOCAL track_counts = off; ALTER TABLE events ALTER a SET NOT NULL; CREATE UNIQUE INDEX i ON events (a);
          ALTER TABLE events REPLICA IDENTITY USING INDEX i; DELETE FROM events;
          ALTER TABLE events REPLICA IDENTITY DEFAULT; COMMIT
          """);
      mirror.verify("events");
    }
  }

  @OnEachVersion
  void theAdviceForTheDbaKeepsUpdatesPossible(Database server) throws Exception {
    try (Db db = new Db(server, EVENTS, KEYED);
        Source source = db.appending("?publication=shop", "public.events")) {
      db.run(
          source.check().stream()
              .filter(one -> one.level() == Finding.Level.FAILED)
              .findFirst()
              .orElseThrow()
              .fix());
      assertThat(published(db)).containsExactlyInAnyOrder("keyed", "events inserts");
      assertThat(source.check())
          .anyMatch(one -> one.text().contains("inserts and truncates of public.events"));

      db.run(
          "ALTER PUBLICATION shop__inserts DROP TABLE events",
          "ALTER PUBLICATION shop__inserts SET (publish = 'insert, update')");
      runFix(db, source, "other kinds of change");
      runFix(db, source, "lacks it");
      assertThat(published(db)).containsExactlyInAnyOrder("keyed", "events inserts");
    }
  }
}
