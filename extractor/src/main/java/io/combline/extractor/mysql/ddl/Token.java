package io.combline.extractor.mysql.ddl;

import java.util.Arrays;
import java.util.Locale;

/**
 * One word, name, literal or sign of a statement.
 *
 * @param text has no quotes or escapes
 */
record Token(Kind kind, String text) {
  static final Token END = new Token(Kind.SIGN, "");

  enum Kind {
    /** A keyword, or a name without quotes. */
    WORD,
    QUOTED_NAME,
    STRING,
    /** A number, which may be in hexadecimal or binary digits. */
    NUMBER,
    /** A default that reads the clock. Its text is the function, a space, and any argument. */
    CLOCK,
    SIGN
  }

  /** Returns whether this token is one of these keywords or signs. */
  boolean is(String... words) {
    return (kind == Kind.WORD || kind == Kind.SIGN)
        && Arrays.stream(words).anyMatch(text::equalsIgnoreCase);
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Returns a word in upper case, and "" for any other token. */
  String keyword() {
    return kind == Kind.WORD ? text.toUpperCase(Locale.ROOT) : "";
  }
}
