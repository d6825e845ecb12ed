package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the columns that a generated column is computed from, and spells a virtual column's
 * expression as a formula. A formula has ids in place of names, so it outlasts a rename.
 */
public final class GeneratedColumns {
  /** Starts a column's id in a formula. */
  public static final String ID_MARK = "#";

  /** MySQL's catalog puts a backslash before each quote. Strings with other signs are left out. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\G *+(?:(?:_(?:utf8(?:mb[34])?|latin1|ascii) ?)?\\\\?'(?<string>[\\w ,.:/|-]*+)\\\\?'"
              + "|`(?<name>[^`]++)`|(?<word>[a-zA-Z_]\\w*+)(?<called>(?= *\\())?"
              + "|(?<other>\\d{1,18}+(?![\\w.])|[<>=!]++|[-+*%(),]))");

  private static final Pattern KEYWORD =
      Pattern.compile("NULL|IS|NOT|AND|OR|CASE|WHEN|THEN|ELSE|END|DIV|MOD|TRUE|FALSE");

  private static final Pattern FORMULA_TOKEN = Pattern.compile("'[^']*'|\\S+");
  private static final Pattern ID = Pattern.compile(ID_MARK + "(\\d+)");

  /**
   * A generated column's expression.
   *
   * @param computedOnRead whether the column is virtual, and the text has its usual meaning
   */
  public record Expression(String text, boolean computedOnRead) {}

  private GeneratedColumns() {}

  /**
   * Returns the columns, in which the generated ones say what they may use. That may be too much.
   *
   * @param expressions each generated column's expression, by the column's id
   * @param before the columns before an ALTER, whose names an expression in it may still use
   */
  public static List<Column> traced(
      List<Column> columns, Map<Integer, Expression> expressions, List<Column> before) {
    List<Column> named = Stream.concat(columns.stream(), before.stream()).toList();
    return columns.stream()
        .map(
            column ->
                Optional.ofNullable(expressions.get(column.id()))
                    .map(
                        expression ->
                            ColumnTraits.computedFrom(
                                column,
                                usedBy(expression.text(), named),
                                formula(expression, named)))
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

  private static Optional<String> formula(Expression expression, List<Column> columns) {
    List<String> tokens = new ArrayList<>();
    Matcher token = TOKEN.matcher(expression.text());
    int end = 0;
    while (token.find()) {
      tokens.add(spelled(token, columns));
      end = token.end();
    }
    boolean whole = end == expression.text().length() && !tokens.contains("");
    return Optional.of(String.join(" ", tokens))
        .filter(unused -> whole && expression.computedOnRead());
  }

  /** The result is empty for a name that does not mean exactly one column. */
  private static String spelled(Matcher token, List<Column> columns) {
    if (token.group("string") != null) {
      return "'" + token.group("string") + "'";
    }
    if (token.group("other") != null) {
      return token.group("other");
    }
    String word = Objects.requireNonNullElse(token.group("word"), "").toUpperCase(Locale.ROOT);
    if (token.group("called") != null || KEYWORD.matcher(word).matches()) {
      return word;
    }
    String name = Objects.requireNonNullElse(token.group("name"), word);
    List<Integer> ids =
        columns.stream()
            .filter(column -> column.name().equalsIgnoreCase(name))
            .map(Column::id)
            .distinct()
            .toList();
    return ids.size() == 1 ? ID_MARK + ids.get(0) : "";
  }

  /** Splits a formula into ids, strings in quotes, numbers, signs and words in upper case. */
  public static List<String> tokens(String formula) {
    return FORMULA_TOKEN.matcher(formula).results().map(MatchResult::group).toList();
  }

  /** Returns a formula with the ids that the same columns have in another schema. */
  public static String renumbered(String formula, IntUnaryOperator ids) {
    return ID.matcher(formula)
        .replaceAll(id -> ID_MARK + ids.applyAsInt(Integer.parseInt(id.group(1))));
  }
}
