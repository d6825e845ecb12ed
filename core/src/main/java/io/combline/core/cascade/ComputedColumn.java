package io.combline.core.cascade;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column that the source computes from others in its row, and that a cascade thus changes. */
public interface ComputedColumn {
  int id();

  /** Returns the ids of the columns that it is computed from. */
  List<Integer> inputs();

  /**
   * Returns the column's value in each of some rows. It may ask the source, but reads no table.
   *
   * @param rows each has the values of the {@link #inputs}
   * @throws io.combline.core.model.RowFilter.UndecidedException if the source's result is not
   *     certain
   */
  List<@Nullable Object> evaluate(List<List<@Nullable Object>> rows);
}
