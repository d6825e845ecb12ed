package io.combline.core.cascade;

import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A column that the source computes from others in its row, and that a cascade thus changes. */
public interface ComputedColumn {
  int id();

  /** Returns the ids of the columns that {@link #evaluate} reads. */
  List<Integer> inputs();

  /**
   * Returns the column's value in a row.
   *
   * @param row gives an input's value by its id
   * @throws io.combline.core.model.RowFilter.UndecidedException if the source's result is not
   *     certain
   */
  @Nullable Object evaluate(IntFunction<@Nullable Object> row);
}
