package io.combline.changes;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How one row differs between two points of a history.
 *
 * @param seqno the last transaction that wrote the row. A copy or a TRUNCATE writes every row
 * @param values the whole row at the later point, or for a delete at the earlier one
 */
@SuppressWarnings("ArrayRecordComponent")
public record RowChange(Kind kind, long seqno, @Nullable Object[] values) {
  /** Says at which of the two points the row exists. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
