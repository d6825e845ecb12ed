package io.combline.extractor.mysql;

import static io.combline.extractor.mysql.Faults.assertGap;
import static io.combline.extractor.mysql.Faults.assertIncomplete;
import static io.combline.extractor.mysql.Servers.awaitRows;
import static io.combline.extractor.mysql.Servers.fill;
import static io.combline.extractor.mysql.Servers.replicate;
import static io.combline.extractor.mysql.Servers.shop;
import static io.combline.extractor.mysql.Servers.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.spi.Source;
import io.combline.sandbox.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A log that lacks changes, or a replica that does, never passes for current. */
class CompletenessIT {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final long LONG_AGO_SECONDS = 1_700_000_000;

  @TempDir Path folder;

  private static void readOn(Replica replica, Runnable meanwhile) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (System.nanoTime() < deadline) {
      meanwhile.run();
      replica.log().read(replica.sink, Duration.ofMillis(100));
    }
  }

  @Test
  void aMariaDbThatIsDemoted() {
    demote("MariaDB", "gtid_slave_pos has");
  }

  @Tag("long")
  @Test
  void aMySqlThatIsDemoted() {
    demote("MySQL", "purged");
  }

  private void demote(String flavor, String evidence) {
    try (Database demoted = Servers.start(flavor, folder.resolve("a"), "--log-slave-updates=OFF");
        Database primary = Servers.start(flavor, folder.resolve("b"))) {
      fill(demoted, 0);
      try (Sql sql = new Sql(primary, "")) {
        sql.run("SET sql_log_bin = 0", "CREATE DATABASE shop", "CREATE TABLE shop.t (id INT)");
      }
      write(
          demoted,
          "CREATE USER least@'127.0.0.1'",
          "GRANT SELECT, LOCK TABLES ON shop.* TO least@'127.0.0.1'",
          "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO least@'127.0.0.1'");
      if (flavor.equals("MariaDB")) {
        write(demoted, "SET GLOBAL gtid_slave_pos = '7-2-9'");
      }
      try (Replica idle = new Replica(shop(demoted.port(), "least"));
          Replica busy = new Replica(shop(demoted.port()));
          Replica inattentive = new Replica(shop(demoted.port()))) {
        // It is still a primary, though it has a position from its time as a replica.
        write(demoted, "SET GLOBAL read_only = ON");
        idle.requireKnown();
        idle.source.visible(Optional.empty());
        idle.disconnect();
        idle.log();

        replicate(demoted, primary);
        write(primary, "INSERT INTO t VALUES (1)");
        awaitRows(demoted, 1);
        String cause = "_updates is OFF";
        assertIncomplete(cause, () -> readOn(idle, () -> {}));
        assertIncomplete(cause, () -> readOn(busy, () -> write(demoted, "FLUSH PRIVILEGES")));
        idle.disconnect();
        assertIncomplete(cause, idle::sync);
        assertIncomplete(cause, idle::requireKnown);
        assertIncomplete(cause, () -> idle.source.visible(Optional.empty()));
        assertThat(idle.source.completeThroughMillis(System.currentTimeMillis())).isZero();

        // It is a primary again, and only its GTIDs show what happened.
        write(demoted, "STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
        idle.requireKnown();
        assertGap(evidence, idle::sync);
        assertGap(
            "lacks changes that the server has replicated", () -> readOn(inattentive, () -> {}));
      }
      try (Replica anew = new Replica(shop(demoted.port()))) {
        anew.disconnect();
        write(demoted, "INSERT INTO t VALUES (2)");
        anew.verify(demoted, "");
      }
    }
  }

  @Test
  void aServerThatRestartsWithOtherSettings() {
    Position position;
    try (Database server = Database.mariaDb(folder, "--server-id=1");
        Source source = shop(server.port())) {
      fill(server, 1);
      write(server, "CREATE DATABASE parents", "CREATE TABLE parents.p (id INT PRIMARY KEY)");
      position = source.visible(Optional.empty());
    }
    try (Database server = Database.mariaDb(folder, "--server-id=1", "--binlog-ignore-db=shop");
        Source source = shop(server.port())) {
      assertIncomplete("keeps shop out", () -> source.requireKnown(position, Optional.empty()));
      assertIncomplete("keeps shop out", () -> source.openLog(position));
      assertIncomplete("keeps shop out", () -> source.visible(Optional.empty()));
    }
    try (Database server = Database.mariaDb(folder, "--server-id=1", "--binlog-do-db=shop");
        Source source = shop(server.port())) {
      assertThat(definitionsRead(server, () -> connect(source, position))).isEqualTo(1);
      write(server, "CREATE TABLE locked (id INT PRIMARY KEY)");
      try (Sql sql = new Sql(server, "shop")) {
        // The server ends this session, and so its lock, long before the usual wait for one ends.
        sql.run("SET wait_timeout = 20", "LOCK TABLES locked WRITE");
        connect(source, position);
        sql.run("UNLOCK TABLES");
      }
      try (Replica reading = new Replica(shop(server.port()))) {
        write(
            server,
            "CREATE TABLE c (id INT, FOREIGN KEY (id) REFERENCES parents.p (id) ON DELETE CASCADE)",
            "INSERT INTO c VALUES (NULL)");
        assertIncomplete("keeps parents out", () -> readOn(reading, () -> {}));
      }
      assertIncomplete("keeps parents out", () -> source.requireKnown(position, Optional.empty()));
      assertIncomplete("keeps parents out", () -> source.openLog(position));
      write(server, "DROP TABLE c", "DROP TABLE parents.p", "DROP DATABASE parents");
      write(server, "DROP DATABASE IF EXISTS test");
      assertThat(definitionsRead(server, () -> connect(source, position))).isZero();
      write(server, "SET GLOBAL gtid_slave_pos = '7-2-9'");
    }
    try (Database server = Database.mariaDb(folder, "--server-id=1", "--log-slave-updates");
        Source source = shop(server.port())) {
      assertGap("gtid_slave_pos has 7-2-9", () -> source.openLog(position));
    }
  }

  private static void connect(Source source, Position position) {
    source.requireKnown(position, Optional.empty());
    source.requireKnown(position, Optional.empty());
    source.openLog(position).close();
  }

  private static long definitionsRead(Database server, Runnable action) {
    try (Sql sql = new Sql(server, "")) {
      String count = "SHOW GLOBAL STATUS LIKE 'Com_show_create_table'";
      long before = Long.parseLong(sql.query(count).get(0).get(1));
      action.run();
      return Long.parseLong(sql.query(count).get(0).get(1)) - before;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MariaDB", "MySQL"})
  void aReplicaGivesItsPrimarysTime(String flavor) {
    boolean mariaDb = flavor.equals("MariaDB");
    try (Database primary = Servers.start(flavor, folder.resolve("a"));
        Database standby = Servers.start(flavor, folder.resolve("b"), "--log-slave-updates=ON")) {
      replicate(standby, primary);
      fill(primary, 1);
      awaitRows(standby, 1);
      try (Replica replica = new Replica(shop(standby.port()))) {
        Source source = replica.source;
        awaitCompleteThroughNow(source);
        String longAgo =
            mariaDb
                ? "SET timestamp = " + LONG_AGO_SECONDS
                : "SET original_commit_timestamp = " + LONG_AGO_SECONDS * 1_000_000;
        write(primary, longAgo, "INSERT INTO t VALUES (2)");
        awaitRows(standby, 2);
        replica.sync();
        assertThat(replica.sink.lastCommitMicros).isEqualTo(LONG_AGO_SECONDS * 1_000_000);
        String tagged = mariaDb ? "DO 0" : "SET gtid_next = 'AUTOMATIC:tag'";
        write(primary, tagged, longAgo, "INSERT INTO t VALUES (3)");
        awaitRows(standby, 3);
        replica.sync();
        assertThat(replica.sink.lastCommitMicros).isEqualTo(LONG_AGO_SECONDS * 1_000_000);

        write(standby, "STOP REPLICA");
        assertThat(source.completeThroughMillis(System.currentTimeMillis())).isZero();
        assertThat(source.check()).anyMatch(found -> found.fix().contains("START REPLICA"));
        write(primary, "INSERT INTO t VALUES (4)");
        long missing = System.currentTimeMillis();
        write(standby, "CREATE USER monitor@'127.0.0.1'");
        replica.sync();
        assertThat(replica.sink.lastCommitMicros).isLessThan(missing * 1000);

        String delay =
            mariaDb ? "CHANGE MASTER TO MASTER_DELAY" : "CHANGE REPLICATION SOURCE TO SOURCE_DELAY";
        write(standby, delay + " = 3600", "START REPLICA");
        await()
            .during(Duration.ofSeconds(2))
            .atMost(PATIENCE)
            .until(() -> source.completeThroughMillis(System.currentTimeMillis()) < missing);
        write(standby, "STOP REPLICA", delay + " = 0", "START REPLICA");
        awaitCompleteThroughNow(source);
        replica.verify(standby, "");
      }
      firstAnswerIsNow(standby);
      whileThePrimaryWrites(primary, standby);
      if (mariaDb) {
        checkAsksForTheGrant(standby);
      }
    }
  }

  /** A sync has a new source. A busy machine may make the replica lag at some of the tries. */
  private static void firstAnswerIsNow(Database standby) {
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              try (Source source = shop(standby.port())) {
                long now = System.currentTimeMillis();
                return source.completeThroughMillis(now) == now;
              }
            });
  }

  private static void whileThePrimaryWrites(Database primary, Database standby) {
    write(primary, "CREATE TABLE beats (id INT PRIMARY KEY)");
    List<Long> committedAt = new CopyOnWriteArrayList<>();
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              try (Sql sql = new Sql(primary, "shop")) {
                while (!done.get()) {
                  sql.run(
                      "INSERT INTO beats VALUES (" + committedAt.size() + ")", "DO SLEEP(0.01)");
                  committedAt.add(System.currentTimeMillis());
                }
              }
            });
    try (Source source = shop(standby.port());
        Sql sql = new Sql(standby, "shop")) {
      await().atMost(PATIENCE).until(() -> committedAt.size() > 5);
      firstAnswerIsNow(standby);
      long goal = System.currentTimeMillis() + 1000;
      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                long answer = source.completeThroughMillis(System.currentTimeMillis());
                assertThat(Long.parseLong(sql.value("SELECT COUNT(*) FROM beats")))
                    .isGreaterThanOrEqualTo(committedAt.stream().filter(at -> at < answer).count());
                return answer >= goal;
              });
      asksWithoutSleeping(source, sql);
    } finally {
      done.set(true);
      writer.join();
    }
  }

  /** The engine asks at the start of each table's copy. */
  private static void asksWithoutSleeping(Source source, Sql standby) {
    String count = "SHOW GLOBAL STATUS LIKE 'Com_do'";
    long now = System.currentTimeMillis();
    source.completeThroughMillis(now);
    List<List<String>> before = standby.query(count);
    for (int i = 0; i < 20; i++) {
      assertThat(source.completeThroughMillis(now + i)).isPositive();
    }
    assertThat(standby.query(count)).isEqualTo(before);
  }

  private static void checkAsksForTheGrant(Database standby) {
    write(
        standby,
        "GRANT SELECT, LOCK TABLES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO monitor@'127.0.0.1'");
    try (Source source = shop(standby.port(), "monitor")) {
      assertThat(source.completeThroughMillis(System.currentTimeMillis())).isZero();
      Finding advice =
          source.check().stream()
              .filter(found -> found.text().contains("lacks SLAVE MONITOR"))
              .findFirst()
              .orElseThrow();
      write(standby, advice.fix().lines().skip(1).toArray(String[]::new));
    }
    try (Source source = shop(standby.port(), "monitor")) {
      awaitCompleteThroughNow(source);
    }
  }

  private static void awaitCompleteThroughNow(Source source) {
    long now = System.currentTimeMillis();
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(300))
        .until(() -> source.completeThroughMillis(System.currentTimeMillis()) >= now);
  }
}
