package io.combline.extractor.mysql.schema;

import java.util.Locale;
import java.util.Set;

/** Facts about the servers' character sets, by name. */
public final class CharacterSets {
  public static final String BINARY = "binary";

  private CharacterSets() {}

  /** Returns the character set of a collation, or the usual spelling of a character set. */
  public static String of(String name) {
    String charset = name.toLowerCase(Locale.ROOT).split("_", 2)[0];
    return charset.equals("utf8") ? "utf8mb3" : charset;
  }

  /** Returns the usual spelling of a collation. */
  public static String collation(String name) {
    return name.toLowerCase(Locale.ROOT).replaceFirst("^utf8_", "utf8mb3_");
  }

  public static boolean isUtf8(String charset) {
    return charset.startsWith("utf8");
  }

  /** Returns the most bytes in one character. */
  public static int width(String charset) {
    return switch (charset) {
      case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030", TableTraits.INHERITED_CHARSET -> 4;
      case "utf8mb3", "ujis", "eucjpms" -> 3;
      case "ucs2", "big5", "cp932", "euckr", "gb2312", "gbk", "sjis" -> 2;
      default -> 1;
    };
  }

  /** Returns whether a text is sure to have the same bytes in both character sets. */
  public static boolean spellAlike(String text, String one, String other) {
    return one.equals(other)
        || (isUtf8(one) && other.equals("utf8mb4"))
        || (Constants.isAscii(text) && hasAscii(one) && hasAscii(other));
  }

  private static boolean hasAscii(String charset) {
    return !Set.of("ucs2", "utf16", "utf16le", "utf32", "swe7", TableTraits.INHERITED_CHARSET)
        .contains(charset);
  }

  /**
   * Returns whether two of its characters map to one in Unicode, so that distinct keys could look
   * the same in the copy.
   */
  public static boolean hasDuplicates(String charset) {
    return Set.of("armscii8", "big5", "cp932", "eucjpms", "sjis", "ujis").contains(charset);
  }
}
