package io.combline.extractor.postgres.partition;

import io.combline.core.model.RowFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies and combines filters that need different columns. */
public final class RowFilters {

  private RowFilters() {}

  /**
   * @param row gives a value by its column's id
   */
  public static boolean matches(RowFilter filter, IntFunction<@Nullable Object> row) {
    List<@Nullable Object> values = new ArrayList<>();
    filter.columns().forEach(id -> values.add(row.apply(id)));
    return filter.matches().test(values);
  }

  /** Returns a filter for the rows that match the first filter and none of the others. */
  public static RowFilter except(RowFilter chosen, List<RowFilter> others) {
    List<Integer> columns =
        Stream.concat(Stream.of(chosen), others.stream())
            .flatMap(filter -> filter.columns().stream())
            .distinct()
            .toList();
    return new RowFilter(
        columns,
        values -> {
          IntFunction<@Nullable Object> row = id -> values.get(columns.indexOf(id));
          return matches(chosen, row) && others.stream().noneMatch(other -> matches(other, row));
        });
  }
}
