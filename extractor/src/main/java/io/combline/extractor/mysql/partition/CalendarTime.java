package io.combline.extractor.mysql.partition;

import io.combline.core.model.RowFilter.UndecidedException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A DATE or DATETIME as the server holds it, which may be a zero date or the 31st of February. */
public record CalendarTime(int year, int month, int day, LocalTime time) {
  static final Comparator<CalendarTime> ORDER =
      Comparator.comparingInt(CalendarTime::year)
          .thenComparingInt(CalendarTime::month)
          .thenComparingInt(CalendarTime::day)
          .thenComparing(CalendarTime::time);

  private static final Pattern DELIMITED =
      Pattern.compile(
          "(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)"
              + "(?:[ T]([01]?\\d|2[0-3]):([0-5]?\\d)(?::([0-5]?\\d)(?:\\.(\\d{1,6}))?)?)?");
  private static final Pattern DIGITS =
      Pattern.compile(
          "(\\d{4})(\\d\\d)(\\d\\d)(?:([01]\\d|2[0-3])([0-5]\\d)([0-5]\\d)(?:\\.(\\d{1,6}))?)?");
  private static final long DAYS_BEFORE_1970 = 719_528;

  static CalendarTime of(LocalDateTime time) {
    return new CalendarTime(
        time.getYear(), time.getMonthValue(), time.getDayOfMonth(), time.toLocalTime());
  }

  /** Reads the usual spellings. The result is empty for the many others that servers accept. */
  public static Optional<CalendarTime> parse(String text) {
    Matcher parts = DELIMITED.matcher(text);
    if (!parts.matches() && !parts.usePattern(DIGITS).matches()) {
      return Optional.empty();
    }
    String fraction = parts.group(7) == null ? "" : parts.group(7);
    int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
    LocalTime time = LocalTime.of(number(parts, 4), number(parts, 5), number(parts, 6), nanos);
    return Optional.of(new CalendarTime(number(parts, 1), number(parts, 2), number(parts, 3), time))
        .filter(found -> found.month <= 12 && found.day <= 31);
  }

  private static int number(Matcher parts, int group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }

  /** Returns whether its month or day is zero. Functions that count days then give NULL. */
  boolean hasZeros() {
    return month == 0 || day == 0;
  }

  /** Returns whether the calendar has this day. */
  public boolean exists() {
    return year > 0 && !hasZeros() && day <= LocalDate.of(year, month, 1).lengthOfMonth();
  }

  public LocalDateTime toLocal() {
    if (!exists()) {
      throw new UndecidedException();
    }
    return LocalDate.of(year, month, day).atTime(time);
  }

  /** Returns the result of TO_DAYS, for which the year 0 is not a leap year. */
  long days() {
    long firstOfMonth = LocalDate.of(year, month, 1).toEpochDay() + DAYS_BEFORE_1970;
    return firstOfMonth + (year == 0 && month <= 2 ? day : day - 1);
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%04d-%02d-%02d %s", year, month, day, time);
  }
}
