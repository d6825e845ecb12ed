package io.combline.extractor.mysql.value;

import io.combline.core.spi.RowSink;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/** Gives a sink dates and times, or their text where they are not in the calendar. */
public final class Temporals {
  private static final int[] MICROS_PER_UNIT = {1_000_000, 100_000, 10_000, 1000, 100, 10, 1};

  private Temporals() {}

  public static void date(int year, int month, int day, RowSink sink) {
    if (exists(year, month, day)) {
      sink.date(year, month, day);
    } else {
      sink.raw(printDate(year, month, day, new ValueBuffer()).flushString());
    }
  }

  /**
   * @param packed has year times 13 plus month, then 5 bits of day, 5 of hour, 6 of minute and 6 of
   *     second
   */
  public static void dateTime(long packed, int micros, int digits, RowSink sink) {
    int yearMonth = (int) (packed >> 22);
    int day = (int) (packed >> 17) & 31;
    if (exists(yearMonth / 13, yearMonth % 13, day)) {
      int time = (int) packed;
      sink.timestamp(
          yearMonth / 13, yearMonth % 13, day, time >> 12 & 31, time >> 6 & 63, time & 63, micros);
    } else {
      sink.raw(printDateTime(packed, micros, digits, new ValueBuffer()).flushString());
    }
  }

  public static long pack(int year, int month, int day, int hour, int minute, int second) {
    return (year * 13L + month) << 22 | day << 17 | hour << 12 | minute << 6 | second;
  }

  /** Gives the sink a TIMESTAMP. Zero seconds stands for the zero date. */
  public static void epoch(long seconds, int micros, int digits, RowSink sink) {
    if (seconds == 0 && micros == 0) {
      dateTime(0, 0, digits, sink);
      return;
    }
    LocalDate day = LocalDate.ofEpochDay(seconds / 86_400);
    int time = (int) (seconds % 86_400);
    sink.timestamp(
        day.getYear(),
        day.getMonthValue(),
        day.getDayOfMonth(),
        time / 3600,
        time / 60 % 60,
        time % 60,
        micros);
  }

  static ValueBuffer printPackedDate(long packed, ValueBuffer out) {
    int yearMonth = (int) (packed >> 22);
    return printDate(yearMonth / 13, yearMonth % 13, (int) (packed >> 17) & 31, out);
  }

  static ValueBuffer printDateTime(long packed, int micros, int digits, ValueBuffer out) {
    printPackedDate(packed, out).put(' ');
    return printTime((packed & 0x1FFFF) << 24 | micros, digits, out);
  }

  /**
   * @param packed has the time's sign. Its magnitude has the hours, then 6 bits of minute, 6 of
   *     second and 24 of microseconds.
   */
  public static ValueBuffer printTime(long packed, int digits, ValueBuffer out) {
    if (packed < 0) {
      out.put('-');
    }
    long magnitude = Math.abs(packed);
    long time = magnitude >> 24;
    out.digits(time >> 12, 2).put(':').digits(time >> 6 & 63, 2).put(':').digits(time & 63, 2);
    return digits == 0
        ? out
        : out.put('.').digits((magnitude & 0xFFFFFF) / MICROS_PER_UNIT[digits], digits);
  }

  public static int micros(int fraction, int digits) {
    return fraction * MICROS_PER_UNIT[digits];
  }

  private static ValueBuffer printDate(int year, int month, int day, ValueBuffer out) {
    return out.digits(year, 4).put('-').digits(month, 2).put('-').digits(day, 2);
  }

  private static boolean exists(int year, int month, int day) {
    return year >= 1
        && year <= 9999
        && month >= 1
        && month <= 12
        && day >= 1
        && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)));
  }
}
