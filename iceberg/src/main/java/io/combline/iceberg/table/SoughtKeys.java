package io.combline.iceberg.table;

import io.combline.changes.RowKey;
import io.combline.core.model.RawValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Tells from a data file's bounds which of some keys it may have. */
final class SoughtKeys {
  private final Types.NestedField field;
  private final List<RowKey> keys;

  /** The keys' first values, or null if one of them has no place in the order of the bounds. */
  private final Object @Nullable [] firstValues;

  private final Comparator<Object> order;

  /**
   * @param field holds the first column of the key
   */
  SoughtKeys(Types.NestedField field, Collection<RowKey> sought) {
    this.field = field;
    this.keys = new ArrayList<>(sought);
    this.order = Comparators.forType(field.type().asPrimitiveType());
    if (keys.stream().allMatch(SoughtKeys::isOrdered)) {
      keys.sort(Comparator.comparing(SoughtKeys::firstValue, order));
      firstValues = keys.stream().map(SoughtKeys::firstValue).toArray();
    } else {
      firstValues = null;
    }
  }

  /** Bounds leave out NULL and NaN, and writers differ on the sign of zero. */
  private static boolean isOrdered(RowKey key) {
    Object value = key.values().get(0);
    return !(value == null
        || value instanceof RawValue
        || value instanceof Float
        || value instanceof Double);
  }

  private static Object firstValue(RowKey key) {
    return IcebergTypes.toInternal(Objects.requireNonNull(key.values().get(0)));
  }

  /** Returns the keys that a file may have. */
  List<RowKey> within(DataFile file) {
    Object lowest = bound(file.lowerBounds());
    Object highest = bound(file.upperBounds());
    if (firstValues == null || lowest == null || highest == null) {
      return keys;
    }
    return keys.subList(count(firstValues, lowest, false), count(firstValues, highest, true));
  }

  /** Counts the values below a bound, and if asked also those that equal it. */
  private int count(Object[] values, Object bound, boolean withEqual) {
    // A search that never finds the bound ends before or after all the values that equal it.
    int ifEqual = withEqual ? -1 : 1;
    return -1
        - Arrays.binarySearch(
            values,
            bound,
            (value, unused) -> {
              int comparison = order.compare(value, bound);
              return comparison == 0 ? ifEqual : comparison;
            });
  }

  /** Returns a filter for the row groups that may have one of the keys that are within a file. */
  Expression filterFor(List<RowKey> within) {
    Object first = firstValues == null ? null : firstValue(within.get(0));
    return first instanceof Integer || first instanceof Long
        ? Expressions.and(
            Expressions.greaterThanOrEqual(field.name(), first),
            Expressions.lessThanOrEqual(field.name(), firstValue(within.get(within.size() - 1))))
        : Expressions.alwaysTrue();
  }

  private @Nullable Object bound(@Nullable Map<Integer, ByteBuffer> bounds) {
    return bounds == null
        ? null
        : Conversions.fromByteBuffer(field.type(), bounds.get(field.fieldId()));
  }
}
