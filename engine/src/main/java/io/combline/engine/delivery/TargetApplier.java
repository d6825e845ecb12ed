package io.combline.engine.delivery;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.Wait;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.Target;
import io.combline.core.util.Bugs;
import io.combline.engine.commit.CommitReader;
import io.combline.engine.commit.Committer;
import io.combline.engine.context.SourceContext;
import io.combline.engine.replication.Replicator;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.Retry;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies committed states to one target, on a thread of its own and at that target's pace. It also
 * tells clean-up which files the target still needs.
 */
final class TargetApplier implements CommitReader {
  private static final Logger LOG = LoggerFactory.getLogger(TargetApplier.class);

  /** A command gives a target this many tries, and then leaves its failure to the status. */
  private static final int TRIES = 3;

  /** An idle target's mark is saved at most this often. */
  private static final long MARK_EVERY_MILLIS = 10_000;

  private static final Duration LOOK_WHILE_EMPTY = Duration.ofSeconds(1);

  private final SourceContext context;
  private final Target target;
  private final String name;
  private final Committer committer;
  private final Replicator replicator;
  private final Retry retry;
  private final Worker thread;
  private volatile TargetMark mark;
  private volatile @Nullable TargetMark written;
  private boolean delivered;
  private Duration pause = Duration.ZERO;
  private long pausedAtNanos;
  private volatile boolean ending;

  /**
   * This is the commit whose files the running batch may read, or the highest number if none runs.
   */
  private volatile long commitInBatch = Long.MAX_VALUE;

  TargetApplier(TaskContext tasks, Target target, Committer committer, Replicator replicator) {
    this.context = tasks.context();
    this.target = target;
    this.name = target.settings().name();
    this.committer = committer;
    this.replicator = replicator;
    this.retry = context.newRetry("applying to " + name);
    this.thread = tasks.loop().newWorker("target-" + name, 1);
    this.pausedAtNanos = context.clock().nanos();
    this.written = context.storage().marks().target(name).orElse(null);
    this.mark = Objects.requireNonNullElse(written, TargetMark.none(tasks.pending().nextCommit()));
  }

  String name() {
    return name;
  }

  TargetMark mark() {
    return mark.withFilter(target.settings().filter());
  }

  /** Delivers a batch at once, and then one in each of the target's intervals. */
  void deliverRegularly() {
    thread.repeat(Duration.ZERO, this::deliverIfDue);
  }

  /**
   * A new source's first batch comes before any table is copied. The target should not stay empty
   * for a whole interval then, so it also gets a batch once the first copies are done.
   */
  private Duration deliverIfDue() throws InterruptedException {
    if (context.clock().hasElapsed(pause, pausedAtNanos) || (isEmpty() && firstCopiesAreDone())) {
      pause = deliverOnce();
      pausedAtNanos = context.clock().nanos();
    }
    Duration left = pause.minus(context.clock().since(pausedAtNanos));
    return isEmpty() ? Collections.min(List.of(left, LOOK_WHILE_EMPTY)) : left;
  }

  private boolean isEmpty() {
    return mark.completeThroughMillis() == 0 && mark.error() == null;
  }

  private boolean firstCopiesAreDone() {
    Committer.Committed latest = committer.latest();
    return latest.completeThroughMillis() > 0
        && latest.state().sourceTables().stream()
            .noneMatch(table -> table.state() == Table.State.COPYING);
  }

  /** Returns the pause before the next batch. */
  private Duration deliverOnce() throws InterruptedException {
    long began = context.clock().nanos();
    if (!deliver(false)) {
      return retry.remainingPause();
    }
    return waitingFor(Wait.NEXT_BATCH)
        ? Duration.ZERO
        : target.settings().interval().minus(context.clock().since(began));
  }

  /**
   * The future is done once the target has what is committed now, or has had its tries. It says
   * whether the target waits for a new copy of some table.
   */
  CompletableFuture<Boolean> deliverNow() {
    retry.resetBackoff();
    return thread.submit(
        () -> {
          catchUp();
          return waitingFor(Wait.NEW_COPY);
        });
  }

  /** The future is done once the target has erased those tables' old rows, or has had its tries. */
  CompletableFuture<Boolean> purge(Set<Long> tableIds) {
    return thread.submit(
        () -> {
          boolean keepsOldRows = target.purgeInNextBatch(tableIds);
          if (keepsOldRows) {
            catchUp();
          }
          return keepsOldRows;
        });
  }

  private void catchUp() throws InterruptedException {
    int failures = 0;
    for (boolean first = true; failures < TRIES; first = false) {
      if (!deliver(first || failures > 0)) {
        if (++failures < TRIES) {
          retry.awaitNextTry();
        }
      } else if (!waitingFor(Wait.NEXT_BATCH)) {
        return;
      }
    }
  }

  private boolean waitingFor(Wait what) {
    return mark.error() == null && !mark.progress().waitingFor(what).isEmpty();
  }

  private boolean deliver(boolean retryFailedTables) throws InterruptedException {
    boolean done = retry.attempt(() -> batch(retryFailedTables));
    if (done) {
      replicator.copyAgain(
          mark.progress().waitingFor(Wait.NEW_COPY), "the target " + name + " needs its rows");
    }
    return done;
  }

  private void batch(boolean retryFailedTables) {
    Committer.Committed latest = committer.latest();
    TargetProgress before = mark.progress();
    boolean idle =
        delivered
            && !retryFailedTables
            && mark.error() == null
            && before.commit() == latest.state().commit()
            && mark.completeThroughMillis() == latest.completeThroughMillis()
            && before.leftovers().isEmpty()
            && before.tables().values().stream()
                .allMatch(row -> row.behindSinceMillis() == 0 && row.waitsFor() == Wait.NOTHING);
    commitInBatch = latest.state().commit();
    try {
      TargetProgress after =
          idle
              ? before
              : target.deliver(latest.state(), latest.completeThroughMillis(), retryFailedTables);
      delivered = true;
      logStaleTables(before, after);
      mark =
          new TargetMark(
              after,
              latest.completeThroughMillis(),
              target.settings().interval().toMillis(),
              null,
              false);
    } catch (ComblineException e) {
      mark = ending ? mark : mark.failed(e);
      // Whatever is wrong with a target, it must not stop the owner.
      if (e.fault() != ComblineException.Fault.INTERNAL) {
        throw ComblineException.outside(e.getMessage(), e);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      // A bug is not an outage, so the batch is not retried before the next one is due.
      mark =
          ending
              ? mark
              : mark.failed(Bugs.report(LOG::error, context.name(), "applying to " + name, e));
    } finally {
      commitInBatch = Long.MAX_VALUE;
      writeMark(retryFailedTables);
    }
  }

  private void logStaleTables(TargetProgress before, TargetProgress after) {
    after
        .tables()
        .forEach(
            (id, row) -> {
              if (row.behindSinceMillis() > 0
                  && !before
                      .table(id)
                      .map(TargetProgress.TableProgress::reason)
                      .equals(Optional.ofNullable(row.reason()))) {
                LOG.warn(
                    "{}: {} is stale in {}: {}", context.name(), row.name(), name, row.reason());
              }
            });
  }

  private void writeMark(boolean regardless) {
    TargetMark now = mark;
    if (regardless
        || written == null
        || !now.progress().equals(written.progress())
        || !Objects.equals(now.error(), written.error())
        || now.completeThroughMillis() - written.completeThroughMillis() >= MARK_EVERY_MILLIS) {
      context.storage().marks().saveTarget(name, now);
      written = now;
    }
  }

  /** Whether the changes after a commit are young enough for this target's {@code keep}. */
  boolean isKept(long commit) {
    CommitLog log = context.storage().commits();
    long horizon = context.clock().millis() - target.settings().keep().toMillis();
    return commit >= committer.committed()
        || log.writtenAtMillis(commit + 1).filter(millis -> millis >= horizon).isPresent();
  }

  /**
   * A batch in progress needs the files of the state that it reads. Beyond that, a target that is
   * behind needs only staged lines, since it takes the newest base if it has to load a table.
   */
  @Override
  public Needs needs() {
    long running = commitInBatch;
    // A batch that hangs would keep its files for ever.
    if (!isKept(running)) {
      target.cancel();
    }
    long batchCommit =
        target.unfinishedCommit().stream().filter(this::isKept).reduce(running, Math::min);
    TargetProgress progress = mark.progress();
    // The next owner goes by the stored mark. If that mark's manifests were gone, it would take the
    // target for one that is past its `keep`.
    Set<Long> kept =
        Stream.concat(
                commitsOf(progress),
                Stream.ofNullable(written)
                    .map(TargetMark::progress)
                    .flatMap(TargetApplier::commitsOf))
            .distinct()
            .filter(this::isKept)
            .collect(Collectors.toSet());
    Set<Long> unselected =
        committer.latest().state().droppedAndSourceTables().stream()
            .filter(table -> !target.settings().filter().selects(table.name()))
            .map(Table::id)
            .collect(Collectors.toSet());
    return new Needs(
        kept.stream().reduce(batchCommit, Math::min),
        entry -> {
          Folder folder = entry.folder();
          long commit = progress.commitOf(folder.tableId());
          boolean hasNewLines =
              folder.kind() == Folder.Kind.SEGMENT
                  && entry.commit() > commit
                  && kept.contains(commit)
                  && !unselected.contains(folder.tableId());
          return folder.tableId() != SourceState.TRANSACTIONS
              && (entry.commit() > batchCommit || hasNewLines);
        });
  }

  /**
   * Aborts the running batch because the owner ends. That is not recorded as the target's failure.
   */
  void cancel() {
    ending = true;
    target.cancel();
  }

  private static Stream<Long> commitsOf(TargetProgress progress) {
    return Stream.concat(
        Stream.of(progress.commit()),
        progress.tables().values().stream().map(TargetProgress.TableProgress::commit));
  }
}
