package io.combline.engine.cascade;

import io.combline.core.cascade.HashedValue;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TypedRows;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stages the changes of rows that were found in a {@link RowIndex}. */
final class IndexedRows {
  private final List<Integer> columnIds;
  private final int[] places;
  private final int keyWidth;

  IndexedRows(TableSchema table, IndexLayout layout) {
    this.columnIds = IndexLayout.allColumns(table);
    this.places = layout.placesIn(table);
    this.keyWidth = layout.keyWidth();
  }

  /** Deletes a row as often as the table has it. */
  void delete(RowIndex index, long entry, RowSink sink) {
    @Nullable Object[] key = spread(index.row(entry), keyWidth);
    repeat(TypedRow.Operation.DELETE, key, index.count(entry), sink);
  }

  /** Changes a row by a delete and an insert. The index must have all its columns. */
  void replace(RowIndex index, long entry, Map<Integer, @Nullable Object> assigned, RowSink sink) {
    delete(index, entry, sink);
    @Nullable Object[] row = spread(index.row(entry), places.length);
    assign(assigned, row, new boolean[row.length]);
    repeat(TypedRow.Operation.INSERT, row, index.count(entry), sink);
  }

  /** Changes a row by a partial row, which must leave its key alone. */
  void update(RowIndex index, long entry, Map<Integer, @Nullable Object> assigned, RowSink sink) {
    @Nullable Object[] row = spread(index.row(entry), keyWidth);
    boolean[] set = new boolean[row.length];
    for (int i = 0; i < keyWidth; i++) {
      set[places[i]] = true;
    }
    assign(assigned, row, set);
    TypedRows.push(new TypedRow(TypedRow.Operation.UPDATE, 0, set, row), sink);
  }

  /** Puts the first values of an index's row into their places in a row of the table. */
  private @Nullable Object[] spread(@Nullable Object[] indexed, int count) {
    @Nullable Object[] row = new Object[columnIds.size()];
    for (int i = 0; i < count; i++) {
      row[places[i]] = indexed[i];
    }
    return row;
  }

  private void assign(
      Map<Integer, @Nullable Object> assigned, @Nullable Object[] row, boolean[] set) {
    assigned.forEach(
        (id, value) -> {
          int place = columnIds.indexOf(id);
          if (place >= 0) {
            row[place] = HashedValue.unwrap(value);
            set[place] = true;
          }
        });
  }

  private static void repeat(
      TypedRow.Operation operation, @Nullable Object[] values, int times, RowSink sink) {
    for (int i = 0; i < times; i++) {
      TypedRows.push(new TypedRow(operation, 0, StoredRow.WHOLE, values), sink);
    }
  }
}
