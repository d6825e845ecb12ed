package io.combline.iceberg.table;

import io.combline.changes.RowKey;
import io.combline.core.model.RawValue;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Tells from a data file's bounds whether it may have one of some keys. */
final class SoughtKeys {
  private final Types.NestedField field;

  /** The keys' first values in order, or null if one of them has no place in that order. */
  private final @Nullable NavigableSet<Object> sorted;

  /**
   * @param field holds the first column of the key
   */
  SoughtKeys(Types.NestedField field, Collection<RowKey> keys) {
    this.field = field;
    this.sorted = sort(field.type().asPrimitiveType(), keys);
  }

  private static @Nullable NavigableSet<Object> sort(
      Type.PrimitiveType type, Collection<RowKey> keys) {
    NavigableSet<Object> values = new TreeSet<>(Comparators.<Object>forType(type));
    for (RowKey key : keys) {
      Object value = key.values().get(0);
      // Bounds leave out NULL and NaN, and writers differ on the sign of zero.
      if (value == null
          || value instanceof RawValue
          || value instanceof Float
          || value instanceof Double) {
        return null;
      }
      values.add(IcebergTypes.toInternal(value));
    }
    return values;
  }

  /** Returns a filter for the row groups that may have a key, or nothing if the file has none. */
  Optional<Expression> filterFor(DataFile file) {
    Object lowest = bound(file.lowerBounds());
    Object highest = bound(file.upperBounds());
    if (sorted == null || lowest == null || highest == null) {
      return Optional.of(Expressions.alwaysTrue());
    }
    NavigableSet<Object> inside = sorted.subSet(lowest, true, highest, true);
    if (inside.isEmpty()) {
      return Optional.empty();
    }
    String name = field.name();
    return Optional.of(
        lowest instanceof Integer || lowest instanceof Long
            ? Expressions.and(
                Expressions.greaterThanOrEqual(name, inside.first()),
                Expressions.lessThanOrEqual(name, inside.last()))
            : Expressions.alwaysTrue());
  }

  private @Nullable Object bound(@Nullable Map<Integer, ByteBuffer> bounds) {
    return bounds == null
        ? null
        : Conversions.fromByteBuffer(field.type(), bounds.get(field.fieldId()));
  }
}
