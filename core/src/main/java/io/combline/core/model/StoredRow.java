package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/**
 * A staged line or a base row. Its values are unescaped staging text, with a value that Hive cannot
 * hold in its own column's place, and null for NULL.
 *
 * @param op {@code I}, {@code D} or {@code U}
 * @param seqno zero in the base
 * @param set for a partial row, which values it sets; else empty
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredRow(char op, long seqno, boolean[] set, @Nullable String[] values) {
  @SuppressWarnings("MutablePublicArray") // An empty array cannot be changed.
  public static final boolean[] WHOLE = {};
}
