package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The start of the statement that MariaDB notes before its rows. In a MINIMAL or NOBLOB image, that
 * server logs a REPLACE as an update that leaves out the columns which it reset to their defaults,
 * so only the statement tells the two apart.
 */
final class Annotation {
  /** What the statement does to a table's existing rows. */
  enum Effect {
    UPDATES,
    REPLACES,
    /** There is no note, or a trigger, function or view writes the table. */
    UNKNOWN
  }

  private static final int KEPT_BYTES = 2048;

  /** The verb, and the words among which it names its tables. */
  private static final Pattern HEAD =
      Pattern.compile(
          "(?is)(?:\\s|/\\*.*?\\*/|(?:#|-- )[^\\n]*\\n)*+(UPDATE|INSERT|REPLACE)\\b(.*?)(?:\\b(?:SET|SELECT|VALUES?)\\b|\\(|$)");

  private final byte[] start = new byte[KEPT_BYTES];
  private int length;

  void read(Bytes body) {
    length = Math.min(KEPT_BYTES, body.end() - body.at());
    System.arraycopy(body.array(), body.at(), start, 0, length);
  }

  void clear() {
    length = 0;
  }

  Effect effectOn(String table) {
    Matcher head = HEAD.matcher(new String(start, 0, length, StandardCharsets.UTF_8));
    if (!head.lookingAt() || !names(head.group(2), table)) {
      return Effect.UNKNOWN;
    }
    return head.group(1).equalsIgnoreCase("REPLACE") ? Effect.REPLACES : Effect.UPDATES;
  }

  /** As a word of its own, and not as a schema. */
  private static boolean names(String words, String table) {
    return Pattern.compile("(?iU)(?<![\\w$])" + Pattern.quote(table) + "(?![\\w$]|`?\\.)")
        .matcher(words)
        .find();
  }
}
