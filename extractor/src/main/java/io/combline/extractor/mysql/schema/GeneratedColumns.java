package io.combline.extractor.mysql.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.model.Column;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the columns that a virtual column is computed from, and spells its expression as a formula.
 * A formula is SQL in which each column is named after its id, so it outlasts a rename.
 */
public final class GeneratedColumns {
  private static final Pattern TOKEN =
      Pattern.compile("(?s)'(?:[^'\\\\]|\\\\.)*+'|`(?:[^`]|``)*+`|[\\w$]++|[<>=!]++|\\S");
  private static final Pattern ID = Pattern.compile("`#(\\d+)`");

  /** These mean the same under every SQL mode, and need no character set. */
  private static final Pattern PLAIN =
      Pattern.compile(
          "(?i)NULL|IS|AND|OR|CASE|WHEN|THEN|ELSE|END|DIV|MOD|TRUE|FALSE|IF|IFNULL|ISNULL|NULLIF|COALESCE"
              + "|\\d+|[-+*/%(),]|[<>=]+|!=");

  private static final Pattern IS_NOT = Pattern.compile("(?i)\\bIS NOT\\b");

  /** The catalogs print one of these for a character that they cannot spell. */
  private static final Set<String> GARBLED = Set.of("????", "\uFFFD");

  /**
   * A generated column's expression.
   *
   * @param printed whether the catalog has printed it. Otherwise it is as a statement spelled it,
   *     whose strings and operators may depend on that session's settings
   */
  public record Expression(String text, boolean virtual, boolean printed) {
    /** MySQL's catalog escapes the text once more, and takes each of its bytes for a character. */
    static Expression ofCatalog(String text, boolean virtual, boolean mariaDb) {
      String unescaped = mariaDb ? text : text.replaceAll("\\\\([\\\\'])", "$1");
      boolean bytes = !mariaDb && ISO_8859_1.newEncoder().canEncode(unescaped);
      return new Expression(
          bytes ? new String(unescaped.getBytes(ISO_8859_1), UTF_8) : unescaped, virtual, true);
    }
  }

  private GeneratedColumns() {}

  /**
   * Returns the columns, in which the generated ones say which others they may change with. That
   * may be too many. A cascade never computes a stored column again.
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
                    .map(expression -> traced(column, expression, named))
                    .orElse(column))
        .toList();
  }

  private static Column traced(Column column, Expression expression, List<Column> named) {
    if (!expression.virtual()) {
      return ColumnTraits.computedFrom(column, List.of(), Optional.empty());
    }
    Optional<String> formula = formula(expression, named);
    Stream<Integer> inputs =
        formula
            .map(GeneratedColumns::ids)
            .orElseGet(
                () ->
                    named.stream()
                        .filter(one -> mayName(expression.text(), one.name()))
                        .map(Column::id));
    return ColumnTraits.computedFrom(column, inputs.distinct().sorted().toList(), formula);
  }

  /** A name with unusual characters may be escaped or garbled, so it is always included. */
  private static boolean mayName(String expression, String name) {
    return !name.matches("\\w+")
        || Pattern.compile("(?i)(?<!\\w)" + name + "(?!\\w)").matcher(expression).find();
  }

  /** No column has the id 0, which stands for a name that does not mean exactly one. */
  private static Optional<String> formula(Expression expression, List<Column> columns) {
    String formula =
        TOKEN
            .matcher(expression.text())
            .replaceAll(
                token -> Matcher.quoteReplacement(spelled(token.group(), expression, columns)));
    boolean certain =
        expression.printed() ? GARBLED.stream().noneMatch(formula::contains) : isPlain(formula);
    return Optional.of(formula).filter(unused -> certain && ids(formula).noneMatch(id -> id == 0));
  }

  private static String spelled(String token, Expression expression, List<Column> columns) {
    boolean quoted = token.startsWith("`");
    String name = quoted ? token.substring(1, token.length() - 1).replace("``", "`") : token;
    List<Integer> ids =
        columns.stream()
            .filter(column -> column.name().equalsIgnoreCase(name))
            .map(Column::id)
            .distinct()
            .toList();
    if (quoted) {
      return nameOf(ids.size() == 1 ? ids.get(0) : 0);
    }
    // The catalog quotes every name. In a statement, a word may be a keyword or a function as well.
    boolean mayBeOther =
        PLAIN.matcher(token).matches()
            || token.equalsIgnoreCase("NOT")
            || expression
                .text()
                .toLowerCase(Locale.ROOT)
                .contains(" " + token.toLowerCase(Locale.ROOT) + " (");
    return expression.printed() || ids.isEmpty()
        ? token
        : nameOf(ids.size() == 1 && !mayBeOther ? ids.get(0) : 0);
  }

  /** Returns the quoted name that a column has in formulas. */
  public static String nameOf(int id) {
    return "`#" + id + "`";
  }

  private static Stream<String> tokens(String formula) {
    return TOKEN.matcher(formula).results().map(MatchResult::group);
  }

  private static Stream<Integer> ids(String formula) {
    return tokens(formula)
        .map(ID::matcher)
        .filter(Matcher::matches)
        .map(id -> Integer.valueOf(id.group(1)));
  }

  /** Whether a formula has only columns, whole numbers, arithmetic, comparisons and choices. */
  public static boolean isPlain(String formula) {
    return tokens(IS_NOT.matcher(formula).replaceAll("IS"))
        .allMatch(token -> PLAIN.matcher(token).matches() || ID.matcher(token).matches());
  }

  /** Returns a formula with the ids that the same columns have in another schema. */
  public static String renumbered(String formula, IntUnaryOperator ids) {
    return TOKEN
        .matcher(formula)
        .replaceAll(
            token ->
                Matcher.quoteReplacement(
                    ids(token.group())
                        .map(id -> nameOf(ids.applyAsInt(id)))
                        .findAny()
                        .orElse(token.group())));
  }
}
