package io.combline.changes;

import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import java.util.function.Consumer;

/**
 * The rows that result when some staged lines are applied to some rows of a base.
 *
 * @param lineCount how many lines there are at most
 * @param lines in the log's order
 */
record MergedRows(TableSchema table, long lineCount, RowSource lines, RowSource base) {
  /** Gives some rows, once. */
  interface RowSource {
    void forEach(Consumer<TypedRow> sink);
  }

  RowSource result() {
    return sink -> forEach(NetChanges.MEMORY_BYTES, sink);
  }

  /**
   * Gives the rows as inserts, in no particular order.
   *
   * @param memoryBytes changes beyond this size go to a temporary file
   */
  void forEach(long memoryBytes, Consumer<TypedRow> sink) {
    int[] keyPlaces = ChangeMap.keyPlaces(table);
    KeyFilter changedKeys = new KeyFilter(lineCount);
    try (NetChanges changes = new NetChanges(table, memoryBytes)) {
      lines.forEach(
          line -> {
            changedKeys.add(RowKey.ofRow(line.values(), keyPlaces).hashCode());
            changes.add(line);
          });
      // The filter keeps most of the base out of the temporary file, if the changes need one.
      base.forEach(
          row -> {
            if (changedKeys.mayContain(RowKey.ofRow(row.values(), keyPlaces).hashCode())) {
              changes.applyTo(row, sink);
            } else {
              sink.accept(row);
            }
          });
      changes.drainRows(sink);
    }
  }
}
