package io.combline.core.model;

import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;

/** Spells dates and times as they are stored. Equal values have equal text, in the same order. */
public final class TimeText {
  private static final int DATE_LENGTH = 10;
  private static final int SECOND_LENGTH = 19;

  private final byte[] text = "0000-00-00 00:00:00.000000".getBytes(StandardCharsets.US_ASCII);

  /** Returns the stored text of a valid date or time, however many digits its fraction has. */
  public static String canonical(String time) {
    if (time.length() <= SECOND_LENGTH) {
      return time;
    }
    String full = (time + "000000").substring(0, SECOND_LENGTH + 7);
    return full.endsWith(".000000") ? full.substring(0, SECOND_LENGTH) : full;
  }

  /**
   * Whether a stored text is a real date or time of the years 1 to 9999. Any other value, such as a
   * zero date, is stored as the source prints it.
   */
  public static boolean isValid(String text) {
    if (text.length() < DATE_LENGTH || text.charAt(4) != '-' || text.endsWith("BC")) {
      return false;
    }
    try {
      int year = Integer.parseInt(text, 0, 4, 10);
      return LocalDate.of(
                  year,
                  Integer.parseInt(text, 5, 7, 10),
                  Integer.parseInt(text, 8, DATE_LENGTH, 10))
              .getYear()
          >= 1;
    } catch (NumberFormatException | DateTimeException e) {
      return false;
    }
  }

  /** Returns the buffer, which begins with the value that was last written. */
  public byte[] bytes() {
    return text;
  }

  /** Writes the value into {@link #bytes}, and returns its length. */
  public int date(int year, int month, int day) {
    pair(0, year / 100);
    pair(2, year % 100);
    pair(5, month);
    pair(8, day);
    return DATE_LENGTH;
  }

  /** Writes the value into {@link #bytes}, and returns its length. */
  public int timestamp(int year, int month, int day, int hour, int minute, int second, int micros) {
    date(year, month, day);
    pair(11, hour);
    pair(14, minute);
    pair(17, second);
    if (micros == 0) {
      return SECOND_LENGTH;
    }
    pair(20, micros / 10_000);
    pair(22, micros / 100 % 100);
    pair(24, micros % 100);
    return text.length;
  }

  private void pair(int at, int value) {
    text[at] = (byte) ('0' + value / 10);
    text[at + 1] = (byte) ('0' + value % 10);
  }
}
