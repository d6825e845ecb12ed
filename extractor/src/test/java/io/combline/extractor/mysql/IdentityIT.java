package io.combline.extractor.mysql;

import static io.combline.extractor.mysql.Faults.assertHeld;
import static io.combline.extractor.mysql.Servers.fill;
import static io.combline.extractor.mysql.Servers.purge;
import static io.combline.extractor.mysql.Servers.shop;
import static io.combline.extractor.mysql.Servers.write;

import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.spi.Source;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server that is neither the known one nor its successor is held. */
class IdentityIT {
  private static final String PURGEABLE = "--slave-connections-needed-for-purge=0";

  @TempDir Path folder;

  @Test
  void mariaDbServersWithTheSameIdAndGtids() throws IOException {
    try (Database real = Database.mariaDb(folder.resolve("real"), "--server-id=1", PURGEABLE);
        Database other = Database.mariaDb(folder.resolve("other"), "--server-id=1", PURGEABLE);
        Relay address = new Relay(real.port());
        Source direct = shop(real.port())) {
      fill(real, 0);
      try (Replica replica = new Replica(shop(address.port()))) {
        Position unmarked = replica.source.visible(Optional.empty());
        Optional<ServerIdentity> known = Optional.of(replica.first);
        write(real, "SET timestamp = 1700000000", "INSERT INTO t VALUES (1)");
        replica.sync();
        replica.disconnect();
        direct.requireKnown(replica.position(), known);
        direct.requireKnown(replica.position(), Optional.empty());
        direct.requireKnown(unmarked, known);

        address.switchTo(other.port());
        assertHeld(replica::requireKnown, ":" + real.port(), ":" + other.port(), "not continue");
        fill(other, 5);
        assertHeld(replica::requireKnown, "not continue");
        assertHeld(
            () -> replica.source.requireKnown(replica.position(), Optional.empty()), "server_id 1");
        assertHeld(() -> replica.source.requireKnown(unmarked, known), "nothing in its log");

        // It now looks like a replica that has taken over, and is further on.
        write(other, "SET GLOBAL server_id = 2");
        assertHeld(replica::requireKnown, "other transactions under the same GTIDs");
        assertHeld(replica::sync, "other transactions under the same GTIDs");
        write(other, "SET GLOBAL server_id = 1");
        purge(other);
        assertHeld(replica::requireKnown, "begins after");

        // The oldest file begins just at the position, which is proof at any address.
        address.switchTo(real.port());
        purge(real);
        direct.requireKnown(replica.position(), Optional.empty());

        write(real, "DROP TABLE t", "RESET MASTER");
        assertHeld(replica::requireKnown, "none of the tables");
      }
    }
  }

  @Test
  void anotherMySqlAndAClone() throws IOException {
    try (Database real = Servers.start("MySQL", folder);
        Relay address = new Relay(real.port());
        Source direct = shop(real.port());
        Source unrelated = shop(TestServers.mysql().port());
        Source mariaDb = shop(TestServers.mariaDb().port())) {
      fill(real, 1);
      try (Replica replica = new Replica(shop(address.port()))) {
        replica.disconnect();
        Position position = replica.position();
        Optional<ServerIdentity> known = Optional.of(replica.first);
        for (Source other : new Source[] {unrelated, mariaDb}) {
          String now = other.identity().toString();
          assertHeld(() -> other.requireKnown(position, known), replica.first.toString(), now);
          assertHeld(() -> other.openLog(position), replica.first.id(), now);
        }
        assertHeld(
            () -> direct.requireKnown(new Position("0/16B3748"), known),
            "another kind of database");
        direct.requireKnown(position, known);

        // At another address, a server with the same UUID and another log may be a clone.
        write(real, "INSERT INTO t VALUES (2)");
        purge(real);
        assertHeld(() -> direct.requireKnown(position, known), "begins after");
        write(real, "RESET BINARY LOGS AND GTIDS");
        assertHeld(() -> direct.requireKnown(position, known), "not continue");
        direct.requireKnown(position, Optional.empty());
        replica.requireKnown();
      }
    }
  }
}
