package io.combline.warehouse.sql;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Joins the parts of a statement. */
public final class SqlLists {
  private SqlLists() {}

  public static <T> String commas(List<T> items, Function<T, String> spelling) {
    return items.stream().map(spelling).collect(Collectors.joining(", "));
  }

  public static <T> String and(List<T> items, Function<T, String> condition) {
    return items.stream().map(condition).collect(Collectors.joining(" AND "));
  }
}
