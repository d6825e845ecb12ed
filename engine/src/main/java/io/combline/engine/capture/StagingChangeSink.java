package io.combline.engine.capture;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.RowFilter;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Block;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.engine.cascade.DerivedChanges;
import io.combline.engine.state.HistoryTracker;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableEdits;
import io.combline.engine.state.TransactionsTable;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Takes the transactions that a {@code ChangeLog} reads. It writes their rows as lines into the
 * block's staging files, and has {@link TableEdits} apply their DDL to the tables. Both belong to
 * the {@link PendingCommit}, which is next in a change's way. The rows that the log only implies,
 * such as those of a cascade, come from {@link DerivedChanges}.
 *
 * <p>A transaction that changes a followed table gets the next seqno, and a line in the table of
 * transactions. Other transactions leave no trace.
 */
final class StagingChangeSink implements ChangeSink {
  private final PendingCommit pending;
  private final TableEdits edits;
  private final HistoryTracker histories;
  private final DerivedChanges derived;
  private final TransactionsTable transactions = new TransactionsTable();
  private final Map<TableName, RowSink> sinks = new HashMap<>();
  private RowSink transactionRows = DiscardingRowSink.INSTANCE;

  /** The cached sinks are valid while {@link DerivedChanges#generation} has this value. */
  private long sinksGeneration = -1;

  private long historiesObservedAtEdit = -1;

  /** Whether the open transaction has had any event other than rows. */
  private boolean editsTables;

  private long lastCommitMicros;
  private long changes;

  StagingChangeSink(
      PendingCommit pending, TableEdits edits, HistoryTracker histories, DerivedChanges derived) {
    this.derived = derived;
    this.histories = histories;
    this.pending = pending;
    this.edits = edits;
  }

  long lastCommitMillis() {
    return lastCommitMicros / 1000;
  }

  /** Returns how many lines it has staged, not counting those of the table of transactions. */
  long changes() {
    return changes;
  }

  @Override
  public RowSink rows(TableName name) {
    forgetOutdatedSinks();
    RowSink sink = sinks.get(name);
    if (sink == null) {
      sink = pending.table(name).flatMap(this::stagingFile).orElse(DiscardingRowSink.INSTANCE);
      sinks.put(name, sink);
    }
    return sink;
  }

  private Optional<RowSink> stagingFile(Table table) {
    return table
        .following()
        .map(fileSet -> edits.privacy().sink(fileSet.schema(), derived.sink(table, fileSet)));
  }

  private void forgetOutdatedSinks() {
    if (sinksGeneration != derived.generation()) {
      sinksGeneration = derived.generation();
      sinks.clear();
      TableFileSet fileSet =
          pending.table(SourceState.TRANSACTIONS).flatMap(Table::following).orElseThrow();
      transactionRows = pending.block().file(SourceState.TRANSACTIONS, fileSet.newest());
    }
  }

  @Override
  public int savepoint() {
    derived.savepoint();
    return pending.block().savepoint();
  }

  @Override
  public void rollbackTo(int savepoint) {
    pending.block().rollbackTo(savepoint);
    derived.rollbackTo(savepoint);
  }

  @Override
  public void rollback() {
    pending.block().rollback();
    derived.rollback();
  }

  @Override
  public void created(TableSchema table) {
    beginEdits();
    edits.create(table);
  }

  @Override
  public void altered(TableName name, TableSchema after) {
    beginEdits();
    pending
        .table(name)
        .ifPresentOrElse(
            table -> edits.alter(table, after),
            () -> {
              if (!after.shadow()) {
                lost(after.name(), "another table was renamed to it");
              }
            });
    forgetRowsUnlessFollowed(after.name());
  }

  @Override
  public void truncated(TableName name) {
    beginEdits();
    pending.table(name).ifPresent(edits::truncate);
    forgetRowsUnlessFollowed(name);
  }

  @Override
  public void deleteWhere(TableName name, RowFilter rows, String reason) {
    derived.deleteWhere(name, rows).ifPresent(obstacle -> lost(name, reason + ", and " + obstacle));
  }

  @Override
  public Map<TableName, String> cascade(ForeignKeyGraph graph, RowEdit edit) {
    return derived.cascade(graph, edit);
  }

  /** A copy that stops in the middle of a transaction must not be served with half of it. */
  private void forgetRowsUnlessFollowed(TableName name) {
    pending
        .table(name)
        .filter(table -> table.following().isEmpty())
        .ifPresent(table -> pending.block().rollback(table.id()));
  }

  @Override
  public boolean isCurrent(TableName name) {
    return pending.table(name).filter(Table::current).isPresent();
  }

  @Override
  public boolean keepsHistory(TableName name) {
    return pending.table(name).filter(histories::covers).isPresent();
  }

  @Override
  public void dropped(TableName name) {
    beginEdits();
    edits.drop(name);
  }

  @Override
  public void lost(TableName name, String reason) {
    beginEdits();
    Optional<Table> table = pending.table(name).or(() -> displaced(name));
    if (table.isEmpty()) {
      edits.discover(name);
      return;
    }
    pending.block().rollback(table.get().id());
    if (pending.table(name).isEmpty()) {
      pending.put(table.get());
    }
    edits.stopFollowing(beforeTruncation(table.get()), reason);
  }

  @Override
  public void detached(TableName name, TableName from) {
    ChangeSink.super.detached(name, from);
    edits
        .privacy()
        .inheritRules(pending.table(from).stream().toList(), pending.table(name).stream().toList());
  }

  /**
   * Undoes a TRUNCATE in the open transaction. The table goes stale without that transaction's
   * rows, and would otherwise stay empty, which the source never showed.
   */
  private Table beforeTruncation(Table table) {
    TableFileSet now = table.served();
    return pending
        .tableBeforeTransaction(table.id())
        .map(Table::served)
        .filter(old -> now != null && old.origin() != now.origin())
        .map(table::withServed)
        .orElse(table);
  }

  /**
   * Finds the table that had a name until the open transaction dropped it or made it a shadow
   * table. Readers keep that table until the one that took its name is copied.
   */
  private Optional<Table> displaced(TableName name) {
    return pending
        .tablesBeforeTransaction()
        .filter(old -> old.name().equals(name))
        .filter(old -> pending.table(old.id()).map(Table::publishedName).isEmpty())
        .findFirst();
  }

  private void beginEdits() {
    editsTables = true;
    pending.beginTransaction();
  }

  @Override
  public void commit(long epochMicros, byte[] id, int idLength) {
    Block block = pending.block();
    long lines = block.lines();
    if (finishEdits() || block.transactionHasRows()) {
      writeTransactionLine(epochMicros, id, idLength);
      lines++;
    }
    block.endTransaction();
    changes += block.lines() - lines;
    if (editsTables) {
      editsTables = false;
      pending.endTransaction();
    }
    derived.endTransaction();
    lastCommitMicros = epochMicros;
  }

  /**
   * Passes the transaction's edits on to the privacy rules and the histories. Returns whether it
   * has changed any table.
   */
  private boolean finishEdits() {
    if (!editsTables || !pending.changedInTransaction()) {
      return false;
    }
    List<Table> gone =
        pending.tablesBeforeTransaction().filter(old -> pending.table(old.id()).isEmpty()).toList();
    List<Table> appeared =
        pending.tableIdsInTransaction().stream()
            .filter(id -> pending.tableBeforeTransaction(id).isEmpty())
            .flatMap(id -> pending.table(id).stream())
            .filter(table -> table.served() == null)
            .toList();
    edits.privacy().inheritRules(gone, appeared);
    histories.observe(pending.block().seqno() + 1);
    return true;
  }

  private void writeTransactionLine(long epochMicros, byte[] id, int idLength) {
    forgetOutdatedSinks();
    transactions.write(transactionRows, pending.block().seqno() + 1, epochMicros, id, idLength);
  }

  /**
   * Gives a seqno to what has happened to a table with a history outside the source's transactions,
   * such as the end of its copy. Each seqno thus stands for exactly one state. It must be called
   * between two transactions.
   */
  void numberHistoryEvents() {
    if (historiesObservedAtEdit != pending.edits()
        && histories.observe(pending.block().seqno() + 1)) {
      byte[] id = "history".getBytes(StandardCharsets.UTF_8);
      writeTransactionLine(pending.completeThroughMillis() * 1000, id, id.length);
      pending.block().endTransaction();
    }
    historiesObservedAtEdit = pending.edits();
  }

  /** Forgets a transaction that was not read to its end. */
  void abort() {
    pending.block().rollback();
    derived.abort();
    pending.block().endTransaction();
    editsTables = false;
    pending.rollbackTransaction();
    derived.endTransaction();
  }
}
