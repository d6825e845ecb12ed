package io.combline.changes;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values that identify a row: those of the key's columns in the key's order, or all values in a
 * table without a key. Text compares exactly, whatever the source's collation.
 */
public final class RowKey {
  /** With the usual 31, keys of two small numbers would often collide. */
  private static final int HASH_FACTOR = 0x9E3779B1;

  /** These places make a key of all of a row's values. */
  static final int[] ALL = {};

  private final @Nullable Object[] values;

  private RowKey(@Nullable Object[] values) {
    this.values = values;
  }

  /**
   * @param values of the classes that {@link io.combline.core.model.TypedValues} lists
   */
  public static RowKey of(@Nullable Object... values) {
    return new RowKey(values.clone());
  }

  /**
   * @param places the positions of the key's columns in the row; none if there is no key
   */
  static RowKey ofRow(@Nullable Object[] row, int[] places) {
    if (places.length == 0) {
      return new RowKey(row);
    }
    @Nullable Object[] values = new Object[places.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = row[places[i]];
    }
    return new RowKey(values);
  }

  /** Nobody may change the result. */
  @Nullable Object[] array() {
    return values;
  }

  public List<@Nullable Object> values() {
    return Collections.unmodifiableList(Arrays.asList(values));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowKey key && Arrays.equals(values, key.values);
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (Object value : values) {
      hash = hash * HASH_FACTOR + Objects.hashCode(value);
    }
    return hash;
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
