package io.combline.extractor.mysql;

import static io.combline.extractor.mysql.Servers.awaitRows;
import static io.combline.extractor.mysql.Servers.purge;
import static io.combline.extractor.mysql.Servers.replicate;
import static io.combline.extractor.mysql.Servers.shop;
import static io.combline.extractor.mysql.Servers.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Finding;
import io.combline.core.model.KeyRange;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.extractor.Sources;
import io.combline.extractor.testing.MemorySink;
import io.combline.sandbox.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that stop, lose their logs or give way to a replica. Each test has its own. */
class FaultsIT {
  @TempDir Path folder;

  private Database start(String flavor, String name, String... options) {
    return Servers.start(flavor, folder.resolve(name), options);
  }

  private static String reset(String flavor) {
    return flavor.equals("MariaDB") ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS";
  }

  @ParameterizedTest
  @CsvSource({
    "MariaDB, --slave-connections-needed-for-purge=0",
    "MySQL, --gtid-mode=ON",
    "MySQL, --gtid-mode=OFF"
  })
  void restartPurgeAndReset(String flavor, String option) {
    try (Database server = start(flavor, "source", option)) {
      Sql.create(server, "shop").close();
      write(server, "CREATE TABLE t (id INT PRIMARY KEY)");
      try (Replica replica = new Replica(shop(server.port()))) {
        write(server, "XA START 'x'", "INSERT INTO t VALUES (1)", "XA END 'x'", "XA PREPARE 'x'");
        replica.verify(server, "");
        server.stop();
        Faults.assertFails(
            Fault.OUTSIDE,
            "Cannot read the log",
            () -> IntStream.range(0, 999).forEach(i -> replica.step()));
        Faults.assertFails(Fault.OUTSIDE, "Check that the server runs", replica::sync);
        server.restart();
        write(
            server,
            "XA COMMIT 'x'",
            "SET GLOBAL binlog_checksum = NONE",
            "INSERT INTO t VALUES (2)",
            "SET GLOBAL binlog_checksum = CRC32");
        replica.verify(server, "");

        // An idle reader moves on to new files, so the old ones may go.
        write(server, "FLUSH BINARY LOGS");
        replica.sync();
        purge(server);
        replica.sync();
        replica.disconnect();
        write(server, "INSERT INTO t VALUES (3)");
        replica.verify(server, "");

        replica.disconnect();
        write(server, "INSERT INTO t VALUES (4)");
        purge(server);
        Faults.assertGap("purged", replica::sync);
        replica.requireKnown();
      }
      try (Replica replica = new Replica(shop(server.port()))) {
        replica.disconnect();
        write(server, reset(flavor));
        Faults.assertGap("reset", replica::sync);
        replica.requireKnown();
      }
      write(server, reset(flavor));
      try (Replica replica = new Replica(shop(server.port()))) {
        write(server, "INSERT INTO t VALUES (5)");
        replica.sync();
        replica.disconnect();
        // The new log has the same file, offsets and GTIDs as the old, and more.
        await()
            .until(
                () ->
                    System.currentTimeMillis() / 1000 > replica.sink.lastCommitMicros / 1_000_000);
        write(server, reset(flavor), "INSERT INTO t VALUES (6)", "INSERT INTO t VALUES (7)");
        Faults.assertGap("reset", replica::sync);
      }
      if (flavor.equals("MySQL")) {
        try (Replica replica = new Replica(shop(server.port()))) {
          write(server, reset(flavor));
          assertThatThrownBy(() -> IntStream.range(0, 999).forEach(i -> replica.step()))
              .isInstanceOf(ComblineException.class);
          Faults.assertGap("reset", replica::sync);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MariaDB", "MySQL"})
  void failover(String flavor) throws IOException {
    boolean mariaDb = flavor.equals("MariaDB");
    try (Database primary = start(flavor, "primary");
        Database standby = start(flavor, "standby", "--log-slave-updates=ON", "--read-only");
        Relay address = new Relay(primary.port());
        Sql onStandby = new Sql(standby, "")) {
      replicate(standby, primary);
      Sql.create(primary, "shop").close();
      write(
          primary,
          "CREATE TABLE t (n INT)",
          "CREATE TABLE k (id INT PRIMARY KEY)",
          mariaDb ? "SET gtid_domain_id = 3" : "SET gtid_next = 'AUTOMATIC:tag'",
          "INSERT INTO t VALUES (1)");
      awaitRows(standby, 1);
      onStandby.run("STOP REPLICA");
      try (Replica replica = new Replica(shop(address.port()));
          Replica ahead = new Replica(shop(address.port()))) {
        write(primary, "INSERT INTO t VALUES (2)");
        replica.sync();
        replica.copy(new TableName("shop", "k"));
        replica.disconnect();
        address.switchTo(standby.port());
        Faults.assertHeld(replica::sync, "may yet catch up");
        Faults.assertHeld(
            replica::requireKnown,
            replica.first.toString(),
            replica.source.identity().toString(),
            "may yet catch up");
        TableReader reader =
            replica.source.chunkReader(
                replica.sink.tables.get(new TableName("shop", "k")).schema());
        Faults.assertFails(
            Fault.OUTSIDE, "behind", () -> reader.read(KeyRange.ALL, DiscardingRowSink.INSTANCE));

        write(primary, "INSERT INTO t VALUES (3)");
        onStandby.run("START REPLICA");
        awaitRows(standby, 3);
        replica.requireKnown();
        replica.verify(standby, "");
        assertThat(replica.source.check())
            .noneMatch(finding -> finding.level() == Finding.Level.FAILED);
        replica.copy(new TableName("shop", "t"));

        // The standby is promoted without the primary's last transaction, which one reader has.
        onStandby.run("STOP REPLICA", "SET GLOBAL read_only = OFF");
        write(primary, "INSERT INTO t VALUES (4)");
        address.switchTo(primary.port());
        ahead.disconnect();
        ahead.sync();
        ahead.disconnect();
        address.switchTo(standby.port());
        write(standby, "INSERT INTO t VALUES (5)");
        Faults.assertHeld(ahead::sync, "diverged");
        replica.disconnect();
        replica.verify(standby, "");
      }
    }
  }

  @Test
  void namesIgnoreCaseWhereTheServerDoes() {
    try (Database server = start("MariaDB", "source", "--lower-case-table-names=1");
        Sql sql = Sql.create(server, "Shop")) {
      sql.run("CREATE TABLE Orders (id INT PRIMARY KEY)");
      TableFilter filter = TableFilter.of(List.of("SHOP.Ord*"), List.of());
      try (Replica replica =
          new Replica(
              Sources.open(new SourceSettings("main", server.jdbcUrl(), "root", "", filter)))) {
        sql.run(
            "INSERT INTO ORDERS VALUES (1)",
            "ALTER TABLE SHOP.ORDERS ADD n INT DEFAULT 2",
            "RENAME TABLE orDers TO Ordered");
        replica.verify(server, "");
        assertThat(replica.sink.tables).containsOnlyKeys(new TableName("shop", "ordered"));
      }
    }
  }

  @Tag("long")
  @OnEachServer
  void aSilentConnectionIsGivenUp(Database server) throws IOException {
    try (Relay address = new Relay(server.port());
        Source source = shop(address.port());
        ChangeLog log = source.openLog(source.visible(Optional.empty()))) {
      // The first read also asks the catalog, on a connection that has a timeout of its own.
      log.read(new MemorySink(), Duration.ZERO);
      address.freeze();
      Faults.assertFails(
          Fault.OUTSIDE, "no heartbeat", () -> log.read(new MemorySink(), Duration.ofHours(1)));
    }
  }
}
