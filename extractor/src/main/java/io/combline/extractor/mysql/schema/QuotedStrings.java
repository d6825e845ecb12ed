package io.combline.extractor.mysql.schema;

import java.util.ArrayList;
import java.util.List;

/** Reads and writes quoted SQL strings, as the catalog prints them. */
public final class QuotedStrings {
  private QuotedStrings() {}

  public static String of(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  /** Returns the contents of every string in single quotes in a text. */
  static List<String> all(String text) {
    List<String> strings = new ArrayList<>();
    int at = text.indexOf('\'');
    while (at >= 0) {
      StringBuilder content = new StringBuilder();
      at = text.indexOf('\'', read(text, at, true, content));
      strings.add(content.toString());
    }
    return strings;
  }

  /**
   * Reads the string or name whose opening quote, of any kind, is at {@code start}.
   *
   * @return the index after its closing quote
   */
  public static int read(String text, int start, boolean backslashEscapes, StringBuilder content) {
    char quote = text.charAt(start);
    int at = start + 1;
    while (at < text.length()) {
      char next = text.charAt(at++);
      if (next == '\\' && backslashEscapes && at < text.length()) {
        content.append(unescape(text.charAt(at++)));
      } else if (next != quote) {
        content.append(next);
      } else if (at < text.length() && text.charAt(at) == quote) {
        content.append(text.charAt(at++));
      } else {
        break;
      }
    }
    return at;
  }

  private static String unescape(char escaped) {
    return switch (escaped) {
      case '0' -> "\0";
      case 'b' -> "\b";
      case 'n' -> "\n";
      case 'r' -> "\r";
      case 't' -> "\t";
      case 'Z' -> "\032";
      case '%', '_' -> "\\" + escaped;
      default -> String.valueOf(escaped);
    };
  }
}
