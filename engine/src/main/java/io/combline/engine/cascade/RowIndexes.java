package io.combline.engine.cascade;

import io.combline.core.ComblineException;
import io.combline.core.cascade.Collation;
import io.combline.core.model.Part;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.CapturingSink;
import io.combline.core.spi.RowSink;
import io.combline.core.util.TemporaryFiles;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds {@link RowIndex}es from storage when they are first needed, and keeps them up to date with
 * the lines that are staged. Any of them can be thrown away at any time between two cascades.
 *
 * <p>Indexing a large table takes about three times as long as scanning it. So its first lookups
 * each scan it, into an index of only the rows that they ask for. A sync that meets one cascade
 * then pays for one scan.
 */
final class RowIndexes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RowIndexes.class);
  private static final long SMALL_TABLE_ROWS = 100_000;
  private static final int SCANS_BEFORE_INDEXING = 2;

  /** After the disk was too full for an index, this many lookups scan before the next try. */
  private static final int SCANS_AFTER_FULL_DISK = 1000;

  /** An index is built anew once it has twice its first entries, and this many more. */
  private static final long SPARE_ENTRIES = 8_000_000;

  private static final Duration COMMIT_PATIENCE = Duration.ofSeconds(15);

  private record Key(FollowedFiles.Id files, IndexLayout layout) {}

  private static final class Open {
    private final Key key;
    private final RowIndex index;
    private final int[] places;
    private final long mostEntries;
    private final boolean complete;
    private boolean changedInTransaction;

    Open(Key key, RowIndex index, int[] places, boolean complete) {
      this.key = key;
      this.index = index;
      this.places = places;
      this.mostEntries = 2 * index.entries() + SPARE_ENTRIES;
      this.complete = complete;
    }
  }

  private final SourceContext context;
  private final PendingCommit pending;
  private final Runnable onChange;
  private final Map<FollowedFiles.Id, List<Open>> byFiles = new HashMap<>();
  private final Map<Key, Integer> scansLeft = new HashMap<>();
  private final List<Open> changed = new ArrayList<>();
  private final List<Open> scans = new ArrayList<>();

  /**
   * @param onChange is called when the results of {@link #feeding} are no longer valid
   */
  RowIndexes(SourceContext context, PendingCommit pending, Runnable onChange) {
    this.context = context;
    this.pending = pending;
    this.onChange = onChange;
  }

  /** Wraps the sink of a table's lines, so that its indexes get them too. */
  RowSink feeding(FollowedFiles files, RowSink target) {
    List<Open> indexes = List.copyOf(byFiles.getOrDefault(files.id(), List.of()));
    if (indexes.isEmpty()) {
      return target;
    }
    List<Integer> columns =
        indexes.stream().flatMap(open -> open.key.layout().columns().stream()).toList();
    return new CapturingSink(
        files.schema(), columns, target, line -> indexes.forEach(open -> feed(open, line)));
  }

  private void feed(Open open, TypedRow line) {
    noteChange(open);
    open.index.apply(line.select(open.places));
  }

  private void noteChange(Open open) {
    if (!open.changedInTransaction) {
      open.changedInTransaction = true;
      changed.add(open);
    }
  }

  /** Returns the index that has all of a table's rows, if there is one. */
  Optional<RowIndex> complete(FollowedFiles files, IndexLayout layout) {
    return byFiles.getOrDefault(files.id(), List.of()).stream()
        .filter(open -> open.complete && open.key.layout().equals(layout))
        .map(open -> open.index)
        .findFirst();
  }

  /** Returns the index that has all of a table's rows, which is built if there is none. */
  RowIndex requireComplete(FollowedFiles files, IndexLayout layout) {
    return complete(files, layout)
        .orElseGet(() -> load(files, layout, RowFilter.ALL, baseRows(files)));
  }

  private static long baseRows(FollowedFiles files) {
    return files.fileSet().baseRows();
  }

  /** Gives a complete index the rows of a part that is about to join its files. */
  void addPart(FollowedFiles files, RowIndex index, Part part) {
    for (Open open : byFiles.getOrDefault(files.id(), List.of())) {
      if (open.index.equals(index)) {
        noteChange(open);
        context
            .storage()
            .scan(
                files.table().id(),
                files.fileSet().withParts(List.of(part)),
                open.key.layout().columns())
            .readBase(RowFilter.ALL, index::addUnlessReplaced);
      }
    }
  }

  /** Gives some columns of the lines that a table has staged, up to the open transaction's. */
  void readLines(FollowedFiles files, List<Integer> columns, Consumer<TypedRow> lines) {
    awaitLastCommit();
    long tableId = files.table().id();
    context
        .storage()
        .scan(tableId, files.fileSet(), columns)
        .readLines(pending.block().files(tableId), lines);
  }

  /**
   * Builds an index that has at least the rows with some values. It is valid until {@link
   * #closeScans}.
   */
  RowIndex build(
      FollowedFiles files,
      IndexLayout layout,
      List<Integer> columns,
      List<Collation> collations,
      List<List<Object>> wanted) {
    Key key = new Key(files.id(), layout);
    long baseRows = baseRows(files);
    int left = scansLeft.getOrDefault(key, baseRows > SMALL_TABLE_ROWS ? SCANS_BEFORE_INDEXING : 0);
    if (left == 0) {
      try {
        return requireComplete(files, layout);
      } catch (ComblineException e) {
        if (!TemporaryFiles.caused(e)) {
          throw e;
        }
        LOG.warn(
            "{}: each cascade into {} scans its copy, for want of an index. {}",
            context.name(),
            files.table().name(),
            e.getMessage());
        left = SCANS_AFTER_FULL_DISK;
      }
    }
    scansLeft.put(key, left - 1);
    int[] hashes =
        wanted.stream().mapToInt(values -> Collation.hash(collations, values)).sorted().toArray();
    RowIndex found =
        scan(
            files,
            layout,
            new RowFilter(
                columns,
                values -> Arrays.binarySearch(hashes, Collation.hash(collations, values)) >= 0));
    try {
      return found.missedMove() ? requireComplete(files, layout) : found;
    } catch (ComblineException e) {
      // No scan finds a row that a partial row has moved, so waiting would stop all tables.
      throw TemporaryFiles.caused(e) ? ComblineException.check(e.getMessage()) : e;
    }
  }

  /**
   * Builds an index of the staged lines, and of the base's rows that pass a filter. It is valid
   * until {@link #closeScans}.
   */
  RowIndex scan(FollowedFiles files, IndexLayout layout, RowFilter filter) {
    return load(files, layout, filter, 0);
  }

  private RowIndex load(FollowedFiles files, IndexLayout layout, RowFilter filter, long baseRows) {
    ScratchMemory memory = new ScratchMemory();
    try {
      RowIndex index = new RowIndex(memory, layout, baseRows + files.fileSet().unmergedLines());
      context
          .storage()
          .scan(files.table().id(), files.fileSet(), layout.columns())
          .readBase(filter, index::apply);
      readLines(files, layout.columns(), index::apply);
      Key key = new Key(files.id(), layout);
      add(new Open(key, index, layout.placesIn(files.schema()), filter.equals(RowFilter.ALL)));
      return index;
    } catch (RuntimeException | Error e) {
      memory.close();
      throw e;
    }
  }

  /** The state lists the files of the last block before they are in storage. */
  private void awaitLastCommit() {
    CompletableFuture<?> written = pending.sealedWritten();
    try {
      context.scheduler().await(written, COMMIT_PATIENCE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    if (!written.isDone()) {
      throw ComblineException.outside(
          "Cannot look up rows in the copy while the last commit is not in storage.", null);
    }
  }

  private void add(Open open) {
    byFiles.computeIfAbsent(open.key.files(), unused -> new ArrayList<>()).add(open);
    noteChange(open);
    if (!open.complete) {
      scans.add(open);
    }
    onChange.run();
  }

  void closeScans() {
    if (!scans.isEmpty()) {
      scans.forEach(this::remove);
      scans.clear();
    }
  }

  void endTransaction() {
    for (int i = 0; i < changed.size(); i++) {
      Open open = changed.get(i);
      open.changedInTransaction = false;
      if (open.index.entries() > open.mostEntries) {
        remove(open);
      }
    }
    changed.clear();
  }

  /**
   * Throws away the indexes that have lines of the open transaction. Logs seldom have a rollback.
   */
  void rollback() {
    for (Open open : changed) {
      remove(open);
      scansLeft.computeIfPresent(open.key, (key, left) -> left == 0 ? null : left);
    }
    changed.clear();
  }

  /** Throws away the indexes of the files that do not pass a test. */
  void keepOnly(Predicate<FollowedFiles.Id> kept) {
    scansLeft.keySet().removeIf(key -> !kept.test(key.files()));
    byFiles.keySet().stream()
        .filter(kept.negate())
        .flatMap(files -> byFiles.getOrDefault(files, List.of()).stream())
        .toList()
        .forEach(this::remove);
  }

  /** Throws away all indexes of some files but these. */
  void keepOnly(FollowedFiles.Id files, Collection<RowIndex> kept) {
    List.copyOf(byFiles.getOrDefault(files, List.of())).stream()
        .filter(open -> !kept.contains(open.index))
        .forEach(this::remove);
  }

  private void remove(Open open) {
    byFiles.computeIfPresent(
        open.key.files(), (files, list) -> list.remove(open) && list.isEmpty() ? null : list);
    open.index.close();
    onChange.run();
  }

  @Override
  public void close() {
    keepOnly(files -> false);
  }
}
