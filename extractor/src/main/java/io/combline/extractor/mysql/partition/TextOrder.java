package io.combline.extractor.mysql.partition;

import io.combline.core.model.RowFilter.UndecidedException;
import java.util.regex.Pattern;

/**
 * Compares texts as a collation does, as far as that is certain without the collation's tables.
 * That covers texts that are the same, and those that first differ in an ASCII letter or digit.
 */
enum TextOrder {
  BY_CODE,
  IGNORING_CASE,
  /** A language's collation may sort even ASCII letters in its own way, as Czech does "ch". */
  UNKNOWN;

  private static final String CHARSETS = "(ascii|latin1|utf8|utf8mb3|utf8mb4)_";
  private static final Pattern BINARY = Pattern.compile(CHARSETS + "(0900_|nopad_)?bin");
  private static final Pattern CASELESS =
      Pattern.compile(
          CHARSETS
              + "(general|unicode|unicode_520|0900|uca1400)(_nopad)?(_a[is])?_ci"
              + "|latin1_swedish(_nopad)?_ci");

  static TextOrder of(String collation) {
    if (BINARY.matcher(collation).matches()) {
      return BY_CODE;
    }
    return CASELESS.matcher(collation).matches() ? IGNORING_CASE : UNKNOWN;
  }

  int compare(String one, String other) {
    if (one.equals(other)) {
      return 0;
    }
    if (this == UNKNOWN) {
      throw new UndecidedException();
    }
    for (int at = 0; at < Math.max(one.length(), other.length()); at++) {
      int mine = weight(one, at);
      int theirs = weight(other, at);
      if (mine != theirs) {
        if (!isOrdered(mine) || !isOrdered(theirs)) {
          throw new UndecidedException();
        }
        return mine - theirs;
      }
    }
    return 0;
  }

  /** Returns whether two texts are equal, which is certain more often than their order is. */
  boolean equal(String one, String other) {
    if (this != UNKNOWN && isPlain(one) && isPlain(other)) {
      return this == BY_CODE ? one.equals(other) : one.equalsIgnoreCase(other);
    }
    return compare(one, other) == 0;
  }

  /** Some collations ignore control characters, and some ignore spaces at the end. */
  private static boolean isPlain(String text) {
    return text.chars().allMatch(TextOrder::isPrintable) && !text.endsWith(" ");
  }

  private static boolean isPrintable(int character) {
    return character >= ' ' && character <= '~';
  }

  /** Returns zero past the end of the text. */
  private int weight(String text, int at) {
    if (at >= text.length()) {
      return 0;
    }
    char character = text.charAt(at);
    if (!isPrintable(character)) {
      throw new UndecidedException();
    }
    return this == IGNORING_CASE ? Character.toUpperCase(character) : character;
  }

  /** Collations disagree on the place of punctuation, and on whether a text is padded. */
  private boolean isOrdered(int weight) {
    return weight == 0 || (this == BY_CODE ? weight != ' ' : Character.isLetterOrDigit(weight));
  }
}
