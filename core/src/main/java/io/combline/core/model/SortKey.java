package io.combline.core.model;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The leading values of a key, in the order that parts are ranged by. That is Hive's order and
 * Parquet's, whatever the source's collation.
 */
public final class SortKey implements Comparable<SortKey> {
  private final List<String> values;
  private final @Nullable BigDecimal[] numbers;

  /**
   * @param values one for each column, as unescaped staging text, but upper-case hexadecimal for
   *     binary. Any further ones are left out
   */
  public SortKey(List<Column> columns, List<String> values) {
    this.values = List.copyOf(values.subList(0, columns.size()));
    this.numbers = new BigDecimal[columns.size()];
    for (int i = 0; i < numbers.length; i++) {
      if (isNumber(columns.get(i))) {
        numbers[i] = new BigDecimal(values.get(i));
      }
    }
  }

  /** Makes a key of typed values, of which any beyond the columns are left out. */
  public static SortKey ofValues(List<Column> columns, @Nullable Object[] values) {
    List<String> texts = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      texts.add(TypedValues.sortText(Objects.requireNonNull(values[i])));
    }
    return new SortKey(columns, texts);
  }

  /** Returns the key's leading columns, as far as all their stored values can be ordered. */
  public static List<Column> columns(TableFileSet fileSet) {
    return fileSet.schema().keyColumns().stream()
        .takeWhile(column -> hasOrder(column) && !fileSet.rawColumns().contains(column.id()))
        .takeWhile(
            column ->
                fileSet.versions().stream()
                    .map(version -> version.schema().column(column.id()))
                    .allMatch(
                        old ->
                            old.type().equals(column.type())
                                || (isNumber(old) && isNumber(column))))
        .toList();
  }

  /** Whether the first value of the table's sort keys is a number. */
  public static boolean beginsWithNumber(TableFileSet fileSet) {
    return columns(fileSet).stream().limit(1).anyMatch(SortKey::isNumber);
  }

  private static boolean hasOrder(Column column) {
    return switch (column.type().kind()) {
      case BOOLEAN, FLOAT, DOUBLE -> false;
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL, DATE, TIMESTAMP, STRING, BINARY -> true;
    };
  }

  private static boolean isNumber(Column column) {
    return column.type().isExactNumber();
  }

  public List<String> values() {
    return values;
  }

  @Override
  public int compareTo(SortKey other) {
    int order = 0;
    for (int i = 0; order == 0 && i < numbers.length; i++) {
      BigDecimal number = numbers[i];
      order =
          number == null
              ? byCodePoint(values.get(i), other.values.get(i))
              : number.compareTo(other.numbers[i]);
    }
    return order;
  }

  /** Compares as UTF-8 does, which differs from the order of Java's strings above U+FFFF. */
  private static int byCodePoint(String left, String right) {
    for (int i = 0; i < Math.min(left.length(), right.length()); i++) {
      if (left.charAt(i) != right.charAt(i)) {
        return Integer.compare(left.codePointAt(i), right.codePointAt(i));
      }
    }
    return Integer.compare(left.length(), right.length());
  }
}
