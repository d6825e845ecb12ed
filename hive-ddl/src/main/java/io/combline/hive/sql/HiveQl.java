package io.combline.hive.sql;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.PublishedName;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes text into HiveQL so that it stays text. Templates know this class as {@code $hiveql}. */
public final class HiveQl {
  /** Hive's own metastore takes one character more, but Glue does not. */
  private static final int MAX_COLUMN_COMMENT = 255;

  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z][a-z0-9_]*");

  private static final Pattern NUL_BEFORE_DIGIT = Pattern.compile("(?<=\\x00)(?=[0-9])");

  /** The words that Hive 4's parser refuses as bare names, and those that Hive 3's manual adds. */
  private static final Set<String> RESERVED =
      Set.of(
          """
          all alter and any application array as authorization between bigint binary boolean both \
          by cache case cast char column commit conf constraint convert create cross cube current \
          current_date current_timestamp cursor database date dayofweek ddl dec decimal delete \
          describe distinct double drop else end except exchange exists extended external extract \
          false fetch float floor following for force foreign from full function grant group \
          grouping having if import in inner insert int integer intersect interval into is join \
          lateral leading left less like local macro map merge minus more none not null numeric of \
          older on only or order out outer over partialscan partition percent pkfk_join preceding \
          precision prepare preserve primary procedure qualify range reads real reduce references \
          regexp revoke right rlike rollback rollup row rows select set smallint some start sync \
          table tablesample than then time timestamp timestamplocaltz to trailing transform \
          trigger true truncate unbounded union unique uniquejoin update user using utc_timestamp \
          values varchar views when where window with\
          """
              .split(" "));

  private HiveQl() {}

  /**
   * Returns a string literal of printable ASCII. It has no quote, semicolon, dollar sign or double
   * hyphen inside, since Beeline and Hive's variable substitution act on those before the parser
   * does.
   */
  public static String literal(String text) {
    StringBuilder literal = new StringBuilder("'");
    char previous = ' ';
    for (int index = 0; index < text.length(); index++) {
      char next = text.charAt(index);
      boolean special = "'\"`\\;$".indexOf(next) >= 0 || (next == '-' && previous == '-');
      if (special || next < ' ' || next > '~') {
        literal.append("\\u").append(HexFormat.of().toHexDigits(next));
      } else {
        literal.append(next);
      }
      previous = next;
    }
    return literal.append('\'').toString();
  }

  /**
   * Returns an expression for a string in a query. A literal is not always enough: Hive's optimizer
   * prints each constant and parses it again, and then takes a NUL and the digits after it for an
   * octal escape.
   */
  public static String string(String text) {
    String[] pieces = NUL_BEFORE_DIGIT.split(text);
    return pieces.length == 1
        ? literal(text)
        : Stream.of(pieces).map(HiveQl::unfolded).collect(joining(", ", "concat(", ")"));
  }

  /** Returns an expression for a string that the optimizer cannot fold into a constant. */
  public static String unfolded(String text) {
    return "if(rand() < 2, " + literal(text) + ", '')";
  }

  /** Returns a literal that is shortened to what every metastore takes as a column's comment. */
  public static String columnComment(String text) {
    int end = Math.min(text.length(), MAX_COLUMN_COMMENT);
    boolean splitsPair = end < text.length() && Character.isLowSurrogate(text.charAt(end));
    return literal(text.substring(0, splitsPair ? end - 1 : end));
  }

  public static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String quotedIfNeeded(String name) {
    return PLAIN_NAME.matcher(name).matches() && !RESERVED.contains(name) ? name : quoted(name);
  }

  /** Returns the name as it is written after FROM. */
  public static String qualified(PublishedName name) {
    return qualified(name.database(), name.table());
  }

  public static String qualified(String database, String table) {
    return quotedIfNeeded(database) + "." + quotedIfNeeded(table);
  }

  /**
   * Joins lines of HiveQL into one, so that a template can lay an expression out over several.
   * Literals are not affected, since {@link #literal} escapes line breaks.
   */
  public static String oneLine(String text) {
    StringBuilder joined = new StringBuilder();
    for (String line : text.lines().map(String::strip).filter(one -> !one.isEmpty()).toList()) {
      boolean tight =
          joined.isEmpty() || joined.charAt(joined.length() - 1) == '(' || line.startsWith(")");
      joined.append(tight ? "" : " ").append(line);
    }
    return joined.toString();
  }
}
