package io.combline.cli.commands;

import io.combline.cli.output.Console;
import io.combline.core.ComblineException;
import io.combline.core.model.Request;
import io.combline.core.model.RequestEnvelope;
import io.combline.core.spi.Mailbox;
import io.combline.core.util.Backoff;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a source's owner for new snapshots, on behalf of {@code wait}. Nothing depends on the
 * response, since the status shows the snapshots once they are published.
 */
final class SnapshotRequests implements AutoCloseable {
  /** An owner forgets a request if it restarts, and ignores it during an earlier snapshot. */
  private static final Backoff.Rule REPEAT = Backoff.Rule.fixed(Duration.ofSeconds(15));

  private final Mailbox mailbox;
  private final Console console;
  private final Backoff pause = new Backoff(REPEAT, Clock.SYSTEM);
  private @Nullable String posted;
  private boolean warned;

  SnapshotRequests(Mailbox mailbox, Console console) {
    this.mailbox = mailbox;
    this.console = console;
  }

  /** Asks for snapshots of these tables, unless it has just asked. */
  void ask(List<Long> tableIds) {
    if (tableIds.isEmpty() || !pause.hasElapsed()) {
      return;
    }
    pause.failed();
    try {
      close();
      posted = mailbox.post(new RequestEnvelope(Request.of(Request.Kind.SNAPSHOT, tableIds), ""));
    } catch (ComblineException e) {
      if (!warned) {
        console
            .err()
            .println(
                "Waiting for the planned snapshots, since asking for new ones failed. "
                    + e.summary());
        console.err().flush();
      }
      warned = true;
    }
  }

  @Override
  public void close() {
    if (posted != null) {
      mailbox.withdraw(posted);
      posted = null;
    }
  }
}
