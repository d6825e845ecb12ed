package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the columns that a generated column is computed from. */
public final class GeneratedColumns {
  private GeneratedColumns() {}

  /**
   * Returns the columns, in which the generated ones say what they may use. That may be too much.
   *
   * @param expressions the text of each generated column's expression, by the column's id
   * @param before the columns before an ALTER, whose names an expression in it may still use
   */
  public static List<Column> traced(
      List<Column> columns, Map<Integer, String> expressions, List<Column> before) {
    List<Column> named = Stream.concat(columns.stream(), before.stream()).toList();
    return columns.stream()
        .map(
            column ->
                Optional.ofNullable(expressions.get(column.id()))
                    .map(expression -> ColumnTraits.computedFrom(column, usedBy(expression, named)))
                    .orElse(column))
        .toList();
  }

  private static List<Integer> usedBy(String expression, List<Column> columns) {
    return columns.stream()
        .filter(column -> mayName(expression, column.name()))
        .map(Column::id)
        .distinct()
        .sorted()
        .toList();
  }

  /** The catalog escapes or garbles some characters, so a name that has any is always included. */
  private static boolean mayName(String expression, String name) {
    return !name.matches("\\w+")
        || Pattern.compile("(?i)(?<!\\w)" + name + "(?!\\w)").matcher(expression).find();
  }
}
