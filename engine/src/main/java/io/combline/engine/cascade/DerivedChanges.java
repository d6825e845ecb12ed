package io.combline.engine.cascade;

import io.combline.core.ComblineException;
import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.Copy;
import io.combline.core.model.Part;
import io.combline.core.model.RowFilter;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.util.TemporaryFiles;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableEdits;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stages the changes that the log only implies. It must see every line that is staged, through
 * {@link #sink}, and every end of a transaction or savepoint.
 */
public final class DerivedChanges implements AutoCloseable {
  static final String UNDECIDED = "only the source can tell which rows that concerns";

  private final PendingCommit pending;
  private final TableEdits edits;
  private final LineRouter router;
  private final ChunkedCopies chunked;
  private final CascadeRun.Shared shared;
  private long sweptAtEdit = -1;

  public DerivedChanges(SourceContext context, PendingCommit pending, TableEdits edits) {
    this.pending = pending;
    this.edits = edits;
    this.router = new LineRouter(context, pending);
    this.chunked = new ChunkedCopies(pending, router);
    this.shared = new CascadeRun.Shared(context, router, chunked, new HashMap<>());
  }

  /** Returns the sink for the lines of a table's following files, with private columns masked. */
  public RowSink sink(Table table, TableFileSet following) {
    return router.sink(new FollowedFiles(table, following));
  }

  /** Returns a number that grows whenever the results of {@link #sink} may have become invalid. */
  public long generation() {
    return router.generation();
  }

  /** Implements {@link io.combline.core.spi.ChangeSink#cascade}. */
  public Map<TableName, String> cascade(ForeignKeyGraph graph, RowEdit edit) {
    return CascadeRun.apply(shared, graph, edit);
  }

  /** Deletes the rows that match. If it cannot, it returns a phrase that says why. */
  public Optional<String> deleteWhere(TableName table, RowFilter filter) {
    return router.files(table).flatMap(files -> deleteNowOrLater(files, filter));
  }

  private Optional<String> deleteNowOrLater(FollowedFiles files, RowFilter filter) {
    TableSchema schema = files.schema();
    if (!filter.columns().stream()
        .allMatch(id -> schema.has(id) && schema.column(id).hashKey().isEmpty())) {
      return Optional.of("its rows are chosen by a private column");
    }
    if (!files.isCopying()) {
      return whyUnreadable(files).or(() -> deleteNow(files, filter));
    }
    if (chunked.hasEdits(files)) {
      return Optional.of(ChunkedCopies.MIXED);
    }
    router.hold(Set.of(files.id()));
    Runnable replay =
        () ->
            router
                .files(files.id())
                .flatMap(now -> deleteNow(now, filter))
                .ifPresent(obstacle -> shared.lostInReplay().put(files.table().name(), obstacle));
    router.deferred().add(files.id(), filter, new Object[0], unused -> replay.run());
    return Optional.empty();
  }

  private Optional<String> deleteNow(FollowedFiles files, RowFilter filter) {
    IndexLayout layout = IndexLayout.of(files.schema(), List.of(), List.of(), filter.columns());
    IndexedRows rows = new IndexedRows(files.schema(), layout);
    int[] places = layout.placesOf(filter.columns());
    try {
      // The scan also meets rows that were changed or deleted since, and those must not count.
      RowIndex index = router.indexes().scan(files, layout, filter.orUndecided());
      RowSink sink = router.sink(files);
      index.forEachRowSince(
          RowLog.NONE,
          entry -> {
            @Nullable Object[] row = index.row(entry);
            @Nullable Object[] deciding = new Object[places.length];
            Arrays.setAll(deciding, i -> row[places[i]]);
            if (filter.matches().test(Arrays.asList(deciding))) {
              rows.delete(index, entry, sink);
            }
          });
      return Optional.empty();
    } catch (RowFilter.UndecidedException e) {
      return Optional.of(UNDECIDED);
    } catch (ComblineException e) {
      return Optional.of(causeUnlessOutside(e, files));
    } finally {
      router.indexes().closeScans();
    }
  }

  static Optional<String> whyUnreadable(FollowedFiles files) {
    return files.fileSet().lacksRows()
        ? Optional.of("storage no longer has the rows of " + files.table().name())
        : Optional.ofNullable(files.fileSet().damage());
  }

  /**
   * An outside failure may pass, so the transaction is read again. Any other costs a new copy. So
   * does a full disk during a copy in chunks, since a snapshot needs no index.
   */
  static String causeUnlessOutside(ComblineException failure, FollowedFiles files) {
    if (failure.fault() == ComblineException.Fault.OUTSIDE
        && !(files.isCopyingInChunks() && TemporaryFiles.caused(failure))) {
      throw failure;
    }
    return failure.summary();
  }

  public void savepoint() {
    router.deferred().savepoint();
  }

  public void rollbackTo(int savepoint) {
    router.deferred().rollbackTo(savepoint);
    router.indexes().rollback();
    chunked.rollback();
  }

  /** Follows a rollback in the source. */
  public void rollback() {
    abort();
    chunked.rollback();
  }

  /** Forgets a transaction that will be read again. */
  public void abort() {
    router.deferred().rollback();
    router.indexes().rollback();
  }

  /** The pending commit's transaction must have ended, since this edits tables for good. */
  public void endTransaction() {
    router.deferred().endTransaction();
    router.indexes().endTransaction();
    chunked
        .endTransaction()
        .forEach(table -> edits.markStale(table, "a cascade was rolled back while it was copied"));
    if (sweptAtEdit != pending.edits()) {
      sweptAtEdit = pending.edits();
      forgetUnfollowed();
    }
    if (!router.deferred().tables().isEmpty()) {
      router.deferred().tables().forEach(id -> router.files(id).ifPresent(this::noteDeferral));
    }
  }

  /** The cascades that waited in a copy that has ended will never reach the rest of its group. */
  private void forgetUnfollowed() {
    DeferredChanges deferred = router.deferred();
    for (FollowedFiles.Id id : List.copyOf(deferred.tables())) {
      if (router.files(id).isEmpty()) {
        tablesOf(deferred.groupOf(id))
            .forEach(
                table ->
                    edits.markStale(
                        table, "it waited for a cascade through another copy, which failed"));
      }
    }
    router.forgetUnfollowed();
    chunked.forgetEnded();
  }

  private void noteDeferral(FollowedFiles files) {
    Copy copy = Objects.requireNonNull(files.table().copy());
    if (!copy.deferring()) {
      pending.put(files.table().withCopy(copy.withDeferring(true)));
    }
  }

  /**
   * Stages what earlier cascades do to a chunk that is about to join a table's copy. It must be
   * called within a transaction of its own.
   *
   * @return why the copy must be thrown away, if it must
   */
  public Optional<String> admit(Table table, Part chunk) {
    FollowedFiles files = FollowedFiles.of(Optional.of(table)).orElseThrow();
    try {
      chunked.admit(files, chunk);
      return Optional.empty();
    } catch (RowFilter.UndecidedException e) {
      return Optional.of("a cascade came during its copy, and " + UNDECIDED);
    } catch (ComblineException e) {
      return Optional.of(causeUnlessOutside(e, files));
    }
  }

  /** Whether {@link #admit} has anything to do for a table's chunks. */
  public boolean hasCascadesFor(Table table) {
    return FollowedFiles.of(Optional.of(table)).filter(chunked::hasEdits).isPresent();
  }

  /** Returns why a finished copy must not be served, if cascades may have left it wrong. */
  public Optional<String> finish(Table table) {
    Optional<FollowedFiles> files =
        FollowedFiles.of(Optional.of(table)).filter(FollowedFiles::isCopyingInChunks);
    try {
      return files.flatMap(chunked::finish);
    } catch (ComblineException e) {
      return Optional.of(causeUnlessOutside(e, files.orElseThrow()));
    }
  }

  /** Throws away all indexes, since lines were staged past them. */
  public void forgetIndexes() {
    router.indexes().close();
  }

  private Set<FollowedFiles.Id> groupOf(Table table) {
    return FollowedFiles.of(Optional.of(table))
        .map(files -> router.deferred().groupOf(files.id()))
        .orElse(Set.of());
  }

  /**
   * Stages the changes that a table's copy has deferred, unless they concern another copy that is
   * not finished. Afterwards none of those copies defers anything, and each is right or thrown
   * away.
   *
   * @param finished says whether a copy has all its rows, and the log has reached its high
   *     watermark
   * @param transaction runs its argument as one transaction
   */
  public void replay(Table table, Predicate<Copy> finished, Consumer<Runnable> transaction) {
    forgetUnfollowed();
    Set<FollowedFiles.Id> group = groupOf(table);
    if (!tablesOf(group).stream().map(Table::copy).allMatch(finished)) {
      return;
    }
    Map<TableName, String> lost = shared.lostInReplay();
    lost.clear();
    transaction.accept(() -> router.replay(group));
    router.release(group);
    for (Table replayed : tablesOf(group)) {
      String obstacle = lost.get(replayed.name());
      if (obstacle == null) {
        pending.put(
            replayed.withCopy(Objects.requireNonNull(replayed.copy()).withDeferring(false)));
      } else {
        edits.markStale(replayed, "it changed while it was copied, and " + obstacle);
      }
    }
  }

  private List<Table> tablesOf(Set<FollowedFiles.Id> group) {
    return group.stream()
        .flatMap(id -> router.files(id).stream())
        .map(FollowedFiles::table)
        .toList();
  }

  @Override
  public void close() {
    router.indexes().close();
    router.deferred().close();
    chunked.close();
  }
}
