package io.combline.engine.cascade;

import io.combline.core.cascade.Collation;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Says what a {@link RowIndex} holds of each row, and what it finds rows by.
 *
 * @param columns the ids of the columns that it holds, beginning with those that identify a row
 * @param keyWidth how many of them identify a row; all of them in a table without a key
 * @param match the ids of the columns that it finds rows by; none if those are the key's
 */
record IndexLayout(
    List<Integer> columns,
    int keyWidth,
    boolean keyless,
    List<Integer> match,
    List<Collation> collations) {

  /**
   * @param further the ids of other columns to hold
   */
  static IndexLayout of(
      TableSchema table,
      List<Integer> match,
      List<Collation> collations,
      Collection<Integer> further) {
    boolean keyless = table.key().isEmpty();
    List<Integer> key = keyless ? allColumns(table) : table.key();
    boolean byKey =
        !keyless && match.equals(key) && collations.stream().allMatch(Collation.EXACT::equals);
    List<Integer> columns =
        Stream.of(key.stream(), match.stream(), further.stream().sorted())
            .flatMap(some -> some)
            .distinct()
            .toList();
    return new IndexLayout(
        columns, key.size(), keyless, byKey ? List.of() : match, byKey ? List.of() : collations);
  }

  static List<Integer> allColumns(TableSchema table) {
    return table.columns().stream().map(Column::id).toList();
  }

  /** Returns where the index has some columns in its rows. */
  int[] placesOf(List<Integer> ids) {
    return ids.stream().mapToInt(columns::indexOf).toArray();
  }

  /** Returns where a table has the index's columns in its rows. */
  int[] placesIn(TableSchema table) {
    List<Integer> all = allColumns(table);
    return columns.stream().mapToInt(all::indexOf).toArray();
  }
}
