package io.combline.extractor.postgres.partition;

import io.combline.core.model.RowFilter;
import io.combline.core.model.TypedValues;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How the server compares the values of a column in a partition key. */
public enum KeyType {
  NUMBER,
  /** A date, or a timestamp with or without a zone. Values and bounds are both printed in UTC. */
  TIME,
  /** Values are in the order of their text's code points, as under the collation "C". */
  TEXT,
  /** As {@link #TEXT}, but trailing spaces do not count. */
  PADDED,
  BYTES;

  private static final Pattern PRINTED_TIME =
      Pattern.compile("(\\d+)-(\\d\\d)-(\\d\\d)(?: ([\\d:.]+)(?:\\+00)?)?( BC)?");

  /** These stand for the numeric values that are not finite. No finite one has so many digits. */
  private static final BigDecimal INFINITY = new BigDecimal("1e1000000");

  private static final BigDecimal NAN = new BigDecimal("1e1000001");

  /** Converts a value of the copy for {@link #compare}. Equal values give equal results. */
  Object ofValue(Object value) {
    if (value instanceof LocalDate date) {
      return date.atStartOfDay();
    }
    if (value instanceof LocalDateTime) {
      return value;
    }
    return ofText(this == BYTES ? "\\x" + TypedValues.sortText(value) : TypedValues.text(value));
  }

  /** Converts a value that the server has printed. */
  Object ofText(String text) {
    return switch (this) {
      case NUMBER -> number(text);
      case TIME -> time(text);
      case TEXT -> text;
      case PADDED -> text.replaceFirst(" +\\z", "");
      case BYTES -> text.toUpperCase(Locale.ROOT);
    };
  }

  int compare(Object one, Object other) {
    return switch (this) {
      case NUMBER -> ((BigDecimal) one).compareTo((BigDecimal) other);
      case TIME -> ((LocalDateTime) one).compareTo((LocalDateTime) other);
      case TEXT, PADDED, BYTES ->
          Arrays.compareUnsigned(
              ((String) one).getBytes(StandardCharsets.UTF_8),
              ((String) other).getBytes(StandardCharsets.UTF_8));
    };
  }

  private static BigDecimal number(String text) {
    return switch (text) {
      case "NaN" -> NAN;
      case "Infinity" -> INFINITY;
      case "-Infinity" -> INFINITY.negate();
      default -> new BigDecimal(text).stripTrailingZeros();
    };
  }

  private static LocalDateTime time(String text) {
    Matcher parts = PRINTED_TIME.matcher(text);
    if (!parts.matches()) {
      return switch (text) {
        case "infinity" -> LocalDateTime.MAX;
        case "-infinity" -> LocalDateTime.MIN;
        default -> throw new RowFilter.UndecidedException();
      };
    }
    int year = Integer.parseInt(parts.group(1));
    return LocalDate.of(
            parts.group(5) == null ? year : 1 - year,
            Integer.parseInt(parts.group(2)),
            Integer.parseInt(parts.group(3)))
        .atTime(parts.group(4) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(4)));
  }
}
