package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/**
 * A staged line with its values as text, for code that copies lines or compares their keys. {@link
 * TypedRow} has them as Java values.
 *
 * @param op {@code I} for an insert, {@code D} for a delete, or {@code U} for a partial row
 * @param seqno the transaction that wrote the line
 * @param set which columns a partial row sets. It is empty for other lines
 * @param values the text of each column without escapes, or null for NULL. A value that Hive cannot
 *     hold is in its own column's place
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredRow(char op, long seqno, boolean[] set, @Nullable String[] values) {
  @SuppressWarnings("MutablePublicArray") // An empty array cannot be changed.
  public static final boolean[] WHOLE = {};
}
