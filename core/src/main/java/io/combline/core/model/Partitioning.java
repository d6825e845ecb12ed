package io.combline.core.model;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Divides a version's base by time, so that all rows of a part have their time in one period. A
 * period is written as its first day, like {@code 2026-03-01}, so periods sort as text.
 *
 * @param columnId the DATE or TIMESTAMP column that has a row's time
 */
public record Partitioning(int columnId, Unit unit) {
  /** The period of the rows whose time is NULL, or a value that Hive cannot hold. */
  public static final String NO_TIME = "0000-00-00";

  /** Stands in for the period of a part whose rows may be of any. It sorts before every period. */
  public static final String MIXED = "";

  /** The length of a period. */
  public enum Unit {
    DAY,
    MONTH,
    YEAR;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns the period of one of the column's values. */
  public String periodOf(@Nullable Object time) {
    if (time instanceof LocalDateTime timestamp) {
      return periodOf(timestamp.toLocalDate());
    }
    if (!(time instanceof LocalDate date)) {
      return NO_TIME;
    }
    LocalDate first =
        switch (unit) {
          case DAY -> date;
          case MONTH -> date.withDayOfMonth(1);
          case YEAR -> date.withDayOfYear(1);
        };
    return first.toString();
  }
}
