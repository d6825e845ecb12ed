package io.combline.engine;

import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.Lease;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.Recovery;
import java.util.Optional;

/** One process's bid to become the owner of a source. */
final class Election {
  /** What the process wants to own the source for. */
  enum Purpose {
    /** It follows the source and merges until it is stopped. */
    RUN,
    /** It works only while a request needs it. */
    REQUESTS,
    /**
     * It works only on request, and the user has run {@code accept}. It may therefore take over
     * what another installation set up in the server.
     */
    ACCEPT
  }

  private final SourceContext context;
  private final Lease lease;

  Election(SourceContext context) {
    this.context = context;
    this.lease = context.storage().newLease();
  }

  /**
   * Returns a started owner, or nothing if another process has the source or it is paused.
   *
   * @param stillWanted is called now and then during a long recovery, and may throw to end it
   */
  Optional<SourceOwner> tryToWin(Purpose purpose, Runnable stillWanted) {
    if (!lease.tryAcquire()) {
      return Optional.empty();
    }
    SourceOwner owner;
    try {
      // Whoever pauses sets the flag and then waits for the lease, so one of us sees the other.
      if (context.storage().pauseFlag().read().isPresent()) {
        lease.release();
        return Optional.empty();
      }
      CommitWriter writer = context.storage().newCommitWriter();
      CommitLog.Head head =
          writer.recover(
              () -> {
                stillWanted.run();
                lease.renew();
              });
      SourceState start = Recovery.stateToGoOnFrom(context, head, purpose == Purpose.ACCEPT);
      owner = new SourceOwner(context, lease, writer, start, purpose == Purpose.RUN);
    } catch (DeposedException e) {
      return Optional.empty();
    } catch (RuntimeException e) {
      lease.release();
      throw e;
    }
    owner.start();
    return Optional.of(owner);
  }
}
