package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.Source;
import io.combline.core.spi.UnknownServerException;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that come from a copy of another's data folder. */
class RestoreIT {
  private static final String DATA = "postgresql-data";
  private static final String[] TABLES = {
    "CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE other (a int)"
  };
  private static final String MUCH_LOG = "INSERT INTO other SELECT generate_series(1, 20000)";

  @TempDir Path folder;

  private Database start(boolean newest, String name) {
    return newest
        ? Database.postgres(TestServers.postgresHome(), folder.resolve(name))
        : Database.postgres(folder.resolve(name));
  }

  /** The first server must be stopped. */
  private void copy(String from, String to) throws Exception {
    Path target = Files.createDirectories(folder.resolve(to)).resolve(DATA);
    if (Files.exists(target)) {
      Files.move(target, Files.createTempDirectory(folder, "replaced").resolve(DATA));
    }
    String source = folder.resolve(from).resolve(DATA).toString();
    assertThat(new ProcessBuilder("cp", "-a", source, target.toString()).start().waitFor())
        .isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRestoredServerIsAGapAndOneThatCrashedIsNot(boolean newest) throws Exception {
    try (Database server = start(newest, "live")) {
      Db db = new Db(server, TABLES);
      Mirror mirror = new Mirror(db, db.source("*.other"));
      Optional<ServerIdentity> known = Optional.of(mirror.source.identity());
      db.run("INSERT INTO t VALUES (1)");
      mirror.verify("");
      Position early = mirror.position();
      server.stop();
      mirror.disconnect();
      copy("live", "snapshot");
      server.restart();
      db.reconnect();

      db.run(MUCH_LOG);
      mirror.verify("");
      assertThat(mirror.source.sameServer(early, mirror.position())).isFalse();
      Position quiet = mirror.position();
      db.run("INSERT INTO t VALUES (2)");
      mirror.verify("");
      mirror.confirm();
      server.restart();
      mirror.disconnect();
      db.reconnect();
      mirror.verify("");
      Position busy = mirror.position();

      server.stop();
      mirror.disconnect();
      copy("snapshot", "live");
      server.restart();
      db.reconnect();
      assertGap(mirror.source, busy, known, "its log ends before");
      db.run("INSERT INTO t VALUES (3)", MUCH_LOG, MUCH_LOG);
      assertGap(mirror.source, busy, known, "other transactions");
      assertGap(mirror.source, quiet, known, "other transactions");

      Position anew = mirror.source.visible(Optional.empty());
      server.stop();
      copy("snapshot", "live");
      server.restart();
      db.reconnect();
      db.run(MUCH_LOG, MUCH_LOG, MUCH_LOG);
      assertGap(mirror.source, anew, known, "older than the one that we read");
      mirror.close();
    }
  }

  private static void assertGap(
      Source source, Position from, Optional<ServerIdentity> known, String sign) {
    source.requireKnown(from, known);
    assertThatThrownBy(() -> source.openLog(from))
        .isInstanceOf(LogGapException.class)
        .hasMessageContainingAll("restored", sign);
  }

  @Test
  void aCloneElsewhereIsHeldUnlessItHasOurSlotAndAllThatWeRead() throws Exception {
    Db db;
    Position position;
    Optional<ServerIdentity> known;
    try (Database server = start(false, "live")) {
      db = new Db(server, TABLES);
      try (Mirror mirror = new Mirror(db, db.source("*.other"))) {
        known = Optional.of(mirror.source.identity());
        server.stop();
        mirror.disconnect();
        copy("live", "old");
        server.restart();
        db.reconnect();
        db.run("INSERT INTO t VALUES (1)");
        mirror.verify("");
        position = mirror.position();
      }
    }
    try (Database server = start(false, "old");
        Source clone = db.on(server).source()) {
      db.on(server).run(MUCH_LOG);
      assertThatThrownBy(() -> clone.requireKnown(position, known))
          .isInstanceOf(UnknownServerException.class)
          .hasMessageContainingAll(known.get().toString(), clone.identity().toString(), "clone");
    }

    Files.createFile(folder.resolve("live").resolve(DATA).resolve("standby.signal"));
    try (Database server = start(false, "live");
        Source promoted = db.on(server).source()) {
      Db moved = db.on(server);
      moved.run("SELECT pg_promote()");
      promoted.requireKnown(position, known);
      promoted.openLog(position).close();
      moved.awaitSlot("NOT active");
      moved.run("SELECT pg_drop_replication_slot('" + db.slot + "')");
      assertThat(WalPosition.parse(promoted.end()).timeline().number()).isEqualTo(2);
      assertThatThrownBy(() -> promoted.requireKnown(position, known))
          .isInstanceOf(UnknownServerException.class)
          .hasMessageContaining(db.slot);
      // At the known address, the same server is a failover.
      promoted.requireKnown(position, Optional.of(promoted.identity()));
      assertThatThrownBy(() -> promoted.openLog(position)).isInstanceOf(LogGapException.class);
    }
  }
}
