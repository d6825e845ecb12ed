package io.combline.extractor.mysql.partition;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.RawValue;
import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.core.model.TypedValues;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Compares and spells the values in bounds and rows. Each is null, a BigDecimal, a {@link
 * CalendarTime}, a String, a {@link BinaryValue} or MAXVALUE.
 */
public final class PartitionValues {
  /** The bound that is above every value. */
  public enum Limit {
    MAXVALUE
  }

  private PartitionValues() {}

  /** Converts a value of a class that {@link TypedValues} lists. */
  static @Nullable Object of(@Nullable Object stored) {
    if (stored instanceof Integer || stored instanceof Long) {
      return BigDecimal.valueOf(((Number) stored).longValue());
    }
    if (stored instanceof LocalDate date) {
      return CalendarTime.of(date.atStartOfDay());
    }
    if (stored instanceof LocalDateTime time) {
      return CalendarTime.of(time);
    }
    return stored instanceof RawValue raw
        ? CalendarTime.parse(raw.text()).orElseThrow(UndecidedException::new)
        : stored;
  }

  /** Compares a row's value with a bound's. NULL comes before every other value. */
  static int compare(@Nullable Object value, @Nullable Object bound, TextOrder order) {
    if (value == null || bound == null) {
      return Boolean.compare(value != null, bound != null);
    }
    if (bound == Limit.MAXVALUE) {
      return -1;
    }
    if (value instanceof BigDecimal one && bound instanceof BigDecimal other) {
      return one.compareTo(other);
    }
    if (value instanceof CalendarTime one && bound instanceof CalendarTime other) {
      return CalendarTime.ORDER.compare(one, other);
    }
    if (value instanceof BinaryValue one && bound instanceof BinaryValue other) {
      return Arrays.compareUnsigned(one.array(), other.array());
    }
    if (value instanceof String one && bound instanceof String other) {
      return order.compare(one, other);
    }
    throw new UndecidedException();
  }

  static String sql(@Nullable Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    if (value instanceof BinaryValue bytes) {
      return "X'" + bytes + "'";
    }
    if (value instanceof String || value instanceof CalendarTime) {
      return "'" + value.toString().replace("'", "''") + "'";
    }
    return value == null ? "NULL" : value.toString();
  }
}
