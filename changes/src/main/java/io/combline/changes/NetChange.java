package io.combline.changes;

import io.combline.core.model.TypedRow;
import org.jspecify.annotations.Nullable;

/**
 * The combined effect of one key's lines.
 *
 * @param row with a key, the last insert or delete with any later updates applied to it, or one
 *     update that stands for all if there is nothing else. Without a key, only its values and its
 *     seqno, which is the last line's, mean anything
 * @param oldRows with a key, 1 if the first line expects the table to have the row, and otherwise
 *     0. Without a key, the number of equal rows to remove, which is negative if rows are added
 */
public record NetChange(RowKey key, TypedRow row, long oldRows) {
  /** Returns what a partial row makes of the values that its key had. */
  public @Nullable Object[] appliedTo(@Nullable Object[] old) {
    return ChangeMap.apply(row, TypedRow.ofBase(old)).values();
  }
}
