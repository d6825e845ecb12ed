package io.combline.changes;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.hdfs.staging.StoredRowLimit;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures rows, so that they do not fill the heap. */
public final class RowSizes {
  /** An entry of a map takes about this much of the heap beside its row's values. */
  private static final int ENTRY_BYTES = 200;

  /** A value takes about this much of the heap beside its characters or bytes. */
  private static final int VALUE_BYTES = 48;

  /** No number, date or time has a longer text. */
  private static final int LONGEST_SCALAR_TEXT = 64;

  private RowSizes() {}

  /**
   * Throws if a row is too large for a target to pass on. A row's size is the sum of its values:
   * the bytes of a binary one, and the characters of the text of any other.
   */
  public static void requireFit(@Nullable Object[] values) {
    long size = 0;
    for (Object value : values) {
      size += length(value);
    }
    // Spelling the numbers takes time, so it is only done where they could decide.
    if (size + (long) values.length * LONGEST_SCALAR_TEXT <= StoredRowLimit.BYTES) {
      return;
    }
    for (Object value : values) {
      if (value != null && !(value instanceof String || value instanceof BinaryValue)) {
        size += TypedValues.text(value).length();
      }
    }
    if (size > StoredRowLimit.BYTES) {
      throw StoredRowLimit.exceeded();
    }
  }

  /** Estimates how much of the heap a row takes while it is in a {@link ChangeMap}. */
  static long heapBytes(TypedRow row) {
    return heapBytes(Arrays.asList(row.values()));
  }

  /** Estimates how much of the heap some values take as an entry of a map. */
  public static long heapBytes(List<@Nullable Object> values) {
    long bytes = ENTRY_BYTES;
    for (Object value : values) {
      bytes += value == null ? 0 : VALUE_BYTES + length(value);
    }
    return bytes;
  }

  /** Returns the length of text or bytes, and zero for any other value. */
  private static int length(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length();
    }
    return value instanceof BinaryValue bytes ? bytes.length() : 0;
  }
}
