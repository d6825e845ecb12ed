package io.combline.engine.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.util.Bugs;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.TaskScheduler;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a table's schema and finds its low watermark, on another thread. The log stands still
 * meanwhile, since it must not pass that watermark before the table is followed. It waits only a
 * moment, though, because the table may be locked or its query slow.
 */
final class CopyOpener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CopyOpener.class);

  private static final Duration WAIT = Duration.ofSeconds(1);

  /** The log waits this long for a table whose last attempt finished too late to be used. */
  private static final Duration LONG_WAIT = Duration.ofSeconds(30);

  /**
   * The schema and the low watermark with which a copy begins.
   *
   * @param snapshot empty if the table is read in chunks
   */
  record Opened(TableSchema schema, Position position, Optional<Snapshot> snapshot) {}

  /**
   * @param logAt the log's position when the attempt began
   */
  record Attempt(Table table, Position logAt, CompletableFuture<Optional<Opened>> outcome) {
    /** The result is empty if the table does not exist. */
    Optional<Opened> result() {
      try {
        return outcome.join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof ComblineException known ? known : e;
      }
    }

    /** Whether the result is useless once the log has moved, as it is for any logged table. */
    boolean needsLog() {
      return !outcome.isCompletedExceptionally()
          && result().flatMap(opened -> opened.schema().unlogged()).isEmpty();
    }

    /** Closes the attempt's snapshot, now or as soon as it is open. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for a discarded opening.
    void discard() {
      outcome.thenAccept(opened -> opened.flatMap(Opened::snapshot).ifPresent(Snapshot::close));
    }
  }

  private final SourceContext context;
  private final Worker threads;
  private final Map<Long, Attempt> late = new HashMap<>();
  private final Set<Long> slow = new HashSet<>();

  CopyOpener(TaskContext tasks) {
    this.context = tasks.context();

    this.threads = tasks.loop().newWorker("open", TaskScheduler.UNBOUNDED);
  }

  /**
   * Returns the finished attempt. If that takes too long it returns nothing, and {@link
   * #takeFinished} gives the attempt later.
   *
   * @param exact whether the table must be read in one snapshot
   */
  Optional<Attempt> open(Table table, Position visible, boolean exact, Position logAt) {
    Attempt attempt =
        new Attempt(table, logAt, threads.submit(() -> open(table.name(), visible, exact)));
    Duration wait = slow.remove(table.id()) ? LONG_WAIT : WAIT;
    try {
      context.scheduler().await(attempt.outcome(), wait);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (attempt.outcome().isDone()) {
      return Optional.of(attempt);
    }
    late.put(table.id(), attempt);
    return Optional.empty();
  }

  private Optional<Opened> open(TableName table, Position visible, boolean exact) {
    Source source = context.source();
    try {
      Optional<Source.Start> chunks = exact ? Optional.empty() : source.startChunks(table, visible);
      return chunks
          .map(start -> new Opened(start.schema(), start.position(), Optional.empty()))
          .or(
              () ->
                  source
                      .snapshot(table, visible)
                      .map(one -> new Opened(one.schema(), one.position(), Optional.of(one))));
    } catch (RuntimeException | OutOfMemoryError e) {
      throw Bugs.report(LOG::error, context.name(), "copying " + table, e);
    }
  }

  /** Removes and returns the late attempts that have ended by now. */
  List<Attempt> takeFinished() {
    List<Attempt> done = late.values().stream().filter(one -> one.outcome().isDone()).toList();
    late.values().removeAll(done);
    return done;
  }

  void waitLongerFor(Table table) {
    slow.add(table.id());
  }

  Set<Long> tableIds() {
    return late.keySet();
  }

  boolean isEmpty() {
    return late.isEmpty();
  }

  @Override
  public void close() {
    late.values().forEach(Attempt::discard);
  }
}
