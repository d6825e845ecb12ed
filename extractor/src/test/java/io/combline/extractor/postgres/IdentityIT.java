package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.spi.Source;
import io.combline.core.spi.UnknownServerException;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class IdentityIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, a int)";

  @Test
  void anotherClusterOrDatabaseIsHeld() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), TABLE);
        Db neighbour = new Db(db.server, TABLE);
        Db stranger = new Db(TestServers.newPostgres(), TABLE);
        Mirror mirror = new Mirror(db)) {
      ServerIdentity known = mirror.source.identity();
      Position withoutAnchor = new Position(mirror.position().text().split(",", -1)[0]);
      mirror.source.requireKnown(mirror.position(), Optional.of(known));
      mirror.source.requireKnown(withoutAnchor, Optional.empty());
      for (Db other : new Db[] {neighbour, stranger}) {
        for (String options : new String[] {"", "?slot=" + db.slot}) {
          try (Source source = other.sourceAs("postgres", options)) {
            assertThatThrownBy(() -> source.requireKnown(mirror.position(), Optional.of(known)))
                .isInstanceOf(UnknownServerException.class)
                .hasMessageContainingAll(known.toString(), source.identity().toString());
            assertThatThrownBy(() -> source.requireKnown(withoutAnchor, Optional.empty()))
                .isInstanceOf(UnknownServerException.class);
          }
        }
      }
      assertThatThrownBy(
              () -> mirror.source.requireKnown(new Position("binlog.000001:4"), Optional.empty()))
          .isInstanceOf(UnknownServerException.class);
    }
  }

  @OnEachVersion
  void aSecondInstallationIsHeldUntilItTakesOverAndThenTheFirstIs(Database server)
      throws Exception {
    try (Db db = new Db(server, TABLE);
        Source second = db.source()) {
      second.requireUnused();
      try (Mirror first = new Mirror(db)) {
        Optional<ServerIdentity> known = Optional.of(second.identity());
        assertThatThrownBy(second::requireUnused)
            .isInstanceOf(UnknownServerException.class)
            .hasMessageContaining("another installation");

        Position cloned = first.position();
        second.requireKnown(cloned, known);
        CompletableFuture<Void> opening = CompletableFuture.runAsync(() -> second.openLog(cloned));
        await().pollInSameThread().until(() -> !first.step() && opening.isDone());
        assertThatThrownBy(opening::join).hasCauseInstanceOf(UnknownServerException.class);

        db.run("INSERT INTO t VALUES (1)");
        first.verify("");
        first.confirm();
        assertThatThrownBy(() -> second.requireKnown(cloned, known))
            .isInstanceOf(UnknownServerException.class)
            .hasMessageContaining("ahead of our position");

        CompletableFuture<Position> beginning =
            CompletableFuture.supplyAsync(() -> second.visible(Optional.empty()));
        await().pollInSameThread().until(() -> !first.step() && beginning.isDone());
        assertThatThrownBy(beginning::join).hasCauseInstanceOf(UnknownServerException.class);
        first.verify("");

        second.takeOver();
        Position taken = second.visible(Optional.empty());
        second.requireKnown(taken, known);
        assertThatThrownBy(() -> first.source.requireKnown(first.position(), known))
            .isInstanceOf(UnknownServerException.class);
      }
    }
  }

  @Test
  void aChangedSlotOptionTakesNoOtherInstallationsSlot() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), TABLE);
        Source moved = db.sourceAs("postgres", "?slot=" + db.name)) {
      moved.visible(Optional.empty());
      try (Mirror mirror = new Mirror(db)) {
        Optional<ServerIdentity> known = Optional.of(mirror.source.identity());
        assertThatThrownBy(() -> moved.requireKnown(mirror.position(), known))
            .isInstanceOf(UnknownServerException.class);
        moved.release();
        moved.requireKnown(mirror.position(), known);
      }
    }
  }
}
