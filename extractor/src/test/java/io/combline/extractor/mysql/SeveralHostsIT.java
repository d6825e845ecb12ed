package io.combline.extractor.mysql;

import static io.combline.extractor.mysql.Servers.awaitRows;
import static io.combline.extractor.mysql.Servers.fill;
import static io.combline.extractor.mysql.Servers.replicate;
import static io.combline.extractor.mysql.Servers.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Finding;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.spi.Source;
import io.combline.core.spi.UnknownServerException;
import io.combline.extractor.Sources;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A URL with several hosts leads to one of them at a time, and only to a proven successor. */
class SeveralHostsIT {
  @TempDir Path folder;

  private static String address(Database server) {
    return "127.0.0.1:" + server.port();
  }

  private static Source open(Database... hosts) {
    String url =
        Stream.of(hosts)
            .map(SeveralHostsIT::address)
            .collect(Collectors.joining(",", "jdbc:mysql://", "/shop"));
    return Sources.open(new SourceSettings("main", url, "root", "", TableFilter.ALL));
  }

  private Database start(String flavor, int id) {
    return Servers.start(
        flavor, folder.resolve("s" + id), "--server-id=" + id, "--log-slave-updates");
  }

  @Test
  void aFailoverOnMariaDb() {
    failOver("MariaDB", TestServers.mariaDb());
  }

  @Test
  @Tag("long")
  void aFailoverOnMySql() {
    failOver("MySQL", TestServers.mysql());
  }

  @Test
  @Tag("long")
  void aDeposedPrimaryNeverPassesForCurrent() {
    try (Database first = start("MariaDB", 71);
        Database second = start("MariaDB", 72)) {
      replicate(second, first);
      fill(first, 2);
      awaitRows(second, 2);
      try (Replica replica = new Replica(open(first, second))) {
        Source source = replica.source;
        assertThat(source.check())
            .anyMatch(found -> found.text().contains(address(second) + " has the settings"));
        write(second, "STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = ON");
        write(first, "INSERT INTO t VALUES (3)");
        replica.verify(first, "");
        assertThat(source.completeThroughMillis(1000)).isEqualTo(1000);

        write(first, "SET GLOBAL read_only = ON");
        assertThat(source.completeThroughMillis(1000)).isZero();
        replica.disconnect();
        replica.requireKnown();

        // The new primary lacks a row that was read.
        write(second, "SET GLOBAL read_only = OFF", "INSERT INTO t VALUES (4)");
        assertThatThrownBy(replica::requireKnown)
            .isInstanceOf(UnknownServerException.class)
            .hasMessageContaining(address(second));
        assertThat(source.identity().address()).as("what is accepted").isEqualTo(address(second));

        write(first, "SET GLOBAL binlog_row_metadata = MINIMAL");
        assertThat(source.check())
            .filteredOn(found -> found.text().contains("could not take over: binlog_row_metadata"))
            .singleElement()
            .matches(found -> found.level() == Finding.Level.WARNING)
            .matches(found -> found.fix().startsWith("Run on " + address(first)));
      }
    }
  }

  @Test
  @Tag("long")
  void theCheckSaysHowToGetTheGtidsThatAFailoverNeeds() {
    try (Database first = start("MySQL", 71);
        Database second = start("MySQL", 72);
        Source source = open(first, second)) {
      fill(first, 0);
      fill(second, 0);
      Stream.of("ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF")
          .forEach(mode -> write(second, "SET GLOBAL gtid_mode = " + mode));
      source.check().stream()
          .filter(found -> found.text().contains("gtid_mode is not ON"))
          .flatMap(found -> found.fix().lines().skip(1))
          .forEach(statement -> write(second, statement));
      assertThat(source.check())
          .anyMatch(found -> found.text().contains(address(second) + " has the settings"));
    }
  }

  private void failOver(String flavor, Database stranger) {
    try (Database first = start(flavor, 71);
        Database second = start(flavor, 72)) {
      replicate(second, first);
      fill(first, 2);
      try (Replica replica = new Replica(open(first, stranger, second))) {
        write(first, "INSERT INTO t VALUES (3)");
        replica.verify(first, "");
        awaitRows(second, 3);

        // The old primary still answers, and has all that was read.
        write(first, "SET GLOBAL read_only = ON");
        write(second, "STOP REPLICA", "RESET REPLICA ALL", "INSERT INTO t VALUES (4)");
        Faults.assertFails(
            Fault.OUTSIDE, "is read-only", () -> replica.source.completeThroughMillis(1000));
        replica.disconnect();
        replica.requireKnown();
        replica.verify(second, "");
        Optional<ServerIdentity> known = Optional.of(replica.source.identity());
        assertThat(known.get().address()).isEqualTo(address(second));
        replica.disconnect();

        // A new process passes over the first host, even if that takes writes again.
        write(first, "SET GLOBAL read_only = OFF");
        try (Source withoutPosition = open(first, second)) {
          assertThat(withoutPosition.identity()).isEqualTo(replica.first);
          assertThat(withoutPosition.identityPreferring(known.get())).isEqualTo(known.get());
        }
        try (Source restarted = open(first, second)) {
          restarted.requireKnown(replica.position(), Optional.of(replica.first));
          assertThat(restarted.identity()).isEqualTo(known.get());
        }

        first.stop();
        try (Source fresh = open(first, second)) {
          assertThat(fresh.check())
              .noneMatch(found -> found.level() == Finding.Level.FAILED)
              .anyMatch(found -> found.text().contains("log connection to " + address(second)))
              .anyMatch(found -> found.text().contains(address(first) + " could not take over"));
        }
        second.stop();
        assertThatThrownBy(() -> replica.source.requireKnown(replica.position(), known))
            .isInstanceOf(UnknownServerException.class)
            .hasMessageContaining(address(stranger));
        try (Source allDown = open(first, second)) {
          assertThat(Faults.assertFails(Fault.OUTSIDE, address(first), allDown::check))
              .hasMessageContaining(address(second));
        }

        second.restart();
        write(second, "INSERT INTO t VALUES (5)");
        replica.source.requireKnown(replica.position(), known);
        replica.verify(second, "");
      }
    }
  }
}
