package io.combline.extractor.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Keeps tables in memory, and holds a source to the contract of a {@link ChangeSink}. */
public final class MemorySink implements ChangeSink {
  private record Change(MemoryTable table, TextRows.Line line) {}

  public final Map<TableName, MemoryTable> tables = new TreeMap<>();

  /** The tables that wait for a copy. */
  public final Set<TableName> waiting = new TreeSet<>();

  /** Each reason for a re-copy, after its table's name. */
  public final List<String> losses = new ArrayList<>();

  public final List<String> transactionIds = new ArrayList<>();
  public final List<RowEdit> cascades = new ArrayList<>();
  public long lastCommitMicros;
  private final List<Change> open = new ArrayList<>();

  @Override
  public RowSink rows(TableName name) {
    MemoryTable table = followed(name);
    return new TextRows(table.schema(), line -> open.add(new Change(table, line)));
  }

  private MemoryTable followed(TableName name) {
    assertThat(tables).as("the followed tables").containsKey(name);
    return tables.get(name);
  }

  @Override
  public int savepoint() {
    return open.size();
  }

  @Override
  public void rollbackTo(int savepoint) {
    open.subList(savepoint, open.size()).clear();
  }

  @Override
  public void rollback() {
    open.clear();
  }

  @Override
  public void created(TableSchema table) {
    waiting.remove(table.name());
    tables.put(table.name(), new MemoryTable(table));
  }

  @Override
  public void altered(TableName before, TableSchema after) {
    MemoryTable table = followed(before);
    tables.remove(before);
    table.alter(after);
    waiting.remove(after.name());
    tables.put(after.name(), table);
  }

  @Override
  public void truncated(TableName name) {
    created(followed(name).schema());
  }

  @Override
  public void deleteWhere(TableName table, RowFilter rows, String reason) {
    if (!followed(table).deleteWhere(rows)) {
      losses.add(table.table() + ": " + reason);
    }
  }

  /** Finding the rows is the engine's work, so this gives up every table that may be reached. */
  @Override
  public Map<TableName, String> cascade(ForeignKeyGraph graph, RowEdit edit) {
    cascades.add(edit);
    Map<TableName, String> reached = new TreeMap<>(Map.of(edit.match().table(), "it is in memory"));
    graph
        .stepsFrom(edit.match().table(), edit.deletes(), edit.assignments().keySet())
        .forEach(step -> reached.put(step.table(), "it is in memory"));
    return reached;
  }

  @Override
  public void dropped(TableName name) {
    tables.remove(name);
    waiting.remove(name);
  }

  @Override
  public void lost(TableName name, String reason) {
    MemoryTable table = tables.remove(name);
    open.replaceAll(change -> change.table() == table ? new Change(null, null) : change);
    if (table == null || !table.schema().shadow()) {
      waiting.add(name);
    }
    losses.add(name.table() + ": " + reason);
  }

  @Override
  public void commit(long epochMicros, byte[] id, int idLength) {
    open.stream()
        .filter(change -> change.table() != null)
        .forEach(change -> change.table().apply(change.line()));
    open.clear();
    transactionIds.add(new String(id, 0, idLength, US_ASCII));
    lastCommitMicros = epochMicros;
  }
}
