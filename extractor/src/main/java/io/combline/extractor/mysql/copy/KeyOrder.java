package io.combline.extractor.mysql.copy;

import static java.util.stream.Collectors.joining;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.KeyRange;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.server.SqlSession;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Writes the SQL that compares rows with a chunk's bounds, in forms that use the key's index. A
 * bound is a list of SQL literals joined by commas, and no literal has a comma in it.
 */
final class KeyOrder {
  private static final Pattern LITERAL =
      Pattern.compile("-?[\\d.]+|'[\\p{XDigit}:. -]+'|(_\\w+ )?X'\\p{XDigit}*'");
  private static final Set<SqlType.Family> UNORDERED =
      Set.of(
          SqlType.Family.FLOAT,
          SqlType.Family.DOUBLE,
          SqlType.Family.SET,
          SqlType.Family.JSON,
          SqlType.Family.OPAQUE);

  /**
   * The key's columns, up to the first one whose comparisons may disagree with the index's order.
   */
  private final List<Column> columns;

  KeyOrder(TableSchema table) {
    columns =
        table.keyColumns().stream()
            .takeWhile(column -> !UNORDERED.contains(SqlType.of(column).family()))
            .toList();
  }

  boolean canSplit() {
    return !columns.isEmpty();
  }

  String names() {
    return columns.stream().map(column -> SqlSession.quote(column.name())).collect(joining(", "));
  }

  /** Returns an SQL expression that gives a row's key as a bound. */
  String bound() {
    return columns.stream().map(KeyOrder::literal).collect(joining(", ", "CONCAT_WS(',', ", ")"));
  }

  private static String literal(Column column) {
    String template =
        switch (SqlType.of(column).family()) {
          case INTEGER, YEAR, BIT, DECIMAL, ENUM -> "%1$s + 0";
          case TEXT -> "CONCAT('_', CHARSET(%1$s), ' X''', HEX(%1$s), '''')";
          case BYTES -> "CONCAT('X''', HEX(%1$s), '''')";
          default -> "CONCAT('''', %1$s, '''')";
        };
    return template.formatted(SqlSession.quote(column.name()));
  }

  String within(KeyRange range) {
    String after = range.after();
    String through = range.through();
    return (after == null ? "TRUE" : compare(literals(after), 0, true))
        + " AND "
        + (through == null ? "TRUE" : compare(literals(through), 0, false));
  }

  private List<String> literals(String bound) {
    List<String> literals = List.of(bound.split(",", -1));
    if (literals.size() != columns.size()
        || !literals.stream().allMatch(LITERAL.asMatchPredicate())) {
      throw ComblineException.check("Cannot read from " + bound + ": the table's key has changed.");
    }
    return literals;
  }

  /**
   * Compares column by column, since the server would scan the whole index for a comparison of row
   * values such as {@code (a, b) > (1, 2)}.
   */
  private String compare(List<String> bound, int index, boolean above) {
    Column column = columns.get(index);
    String beyond = beyond(column, bound.get(index), above);
    String equal = SqlSession.quote(column.name()) + " = " + bound.get(index);
    if (index < columns.size() - 1) {
      return "(%s OR (%s AND %s))".formatted(beyond, equal, compare(bound, index + 1, above));
    }
    return above ? beyond : "(%s OR %s)".formatted(beyond, equal);
  }

  private static String beyond(Column column, String literal, boolean above) {
    String name = SqlSession.quote(column.name());
    SqlType type = SqlType.of(column);
    if (type.family() != SqlType.Family.ENUM) {
      return name + (above ? " > " : " < ") + literal;
    }
    // An index on an ENUM serves only equality tests, so the range becomes a list.
    int bound = Integer.parseInt(literal);
    String numbers =
        (above ? IntStream.rangeClosed(bound + 1, type.labels().size()) : IntStream.range(0, bound))
            .mapToObj(Integer::toString)
            .collect(joining(", "));
    return numbers.isEmpty() ? "FALSE" : name + " IN (" + numbers + ")";
  }
}
