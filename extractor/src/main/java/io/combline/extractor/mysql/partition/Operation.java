package io.combline.extractor.mysql.partition;

import io.combline.core.model.RowFilter.UndecidedException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The operators and functions that are understood in a partitioning expression or a bound. */
public enum Operation {
  ADD("(%s + %s)", 2),
  SUBTRACT("(%s - %s)", 2),
  MULTIPLY("(%s * %s)", 2),
  DIV("(%s DIV %s)", 2),
  MOD("MOD(%s, %s)", 2),
  ABS,
  CEILING,
  FLOOR,
  YEAR,
  QUARTER,
  MONTH,
  YEAR_MONTH("EXTRACT(YEAR_MONTH FROM %s)", 1),
  YEARWEEK("YEARWEEK(%s, %s)", 2),
  DAYOFMONTH,
  DAYOFWEEK,
  DAYOFYEAR,
  WEEKDAY,
  HOUR,
  MINUTE,
  SECOND,
  TO_DAYS,
  TO_SECONDS,
  /** Takes a time in UTC, as the copy has a TIMESTAMP. */
  UNIX_TIMESTAMP;

  private static final int SECONDS_PER_DAY = 86_400;

  private final String template;
  private final int arity;

  Operation() {
    this.template = name() + "(%s)";
    this.arity = 1;
  }

  Operation(String template, int arity) {
    this.template = template;
    this.arity = arity;
  }

  public int arity() {
    return arity;
  }

  String sql(List<String> arguments) {
    return template.formatted(arguments.toArray());
  }

  /** Returns the result for arguments of which none is NULL. */
  @Nullable BigDecimal apply(List<Object> arguments) {
    Object first = arguments.get(0);
    Object last = arguments.get(arguments.size() - 1);
    return switch (this) {
      case ADD -> number(first).add(number(last));
      case SUBTRACT -> number(first).subtract(number(last));
      case MULTIPLY -> number(first).multiply(number(last));
      case DIV ->
          number(last).signum() == 0
              ? null
              : number(first).divide(number(last), 0, RoundingMode.DOWN);
      case MOD -> number(last).signum() == 0 ? null : number(first).remainder(number(last));
      case ABS -> number(first).abs();
      case CEILING -> number(first).setScale(0, RoundingMode.CEILING);
      case FLOOR -> number(first).setScale(0, RoundingMode.FLOOR);
      case UNIX_TIMESTAMP -> epochSeconds(time(first));
      default -> ofTime(time(first), last);
    };
  }

  private @Nullable BigDecimal ofTime(CalendarTime at, Object last) {
    return switch (this) {
      case YEAR -> BigDecimal.valueOf(at.year());
      case QUARTER -> BigDecimal.valueOf((at.month() + 2) / 3);
      case MONTH -> BigDecimal.valueOf(at.month());
      case YEAR_MONTH -> BigDecimal.valueOf(at.year() * 100L + at.month());
      case DAYOFMONTH -> BigDecimal.valueOf(at.day());
      case HOUR -> BigDecimal.valueOf(at.time().getHour());
      case MINUTE -> BigDecimal.valueOf(at.time().getMinute());
      case SECOND -> BigDecimal.valueOf(at.time().getSecond());
      case YEARWEEK -> unlessZero(at, () -> yearWeek(at.toLocal(), number(last).intValue()));
      case DAYOFWEEK -> unlessZero(at, () -> (at.days() + 6) % 7 + 1);
      case WEEKDAY -> unlessZero(at, () -> (at.days() + 5) % 7);
      case DAYOFYEAR -> unlessZero(at, () -> at.toLocal().getDayOfYear());
      case TO_DAYS -> unlessZero(at, at::days);
      case TO_SECONDS ->
          unlessZero(at, () -> at.days() * SECONDS_PER_DAY + at.time().toSecondOfDay());
      default -> throw new IllegalStateException(this + " takes no time");
    };
  }

  private static @Nullable BigDecimal unlessZero(CalendarTime at, LongSupplier result) {
    return at.hasZeros() ? null : BigDecimal.valueOf(result.getAsLong());
  }

  /** A mode's bits say on which day a week starts, and which week is the first of a year. */
  private static long yearWeek(LocalDateTime at, int mode) {
    boolean fromMonday = (mode & 1) != 0;
    boolean needsWholeWeek = fromMonday == ((mode & 4) != 0);
    WeekFields weeks =
        WeekFields.of(fromMonday ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY, needsWholeWeek ? 7 : 4);
    return at.get(weeks.weekBasedYear()) * 100L + at.get(weeks.weekOfWeekBasedYear());
  }

  private static BigDecimal epochSeconds(CalendarTime at) {
    if (at.hasZeros()) {
      return BigDecimal.ZERO;
    }
    BigDecimal whole = BigDecimal.valueOf(at.toLocal().toEpochSecond(ZoneOffset.UTC));
    return whole.add(BigDecimal.valueOf(at.time().get(ChronoField.NANO_OF_SECOND), 9));
  }

  private static BigDecimal number(Object value) {
    if (value instanceof BigDecimal number) {
      return number;
    }
    throw new UndecidedException();
  }

  /** A literal stands for a date both as a string and as a number such as 20260101. */
  private static CalendarTime time(Object value) {
    return value instanceof CalendarTime time
        ? time
        : CalendarTime.parse(value.toString())
            .filter(CalendarTime::exists)
            .orElseThrow(UndecidedException::new);
  }
}
