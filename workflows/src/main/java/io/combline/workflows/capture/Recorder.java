package io.combline.workflows.capture;

import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Block;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.workflows.history.Chronicle;
import io.combline.workflows.state.Draft;
import io.combline.workflows.state.TableEdits;
import io.combline.workflows.state.TransactionsTable;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts the source's transactions into the draft: rows into its block, the rest into its tables. */
final class Recorder implements ChangeSink {
  private final Draft draft;
  private final TableEdits edits;
  private final Chronicle chronicle;
  private final TransactionsTable transactions = new TransactionsTable();
  private final Map<TableName, RowSink> sinks = new HashMap<>();
  private RowSink transactionRows = DiscardingRowSink.INSTANCE;
  private long sinksAtEdit = -1;
  private long settledAtEdit = -1;

  /** The tables before the open transaction, if it has changed any. */
  private @Nullable SourceState before;

  private long lastCommitMicros;
  private long changes;

  Recorder(Draft draft, TableEdits edits, Chronicle chronicle) {
    this.chronicle = chronicle;
    this.draft = draft;
    this.edits = edits;
  }

  long lastCommitMillis() {
    return lastCommitMicros / 1000;
  }

  /** How many lines it has staged, the transactions' own left out. */
  long changes() {
    return changes;
  }

  @Override
  public RowSink rows(TableName name) {
    forgetOutdatedSinks();
    RowSink sink = sinks.get(name);
    if (sink == null) {
      sink = draft.table(name).flatMap(this::stagingFile).orElse(DiscardingRowSink.INSTANCE);
      sinks.put(name, sink);
    }
    return sink;
  }

  private Optional<RowSink> stagingFile(Table table) {
    return table
        .following()
        .map(
            fileSet ->
                edits
                    .masks()
                    .sink(fileSet.schema(), draft.block().file(table.id(), fileSet.newest())));
  }

  private void forgetOutdatedSinks() {
    if (sinksAtEdit != draft.edits()) {
      sinksAtEdit = draft.edits();
      sinks.clear();
      TableFileSet fileSet =
          draft.table(SourceState.TRANSACTIONS).flatMap(Table::following).orElseThrow();
      transactionRows = draft.block().file(SourceState.TRANSACTIONS, fileSet.newest());
    }
  }

  @Override
  public int savepoint() {
    return draft.block().savepoint();
  }

  @Override
  public void rollbackTo(int savepoint) {
    draft.block().rollbackTo(savepoint);
  }

  @Override
  public void rollback() {
    draft.block().rollback();
  }

  @Override
  public void created(TableSchema table) {
    remember();
    edits.create(table);
  }

  @Override
  public void altered(TableName name, TableSchema after) {
    remember();
    draft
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
    remember();
    draft.table(name).ifPresent(edits::truncate);
    forgetRowsUnlessFollowed(name);
  }

  /** A copy that stops in the middle of a transaction must not be served with half of it. */
  private void forgetRowsUnlessFollowed(TableName name) {
    draft
        .table(name)
        .filter(table -> table.following().isEmpty())
        .ifPresent(table -> draft.block().rollback(table.id()));
  }

  @Override
  public void dropped(TableName name) {
    remember();
    edits.drop(name);
  }

  @Override
  public void lost(TableName name, String reason) {
    SourceState earlier = remember();
    Optional<Table> table = draft.table(name).or(() -> displaced(earlier, name));
    if (table.isEmpty()) {
      edits.discover(name);
      return;
    }
    draft.block().rollback(table.get().id());
    if (draft.table(name).isEmpty()) {
      draft.put(table.get());
    }
    edits.lose(beforeTruncation(earlier, table.get()), reason);
  }

  /** A table that this transaction emptied and filled again was never seen empty. */
  private static Table beforeTruncation(SourceState earlier, Table table) {
    TableFileSet now = table.served();
    return earlier
        .table(table.id())
        .map(Table::served)
        .filter(old -> now != null && old.origin() != now.origin())
        .map(table::withServed)
        .orElse(table);
  }

  /**
   * The table that this transaction took out of sight. It is served until its successor is copied.
   */
  private Optional<Table> displaced(SourceState earlier, TableName name) {
    return earlier.sourceTables().stream()
        .filter(old -> old.name().equals(name))
        .filter(old -> draft.table(old.id()).map(Table::publishedName).isEmpty())
        .findFirst();
  }

  private SourceState remember() {
    if (before == null) {
      before = draft.snapshot();
    }
    return before;
  }

  @Override
  public void commit(long epochMicros, byte[] id, int idLength) {
    Block block = draft.block();
    long lines = block.lines();
    if (changedTables() || block.transactionHasRows()) {
      number(epochMicros, id, idLength);
      lines++;
    }
    block.endTransaction();
    changes += block.lines() - lines;
    before = null;
    lastCommitMicros = epochMicros;
  }

  /** Ends the transaction's edits of the tables, and says whether it made any. */
  private boolean changedTables() {
    SourceState earlier = before;
    if (earlier == null || earlier.equals(draft.snapshot())) {
      return false;
    }
    edits
        .masks()
        .bequeath(
            earlier.sourceTables().stream().filter(old -> draft.table(old.id()).isEmpty()).toList(),
            draft.sourceTables().stream()
                .filter(now -> now.id() > earlier.lastTableId() && now.served() == null)
                .toList());
    chronicle.observe(draft.block().seqno() + 1);
    return true;
  }

  private void number(long epochMicros, byte[] id, int idLength) {
    forgetOutdatedSinks();
    transactions.write(transactionRows, draft.block().seqno() + 1, epochMicros, id, idLength);
  }

  /**
   * For between transactions. What has happened to a table with a history, such as the end of its
   * copy, gets a seqno of its own, so that each seqno stands for one state.
   */
  void settle() {
    if (settledAtEdit != draft.edits() && chronicle.observe(draft.block().seqno() + 1)) {
      byte[] id = "history".getBytes(StandardCharsets.UTF_8);
      number(draft.completeThroughMillis() * 1000, id, id.length);
      draft.block().endTransaction();
    }
    settledAtEdit = draft.edits();
  }

  /** Forgets a transaction that was not read to its end. */
  void abort() {
    draft.block().rollback();
    draft.block().endTransaction();
    if (before != null) {
      draft.restore(before);
      before = null;
    }
  }
}
