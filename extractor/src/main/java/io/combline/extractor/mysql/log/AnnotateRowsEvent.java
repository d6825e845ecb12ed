package io.combline.extractor.mysql.log;

import io.combline.core.model.TableName;
import io.combline.extractor.mysql.event.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The start of the statement that MariaDB notes before its rows. In a MINIMAL or NOBLOB image, that
 * server logs a REPLACE as an update that leaves out the columns which it reset to their defaults,
 * so only the statement tells the two apart.
 *
 * <p>One note covers the rows of a statement and of its triggers and functions, and has the text of
 * whichever wrote first. So it speaks only for rows of the first one's table and columns.
 */
final class AnnotateRowsEvent {
  /** What the statement does to a table's existing rows. */
  enum Effect {
    UPDATES,
    REPLACES,
    /** There is no note, or it may be of another statement than these rows. */
    UNKNOWN
  }

  private static final int KEPT_BYTES = 2048;

  /** The verb, and the words among which it names its tables. */
  private static final Pattern HEAD =
      Pattern.compile(
          "(?is)(?:\\s|/\\*.*?\\*/|(?:#|-- )[^\\n]*\\n)*+(UPDATE|INSERT|REPLACE)\\b(.*?)(?:\\b(?:SET|SELECT|VALUES?)\\b|\\(|$)");

  private final byte[] start = new byte[KEPT_BYTES];
  private int length;
  private @Nullable TableName firstTable;
  private @Nullable BitSet firstAbsent;

  void read(Bytes body) {
    clear();
    length = Math.min(KEPT_BYTES, body.end() - body.at());
    System.arraycopy(body.array(), body.at(), start, 0, length);
  }

  void clear() {
    length = 0;
    firstTable = null;
    firstAbsent = null;
  }

  /** Is told of each event of rows. */
  void rowsOf(TableName table) {
    if (firstTable == null) {
      firstTable = table;
    }
  }

  /** Is told of each after image's columns, if its table is read. */
  void columnsOf(TableName table, RowImage after) {
    if (firstAbsent == null && table.equals(firstTable)) {
      firstAbsent = after.absent();
    }
  }

  Effect effectOn(TableName table, RowImage after) {
    if (!table.equals(firstTable) || !after.absent().equals(firstAbsent)) {
      return Effect.UNKNOWN;
    }
    Matcher head = HEAD.matcher(new String(start, 0, length, StandardCharsets.UTF_8));
    if (!head.lookingAt() || !names(head.group(2), table.table())) {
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
