package io.combline.workflows.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Copy;
import io.combline.core.model.Folder;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.TableReader;
import io.combline.hdfs.TableFolders;
import io.combline.hdfs.parquet.ParquetPartWriter;
import io.combline.workflows.Bugs;
import io.combline.workflows.Loop;
import io.combline.workflows.Retry;
import io.combline.workflows.Tally;
import io.combline.workflows.Workbench;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the rows that one copy lacks into parts, and notes each part in the draft. */
final class CopyJob {
  /**
   * What the copies of one owner share.
   *
   * @param snapshots an open snapshot holds locks in the source, so it never waits behind chunks
   */
  record Crew(
      Workbench bench,
      ExecutorService chunks,
      ExecutorService snapshots,
      Throttle throttle,
      LongAdder rows) {}

  private final Crew crew;
  private final Workbench bench;
  private final long tableId;
  private final SchemaVersion version;
  private final Optional<ServerIdentity> server;
  private final Retry retry;
  private volatile boolean cancelled;
  private @Nullable Snapshot snapshot;

  CopyJob(Crew crew, long tableId, SchemaVersion version, Optional<ServerIdentity> server) {
    this.crew = crew;
    this.bench = crew.bench();
    this.tableId = tableId;
    this.version = version;
    this.server = server;
    this.retry = bench.setup().retry("copying " + version.schema().name());
  }

  Retry retry() {
    return retry;
  }

  /** The job's copy, unless that was finished or thrown away. */
  Optional<Copy> copy() {
    return bench
        .draft()
        .table(tableId)
        .map(Table::copy)
        .filter(copy -> copy.fileSet().origin() == version.number());
  }

  void readChunks(List<KeyRange> ranges) {
    TableReader reader =
        bench.setup().privateColumns().reader(bench.setup().source(), version.schema());
    ranges.forEach(range -> submit(crew.chunks(), () -> readChunk(reader, range)));
  }

  void readSnapshot(Snapshot opened) {
    snapshot = opened;
    submit(
        crew.snapshots(),
        () -> {
          try (opened) {
            write(
                KeyRange.ALL,
                sink -> opened.read(bench.setup().privateColumns().sink(version.schema(), sink)));
          }
        });
  }

  void cancel() {
    cancelled = true;
    retry.giveUp();
    if (snapshot != null) {
      snapshot.close();
    }
  }

  private void submit(ExecutorService pool, Loop.Job job) {
    bench
        .loop()
        .start(
            pool,
            () -> {
              try {
                stopIfCancelled();
                job.run();
              } catch (CancellationException e) {
                bench.loop().wake();
              } catch (RuntimeException | OutOfMemoryError e) {
                if (!pool.isShutdown()) {
                  ComblineException failure =
                      Bugs.report(bench.setup().name(), "copying " + version.schema().name(), e);
                  bench.loop().post(() -> fail(failure));
                }
              }
            });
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
      bench.loop().post(() -> update(copy -> replace(copy, range, List.of(chunk, rest))));
      submit(crew.chunks(), () -> readChunk(reader, rest));
    }
    writeChunk(reader, chunk);
  }

  private void writeChunk(TableReader reader, KeyRange chunk) {
    if (!retry.attempt(() -> write(chunk, sink -> reader.read(chunk, sink)))) {
      submitLater(() -> writeChunk(reader, chunk));
    }
  }

  /** A chunk that waits for its next try leaves its thread to other tables. */
  private void submitLater(Loop.Job job) {
    CompletableFuture.delayedExecutor(
            retry.remainingPause().toMillis() + 1, TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> submit(crew.chunks(), job));
  }

  private void write(KeyRange chunk, Consumer<RowSink> rows) {
    stopIfCancelled();
    Folder folder = Folder.part(tableId, version.number(), bench.newPartId());
    try (ParquetPartWriter writer =
        new ParquetPartWriter(bench.setup().folder(), folder, version.schema(), this::countRow)) {
      rows.accept(writer);
      requireSameServer();
      Part part = writer.finish();
      Set<Integer> raw = writer.rawColumns();
      bench.loop().post(() -> written(chunk, folder, part, raw));
    } catch (RuntimeException | OutOfMemoryError e) {
      discard(folder);
      throw e;
    }
  }

  /** No commit names the part, and on full storage it may take the room that the next one needs. */
  private void discard(Folder folder) {
    try {
      new TableFolders(bench.setup().folder()).delete(folder);
    } catch (ComblineException e) {
      bench.loop().post(() -> bench.draft().retire(folder));
    }
  }

  private void requireSameServer() {
    if (!server.equals(Optional.of(bench.setup().source().identity()))) {
      throw ComblineException.check("the source's URL led to another server while it was copied");
    }
  }

  private void countRow() {
    crew.rows().increment();
    crew.throttle().pass();
    stopIfCancelled();
  }

  private void stopIfCancelled() {
    if (cancelled || Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }

  private void written(KeyRange chunk, Folder folder, Part part, Set<Integer> raw) {
    bench.setup().tally().adder(Tally.Count.COPIED_ROWS).add(part.rows());
    if (copy().isEmpty()) {
      bench.draft().retire(folder);
    }
    update(
        copy -> {
          TableFileSet fileSet = part.rows() == 0 ? copy.fileSet() : copy.fileSet().plusPart(part);
          return replace(copy, chunk, List.of()).withFileSet(fileSet.plusRawColumns(raw));
        });
  }

  private void fail(ComblineException failure) {
    if (copy().isPresent()) {
      String cause = failure.summary();
      bench.edits().abandon(bench.draft().table(tableId).orElseThrow(), cause);
    }
  }

  private void update(UnaryOperator<Copy> change) {
    copy()
        .map(change)
        .ifPresent(
            copy -> bench.draft().put(bench.draft().table(tableId).orElseThrow().withCopy(copy)));
  }

  private static Copy replace(Copy copy, KeyRange range, List<KeyRange> pieces) {
    List<KeyRange> remaining = new ArrayList<>(copy.remaining());
    remaining.remove(range);
    remaining.addAll(pieces);
    return copy.withRemaining(remaining);
  }
}
