package io.combline.engine.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Copy;
import io.combline.core.model.Folder;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.TableReader;
import io.combline.core.util.Bugs;
import io.combline.core.util.Job;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PartIds;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableEdits;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.Retry;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the remaining rows of one copy into parts, and adds each part to the pending commit. Each
 * chunk is a task of its own. It splits itself off the front of a range of keys, and hands the rest
 * of the range to another task.
 */
final class CopyJob {
  private static final Logger LOG = LoggerFactory.getLogger(CopyJob.class);
  private static final Duration ADMISSION_PAUSE = Duration.ofSeconds(1);

  /**
   * The threads and counters that all copies of one owner share.
   *
   * @param snapshots has a thread for each snapshot, which holds locks in the source and so must
   *     not queue behind chunks
   */
  record Shared(
      TaskContext tasks,
      LogCapture capture,
      Worker chunks,
      Worker snapshots,
      Throttle throttle,
      LongAdder rows) {}

  private final Shared shared;
  private final SourceContext context;
  private final EventLoop loop;
  private final PendingCommit pending;
  private final TableEdits edits;
  private final PartIds partIds;
  private final long tableId;
  private final SchemaVersion version;
  private final Optional<ServerIdentity> server;
  private final Retry retry;
  private volatile boolean cancelled;
  private @Nullable Snapshot snapshot;

  CopyJob(Shared shared, long tableId, SchemaVersion version, Optional<ServerIdentity> server) {
    this.shared = shared;
    this.context = shared.tasks().context();
    this.loop = shared.tasks().loop();
    this.pending = shared.tasks().pending();
    this.edits = shared.tasks().edits();
    this.partIds = shared.tasks().partIds();

    this.tableId = tableId;
    this.version = version;
    this.server = server;
    this.retry = context.newRetry("copying " + version.schema().name());
  }

  Retry retry() {
    return retry;
  }

  /** Returns the job's copy, or nothing if that has been served or thrown away. */
  Optional<Copy> copy() {
    return pending
        .table(tableId)
        .map(Table::copy)
        .filter(copy -> copy.fileSet().origin() == version.number());
  }

  void readChunks(List<KeyRange> ranges) {
    pending.requireOwnerThread();
    TableReader reader = context.privateColumns().reader(context.source(), version.schema());
    ranges.forEach(range -> submit(shared.chunks(), () -> readChunk(reader, range)));
  }

  void readSnapshot(Snapshot opened) {
    pending.requireOwnerThread();
    snapshot = opened;
    submit(
        shared.snapshots(),
        () -> {
          try (opened) {
            write(
                KeyRange.ALL,
                sink -> opened.read(context.privateColumns().sink(version.schema(), sink)));
          }
        });
  }

  void cancel() {
    pending.requireOwnerThread();
    cancelled = true;
    retry.giveUp();
    if (snapshot != null) {
      snapshot.close();
    }
  }

  private void submit(Worker threads, Job job) {
    threads.start(() -> run(threads, job));
  }

  private void run(Worker threads, Job job) throws InterruptedException {
    try {
      stopIfCancelled();
      job.run();
    } catch (CancellationException e) {
      loop.wake();
    } catch (RuntimeException | OutOfMemoryError e) {
      if (!threads.isClosed()) {
        ComblineException failure =
            Bugs.report(LOG::error, context.name(), "copying " + version.schema().name(), e);
        loop.post(() -> fail(failure));
      }
    }
  }

  private void readChunk(TableReader reader, KeyRange range) {
    Optional<Optional<String>> bound = retry.attemptOn(() -> reader.split(range));
    if (bound.isEmpty()) {
      submitLater(() -> readChunk(reader, range));
      return;
    }
    KeyRange chunk = new KeyRange(range.after(), bound.get().orElse(range.through()));
    if (bound.get().isPresent()) {
      KeyRange rest = new KeyRange(chunk.through(), range.through());
      loop.post(() -> update(copy -> replace(copy, range, List.of(chunk, rest))));
      submit(shared.chunks(), () -> readChunk(reader, rest));
    }
    writeChunk(reader, chunk);
  }

  private void writeChunk(TableReader reader, KeyRange chunk) {
    if (!retry.attempt(() -> write(chunk, sink -> reader.read(chunk, sink)))) {
      submitLater(() -> writeChunk(reader, chunk));
    }
  }

  /** A chunk that waits for its next try leaves its thread to other tables. */
  private void submitLater(Job job) {
    shared.chunks().startAfter(retry.remainingPause(), () -> run(shared.chunks(), job));
  }

  private void write(KeyRange chunk, Consumer<RowSink> rows) {
    stopIfCancelled();
    Folder folder = Folder.part(tableId, version.number(), partIds.reserve(1));
    try (PartWriter writer = context.storage().files().newPart(folder, version, this::countRow)) {
      rows.accept(writer);
      requireSameServer();
      Part part = writer.finish();
      Set<Integer> raw = writer.rawColumns();
      loop.post(() -> written(chunk, folder, part, raw));
    } catch (RuntimeException | OutOfMemoryError e) {
      discard(folder);
      throw e;
    }
  }

  /**
   * Deletes a failed part at once. No commit lists it, and in a full storage it may hold the space
   * that the next try needs.
   */
  private void discard(Folder folder) {
    try {
      context.storage().files().delete(folder, part -> false);
    } catch (ComblineException e) {
      loop.post(() -> pending.retire(folder));
    }
  }

  private void requireSameServer() {
    if (!server.equals(Optional.of(context.source().identity()))) {
      throw ComblineException.check("the source's URL led to another server while it was copied");
    }
  }

  private void countRow() {
    shared.rows().increment();
    shared.throttle().pass();
    stopIfCancelled();
  }

  private void stopIfCancelled() {
    if (cancelled || Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }

  private void written(KeyRange chunk, Folder folder, Part part, Set<Integer> raw) {

    if (copy().isPresent() && part.rows() > 0 && !admit(part)) {
      postLater(() -> written(chunk, folder, part, raw));
      return;
    }
    context.metrics().adder(SourceMetrics.Count.COPIED_ROWS).add(part.rows());
    if (copy().isEmpty()) {
      pending.retire(folder);
    }
    update(
        copy -> {
          TableFileSet fileSet = part.rows() == 0 ? copy.fileSet() : copy.fileSet().plusPart(part);
          return replace(copy, chunk, List.of()).withFileSet(fileSet.plusRawColumns(raw));
        });
  }

  /** Returns false if the cascades so far could not be carried out on a chunk, for now. */
  private boolean admit(Part part) {
    try {
      shared.capture().admitChunk(pending.table(tableId).orElseThrow(), part);
      return true;
    } catch (ComblineException e) {
      LOG.warn(
          "{}: a chunk of {} has to wait. {}",
          context.name(),
          version.schema().name(),
          e.getMessage());
      return false;
    }
  }

  /** Another try would only block the owner again while the last commit is not in storage. */
  @SuppressWarnings("FutureReturnValueIgnored") // Scheduling a task cannot fail.
  private void postLater(Runnable step) {
    pending
        .sealedWritten()
        .thenRun(() -> shared.chunks().startAfter(ADMISSION_PAUSE, () -> loop.post(step)));
  }

  private void fail(ComblineException failure) {
    if (copy().isPresent()) {
      String cause = failure.summary();
      edits.markStale(pending.table(tableId).orElseThrow(), cause);
    }
  }

  private void update(UnaryOperator<Copy> change) {
    copy()
        .map(change)
        .ifPresent(copy -> pending.put(pending.table(tableId).orElseThrow().withCopy(copy)));
  }

  private static Copy replace(Copy copy, KeyRange range, List<KeyRange> pieces) {
    List<KeyRange> remaining = new ArrayList<>(copy.remaining());
    remaining.remove(range);
    remaining.addAll(pieces);
    return copy.withRemaining(remaining);
  }
}
