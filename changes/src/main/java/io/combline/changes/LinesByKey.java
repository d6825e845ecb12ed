package io.combline.changes;

import io.combline.core.model.TableSchema;
import io.combline.core.util.Spill;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Brings the lines of each key together, by way of a temporary file. In a table without a key, it
 * brings equal rows together.
 */
final class LinesByKey implements AutoCloseable {
  /** Rows take about this many times as much room in memory as in the file. */
  private static final int GROWTH = 16;

  private final int[] keyPlaces;
  private final Spill<NetChange> spill;

  LinesByKey(TableSchema table, long memoryBytes) {
    this.keyPlaces = ChangeMap.keyPlaces(table);
    this.spill = new Spill<>(new NetChangeFormat(table), memoryBytes / GROWTH);
  }

  /** The file has one number beside each row, which here is the row id. */
  void add(HistoryLine line) {
    spill.add(
        new NetChange(RowKey.ofRow(line.row().values(), keyPlaces), line.row(), line.rowId()));
  }

  /** Makes a summary for each key, feeds it the key's lines, and then gives it. */
  <T extends Consumer<HistoryLine>> void drain(Supplier<T> newSummary, Consumer<T> result) {
    Map<RowKey, T> group = new LinkedHashMap<>();
    spill.forEachGroup(
        stored ->
            group
                .computeIfAbsent(stored.key(), key -> newSummary.get())
                .accept(new HistoryLine(stored.row(), stored.oldRows())),
        () -> {
          group.values().forEach(result);
          group.clear();
        });
  }

  @Override
  public void close() {
    spill.close();
  }
}
