package io.combline.engine.capture;

import io.combline.core.ComblineException;
import io.combline.core.model.FaultReport;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.IncompleteLogException;
import io.combline.core.spi.Source;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.UnknownServerException;
import java.util.List;
import java.util.Optional;

/** Keeps a source's copies from being replaced by another server's tables. */
public final class ServerCheck {
  private static final int TRIES = 3;

  private ServerCheck() {}

  /**
   * Checks that the server is the one that storage names, or its successor after a failover. Any
   * process may call it, not only the owner.
   *
   * @throws UnknownServerException if it is neither. Nothing then changes until the user accepts it
   * @throws IncompleteLogException if its log lacks changes. That is also reported in storage,
   *     since the server's settings may be corrected before an owner sees them
   */
  public static void require(String name, Source source, SourceStorage storage) {
    CommitLog log = storage.commits();
    for (int tries = 1; ; tries++) {
      CommitLog.Head head = log.head();
      Optional<ServerIdentity> known = head.state().map(SourceState::server);
      try {
        require(name, source, head);
        return;
      } catch (UnknownServerException e) {
        // An owner that has committed meanwhile may have let the server forget our position.
        boolean overtaken = log.last() > head.commit();
        if (overtaken && known.equals(Optional.of(source.identity()))) {
          return;
        }
        if (!overtaken || tries == TRIES) {
          throw e;
        }
      } catch (IncompleteLogException e) {
        if (!e.concernsAny(head.state().map(SourceState::sourceTables).orElse(List.of()))) {
          // The log lacks only tables that are not copied yet, so the existing copies are right.
          throw ComblineException.check(e.getMessage());
        }
        if (isReadFrom(source, known)) {
          storage.faults().post(new FaultReport(null, e.summary()));
        }
        throw e;
      }
    }
  }

  private static void require(String name, Source source, CommitLog.Head head) {
    Optional<SourceState> state =
        head.state()
            .filter(found -> head.damage().isEmpty() && !found.position().equals(Position.NONE));
    if (state.isPresent()) {
      source.requireKnown(state.get().position(), state.map(SourceState::server));
    } else {
      requireForNewLog(name, source, head.state());
    }
  }

  /**
   * Returns false for a successor whose log was never read. The copies cannot have missed anything
   * through that server's settings.
   */
  public static boolean isReadFrom(Source source, Optional<ServerIdentity> known) {
    return known.filter(server -> !server.id().equals(source.identity().id())).isEmpty();
  }

  /** Without a position, only the server's identity shows that it is the known one. */
  public static void requireForNewLog(String name, Source source, Optional<SourceState> state) {
    Optional<ServerIdentity> known = state.map(SourceState::server);
    if (known.isPresent() && known.get().equals(source.identityPreferring(known.get()))) {
      source.requireUnread();
      return;
    }
    if (known.isPresent() && !state.get().sourceTables().isEmpty()) {
      throw new UnknownServerException(
          name,
          "they came from %s, and the URL now leads to %s."
              .formatted(known.get(), source.identity()));
    }
    source.requireUnused();
  }
}
