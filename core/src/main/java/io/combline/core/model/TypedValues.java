package io.combline.core.model;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Converts a column's values between their stored text and Java objects, and to a wider type.
 *
 * <pre>
 * BOOLEAN                 Boolean
 * TINYINT, SMALLINT, INT  Integer
 * BIGINT                  Long
 * DECIMAL                 BigDecimal with the column's scale, or RawValue
 * FLOAT, DOUBLE           Float, Double
 * DATE                    LocalDate of the years 1 to 9999, or RawValue
 * TIMESTAMP               LocalDateTime of those years in whole microseconds, or RawValue
 * STRING                  String
 * BINARY                  BinaryValue
 * </pre>
 *
 * <p>Two values of a column are equal exactly if their texts are. So NaN equals itself, and -0.0
 * differs from 0.0.
 */
public final class TypedValues {
  private static final String MIDNIGHT = " 00:00:00";
  private static final String TIME_PATTERN = "0000-00-00 00:00:00.000000";
  private static final int DATE_LENGTH = 10;
  private static final int SECOND_LENGTH = 19;
  private static final int NANOS_PER_MICRO = 1000;

  private TypedValues() {}

  /**
   * Returns the value that a text stands for.
   *
   * @param text as in a staged line, but unescaped. Binary values are in base64
   */
  public static Object parse(ColumnType type, String text) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case TINYINT, SMALLINT, INT -> Integer.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case DECIMAL ->
          text.equals("NaN") ? new RawValue(text) : new BigDecimal(text).setScale(type.scale());
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DATE -> parseTime(text, true);
      case TIMESTAMP -> parseTime(text, false);
      case STRING -> text;
      case BINARY -> new BinaryValue(Base64.getDecoder().decode(text));
    };
  }

  /**
   * Only the one spelling that {@link TimeText} writes counts as a time. Hive compares times as
   * text, so any other spelling has to stay a different value here too.
   */
  private static Object parseTime(String text, boolean isDate) {
    int length = text.length();
    boolean hasMicros = length == TIME_PATTERN.length() && !text.endsWith(".000000");
    boolean rightLength = isDate ? length == DATE_LENGTH : length == SECOND_LENGTH || hasMicros;
    if (!rightLength || !followsTimePattern(text) || text.startsWith("0000")) {
      return new RawValue(text);
    }
    try {
      LocalDate date = LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10));
      return isDate
          ? date
          : date.atTime(
              number(text, 11, 13),
              number(text, 14, 16),
              number(text, 17, SECOND_LENGTH),
              number(text, SECOND_LENGTH + 1, length) * NANOS_PER_MICRO);
    } catch (DateTimeException e) {
      return new RawValue(text);
    }
  }

  private static boolean followsTimePattern(String text) {
    for (int at = 0; at < text.length(); at++) {
      char found = text.charAt(at);
      char expected = TIME_PATTERN.charAt(at);
      if (expected == '0' ? found < '0' || found > '9' : found != expected) {
        return false;
      }
    }
    return true;
  }

  private static int number(String digits, int from, int to) {
    int number = 0;
    for (int at = from; at < to; at++) {
      number = number * 10 + digits.charAt(at) - '0';
    }
    return number;
  }

  /** Returns the text from which {@link #parse} makes this value. */
  public static String text(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof LocalDate date) {
      TimeText text = new TimeText();
      int length = text.date(date.getYear(), date.getMonthValue(), date.getDayOfMonth());
      return new String(text.bytes(), 0, length, StandardCharsets.ISO_8859_1);
    }
    if (value instanceof LocalDateTime time) {
      TimeText text = new TimeText();
      int length =
          text.timestamp(
              time.getYear(),
              time.getMonthValue(),
              time.getDayOfMonth(),
              time.getHour(),
              time.getMinute(),
              time.getSecond(),
              time.getNano() / NANOS_PER_MICRO);
      return new String(text.bytes(), 0, length, StandardCharsets.ISO_8859_1);
    }
    if (value instanceof BinaryValue bytes) {
      return Base64.getEncoder().encodeToString(bytes.array());
    }
    return value instanceof RawValue raw ? raw.text() : value.toString();
  }

  /** Returns a key's value as {@link SortKey} and the bounds of parts spell it. */
  public static String sortText(Object value) {
    return value instanceof BinaryValue binary
        ? HexFormat.of().withUpperCase().formatHex(binary.array())
        : text(value);
  }

  /** Whether a value is of the class, and the scale, that a column of this type has. */
  public static boolean isOfType(Object value, ColumnType type) {
    if (value instanceof RawValue) {
      return type.mayNeedRaw();
    }
    return switch (type.kind()) {
      case BOOLEAN -> value instanceof Boolean;
      case TINYINT, SMALLINT, INT -> value instanceof Integer;
      case BIGINT -> value instanceof Long;
      case DECIMAL -> value instanceof BigDecimal decimal && decimal.scale() == type.scale();
      case FLOAT -> value instanceof Float;
      case DOUBLE -> value instanceof Double;
      case DATE -> value instanceof LocalDate;
      case TIMESTAMP -> value instanceof LocalDateTime;
      case STRING -> value instanceof String;
      case BINARY -> value instanceof BinaryValue;
    };
  }

  /** Returns what a stored value becomes when its column gets a wider type. */
  public static @Nullable Object widen(@Nullable Object value, ColumnType from, ColumnType to) {
    if (value == null || from.equals(to)) {
      return value;
    }
    return switch (from.kind()) {
      // The source keeps the float's exact value, of which its text has too few digits.
      case FLOAT -> Double.valueOf(((Float) value).doubleValue());
      case DATE -> parse(to, text(value) + MIDNIGHT);
      default -> parse(to, text(value));
    };
  }
}
