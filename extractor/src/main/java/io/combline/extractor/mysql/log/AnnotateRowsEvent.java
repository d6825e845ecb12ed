package io.combline.extractor.mysql.log;

import io.combline.core.model.TableName;
import io.combline.extractor.mysql.event.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the start of the statement that MariaDB logs in an ANNOTATE_ROWS event before its rows.
 * With a MINIMAL or NOBLOB row image, MariaDB logs a REPLACE as an update, and leaves out the
 * columns that it reset to their defaults. Only the statement tells such a REPLACE from a real
 * update.
 *
 * <p>One annotation covers the rows of a statement and of its triggers and functions, and has the
 * text of whichever of them wrote first. So it is trusted only for rows that have the same table
 * and columns as the first rows.
 */
final class AnnotateRowsEvent {
  /** What the statement does to a table's existing rows. */
  enum Effect {
    UPDATES,
    REPLACES,
    /** There is no annotation, or it may belong to another statement than these rows do. */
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

  /** Notes the table of a row event. It is called for each one. */
  void rowsOf(TableName table) {
    if (firstTable == null) {
      firstTable = table;
    }
  }

  /** Notes which columns an after image has. It is called for each row event that is decoded. */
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

  /** Returns whether the text has the table's name as a whole word, and not as a schema's name. */
  private static boolean names(String words, String table) {
    return Pattern.compile("(?iU)(?<![\\w$])" + Pattern.quote(table) + "(?![\\w$]|`?\\.)")
        .matcher(words)
        .find();
  }
}
