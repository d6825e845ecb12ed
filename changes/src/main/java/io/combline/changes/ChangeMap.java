package io.combline.changes;

import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the net change of each key in memory. This is the one place in Java that says what a line
 * does to a row. Hive's views say the same in SQL.
 */
final class ChangeMap {
  private final int[] keyPlaces;

  /** The map keeps the log's order, which is often close to the key's and so loads faster. */
  private final Map<RowKey, NetChange> changes = new LinkedHashMap<>();

  /**
   * @param keyPlaces the positions of the key's columns in a row; none if there is no key
   */
  ChangeMap(int[] keyPlaces) {
    this.keyPlaces = keyPlaces;
  }

  static int[] keyPlaces(TableSchema table) {
    return table.keyColumns().stream().mapToInt(table.columns()::indexOf).toArray();
  }

  private boolean hasKey() {
    return keyPlaces.length > 0;
  }

  RowKey keyOf(TypedRow row) {
    return RowKey.ofRow(row.values(), keyPlaces);
  }

  /** Returns the effect of a single line. */
  NetChange changeOf(TypedRow line) {
    int oldRowsOfInsert = hasKey() ? 0 : -1;
    return new NetChange(
        keyOf(line), line, line.operation() == Operation.INSERT ? oldRowsOfInsert : 1);
  }

  /** Adds a change that follows all earlier ones, and returns by how many bytes the map grew. */
  long add(NetChange later) {
    NetChange earlier = changes.put(later.key(), later);
    if (earlier == null) {
      return RowSizes.heapBytes(later.row());
    }
    NetChange both =
        hasKey()
            ? new NetChange(later.key(), apply(later.row(), earlier.row()), earlier.oldRows())
            : new NetChange(later.key(), later.row(), earlier.oldRows() + later.oldRows());
    changes.put(both.key(), both);
    return RowSizes.heapBytes(both.row()) - RowSizes.heapBytes(earlier.row());
  }

  /** Returns the one line that does what two lines with the same key do. */
  static TypedRow apply(TypedRow later, TypedRow earlier) {
    if (!later.isPartial()) {
      return later;
    }
    if (earlier.operation() == Operation.DELETE) {
      return earlier;
    }
    @Nullable Object[] values = earlier.values().clone();
    for (int i = 0; i < values.length; i++) {
      if (later.set()[i]) {
        values[i] = later.values()[i];
      }
    }
    boolean[] set = earlier.set().clone();
    for (int i = 0; i < set.length; i++) {
      set[i] |= later.set()[i];
    }
    return new TypedRow(earlier.operation(), later.seqno(), set, values);
  }

  boolean isEmpty() {
    return changes.isEmpty();
  }

  boolean contains(RowKey key) {
    return changes.containsKey(key);
  }

  /**
   * Gives what the changes leave of a row of the base, which may be nothing. Call it after the last
   * {@link #add}, and call {@link #drainInserts} after the last row of the base.
   */
  void applyTo(TypedRow base, Consumer<TypedRow> result) {
    NetChange change = changes.get(keyOf(base));
    if (change == null) {
      result.accept(base);
    } else if (hasKey()) {
      if (change.row().isPartial()) {
        result.accept(apply(change.row(), base));
      }
    } else if (change.oldRows() > 0) {
      changes.put(change.key(), new NetChange(change.key(), change.row(), change.oldRows() - 1));
    } else {
      result.accept(base);
    }
  }

  /** Gives each row that the changes insert, once for each copy of it, and empties the map. */
  void drainInserts(Consumer<TypedRow> result) {
    drain(
        change -> {
          TypedRow row = change.row();
          if (hasKey() && row.operation() == Operation.INSERT) {
            result.accept(row);
          }
          for (long copy = change.oldRows(); copy < 0; copy++) {
            result.accept(TypedRow.whole(Operation.INSERT, row.seqno(), row.values()));
          }
        });
  }

  /** Gives each change and empties the map. */
  void drain(Consumer<NetChange> result) {
    changes.values().forEach(result);
    changes.clear();
  }
}
