package io.combline.core.model;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses rows by some of their columns, as the bounds of a partition do.
 *
 * @param columns the ids of the columns that decide
 * @param matches takes their values in that order, of the classes that {@link TypedValues} lists.
 *     It throws {@link UndecidedException} if it cannot tell
 */
public record RowFilter(List<Integer> columns, Predicate<List<@Nullable Object>> matches) {
  public static final RowFilter ALL = new RowFilter(List.of(), values -> true);

  /** Only the source could tell whether some row matches. */
  public static final class UndecidedException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  public RowFilter {
    columns = List.copyOf(columns);
  }

  /** Returns a filter that also takes the rows of which this one cannot tell. */
  public RowFilter orUndecided() {
    return new RowFilter(
        columns,
        values -> {
          try {
            return matches.test(values);
          } catch (UndecidedException e) {
            return true;
          }
        });
  }
}
