package io.combline.core.spi;

import java.time.LocalDateTime;

/**
 * Takes the rows of one table without boxing them: a {@code begin} call, one value for each column
 * in the schema's order, then {@link #endRow}. Arrays are only borrowed for the call.
 */
public interface RowSink {
  void beginInsert();

  /**
   * Begins a delete. Columns outside the key are given as NULL. A table without a key gives the
   * whole row.
   */
  void beginDelete();

  /**
   * Begins an update of some columns, which leaves the key alone. The other columns are given as
   * NULL.
   */
  void beginUpdate(boolean[] columnIsSet);

  void nullValue();

  /** Takes a value of an integer type, or 0 or 1 for a BOOLEAN. */
  void integer(long value);

  /** Takes a DECIMAL as plain ASCII digits with the column's full scale, such as {@code -0.50}. */
  void decimal(byte[] ascii, int offset, int length);

  void float32(float value);

  void float64(double value);

  /** Takes a day of the proleptic Gregorian calendar, in the years 1 to 9999. */
  void date(int year, int month, int day);

  void timestamp(int year, int month, int day, int hour, int minute, int second, int micros);

  default void timestamp(LocalDateTime second, int micros) {
    timestamp(
        second.getYear(),
        second.getMonthValue(),
        second.getDayOfMonth(),
        second.getHour(),
        second.getMinute(),
        second.getSecond(),
        micros);
  }

  /** Takes a STRING, which must be valid UTF-8. */
  void text(byte[] utf8, int offset, int length);

  void binary(byte[] bytes, int offset, int length);

  /** Takes a DATE, TIMESTAMP or DECIMAL that Hive cannot hold, as the source prints it. */
  void raw(String text);

  void endRow();
}
