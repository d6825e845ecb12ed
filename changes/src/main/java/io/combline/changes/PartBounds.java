package io.combline.changes;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.RawValue;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Chooses the parts that may hold some keys, by the lowest and highest key of each. */
final class PartBounds {
  private PartBounds() {}

  static List<Part> partsThatMayHold(TableFileSet fileSet, Collection<RowKey> keys) {
    List<Column> columns = SortKey.columns(fileSet);
    NavigableSet<SortKey> sorted = new TreeSet<>();
    for (RowKey key : keys) {
      List<?> leading = key.values().subList(0, columns.size());
      if (leading.stream().anyMatch(value -> value == null || value instanceof RawValue)) {
        // Such a value has no place in the parts' order.
        return fileSet.parts();
      }
      sorted.add(SortKey.ofValues(columns, key.array()));
    }
    return fileSet.parts().stream().filter(part -> mayHold(part, columns, sorted)).toList();
  }

  private static boolean mayHold(Part part, List<Column> columns, NavigableSet<SortKey> keys) {
    if (part.lowest().size() < columns.size()) {
      // The part's bounds are unknown.
      return !keys.isEmpty();
    }
    SortKey first = keys.ceiling(new SortKey(columns, part.lowest()));
    return first != null && first.compareTo(new SortKey(columns, part.highest())) <= 0;
  }
}
