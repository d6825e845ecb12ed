package io.combline.engine.verify;

import io.combline.core.ComblineException;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.TableFiles;
import io.combline.engine.context.SourceContext;
import io.combline.engine.task.TaskScheduler;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells some tables' checks which keys are staged during their comparison. It reads the lines as
 * they come, since clean-up may delete them before a long comparison ends.
 */
final class ChangeWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeWatch.class);

  private static final Duration POLL = Duration.ofSeconds(1);

  private final SourceStorage storage;
  private final List<TableCheck> checks;
  private final TaskScheduler.TaskQueue thread;
  private long seenCommit;

  private ChangeWatch(SourceContext context, long afterCommit, List<TableCheck> checks) {
    this.storage = context.storage();
    this.seenCommit = afterCommit;
    this.checks = List.copyOf(checks);
    this.thread = context.scheduler().newQueue("verify-watch", 1);
  }

  static ChangeWatch start(SourceContext context, long afterCommit, List<TableCheck> checks) {
    ChangeWatch watch = new ChangeWatch(context, afterCommit, checks);
    // The verifier reads the commits itself in the end, and then meets any failure again.
    new Worker(
            context.scheduler(),
            watch.thread,
            failure -> LOG.debug("The watch ended early", failure))
        .every(POLL, watch::readPublished);
    return watch;
  }

  private void readPublished() {
    try {
      readThrough(storage.marks().published().commit());
    } catch (ComblineException e) {
      LOG.debug("The commit is read again next time", e);
    }
  }

  synchronized void readThrough(long commit) {
    for (; seenCommit < commit && !thread.isClosed(); seenCommit++) {
      Optional<TableFiles.StagedLines> changes = storage.files().stagedBy(seenCommit + 1);
      checks.forEach(check -> check.readChanges(changes));
    }
  }

  @Override
  public synchronized void close() {
    thread.close();
  }
}
