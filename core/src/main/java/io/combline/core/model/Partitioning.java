package io.combline.core.model;

import java.util.Locale;

/**
 * Divides a version's base by time: all rows of a part have their time in one period.
 *
 * @param columnId the DATE or TIMESTAMP column that has a row's time
 */
public record Partitioning(int columnId, Period period) {
  /** The length of time that a partition covers. */
  public enum Period {
    DAY,
    MONTH,
    YEAR;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
