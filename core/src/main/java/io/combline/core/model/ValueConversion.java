package io.combline.core.model;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Converts a value to any other type. A history needs that, since a new copy of its table may give
 * a column a narrower or an unrelated type.
 */
public final class ValueConversion {
  /** This much of a value that does not fit is kept, to tell it from other such values. */
  private static final int KEPT_CHARACTERS = 1000;

  private ValueConversion() {}

  /**
   * Returns the same value in another type. If that type has no such value, it returns a {@link
   * RawValue}, which equals none of the type's values.
   */
  public static @Nullable Object convert(@Nullable Object value, ColumnType from, ColumnType to) {
    if (value == null || from.equals(to)) {
      return value;
    }
    if ((from.kind() == ColumnType.Kind.FLOAT && to.kind() == ColumnType.Kind.DOUBLE)
        || (from.kind() == ColumnType.Kind.DATE && to.kind() == ColumnType.Kind.TIMESTAMP)) {
      return TypedValues.widen(value, from, to);
    }
    String text = TypedValues.text(value);
    Object converted = parseIfExact(to, text, value instanceof Number);
    return converted == null || converted instanceof RawValue
        ? new RawValue(text.substring(0, Math.min(text.length(), KEPT_CHARACTERS)))
        : converted;
  }

  private static @Nullable Object parseIfExact(ColumnType type, String text, boolean isNumber) {
    try {
      Object parsed = TypedValues.parse(type, text);
      String again = TypedValues.text(parsed);
      boolean same =
          again.equals(text)
              || (isNumber
                  && parsed instanceof Number
                  && new BigDecimal(again).compareTo(new BigDecimal(text)) == 0);
      return same && isInRange(parsed, type) ? parsed : null;
    } catch (IllegalArgumentException | ArithmeticException notOfThatType) {
      return null;
    }
  }

  private static boolean isInRange(Object value, ColumnType type) {
    return switch (type.kind()) {
      case TINYINT -> (Integer) value == ((Integer) value).byteValue();
      case SMALLINT -> (Integer) value == ((Integer) value).shortValue();
      case DECIMAL -> value instanceof BigDecimal number && number.precision() <= type.precision();
      default -> true;
    };
  }
}
