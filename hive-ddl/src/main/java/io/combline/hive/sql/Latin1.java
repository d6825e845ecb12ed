package io.combline.hive.sql;

import io.combline.core.model.NameRule;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Spells names and comments in the characters that every metastore holds. Those are the printable
 * ones of MySQL's latin1, in which Hive's own schema declares its text.
 */
public final class Latin1 {
  /** MySQL's latin1 is this code page, which also has letters such as š and œ. */
  private static final Charset CODE_PAGE = Charset.forName("windows-1252");

  private static final int REPLACEMENT = 0xfffd;

  private static final Set<Integer> CHARACTERS =
      IntStream.range(0, 256)
          .map(code -> new String(new byte[] {(byte) code}, CODE_PAGE).charAt(0))
          .filter(one -> one == '\t' || (one != REPLACEMENT && !Character.isISOControl(one)))
          .boxed()
          .collect(Collectors.toUnmodifiableSet());

  private Latin1() {}

  public static boolean has(int character) {
    return CHARACTERS.contains(character);
  }

  /**
   * Returns a column's name for a latin1 metastore. One with other letters is spelt as a table's
   * name would be. It always gets a hash, so that it need not avoid the table's other columns.
   */
  public static String columnName(String name) {
    if (name.codePoints().allMatch(Latin1::has)) {
      return name;
    }
    if (name.endsWith(NameRule.RAW_SUFFIX)) {
      return columnName(name.substring(0, name.length() - NameRule.RAW_SUFFIX.length()))
          + NameRule.RAW_SUFFIX;
    }
    return NameRule.tableName(name, Set.of(NameRule.tableName(name, Set.of())));
  }

  /** Writes each character that latin1 lacks as Java's Unicode escape. */
  public static String comment(String text) {
    return comment(text, character -> false);
  }

  /** Does as {@link #comment(String)}, but keeps the further characters that pass the test. */
  public static String comment(String text, IntPredicate alsoKept) {
    StringBuilder comment = new StringBuilder();
    for (int character : text.codePoints().toArray()) {
      if (has(character) || alsoKept.test(character)) {
        comment.appendCodePoint(character);
      } else {
        for (char unit : Character.toChars(character)) {
          comment.append("\\u").append(HexFormat.of().toHexDigits(unit));
        }
      }
    }
    return comment.toString();
  }
}
