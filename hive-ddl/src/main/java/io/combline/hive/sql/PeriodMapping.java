package io.combline.hive.sql;

import org.jspecify.annotations.Nullable;

/**
 * Says how the rows of one stored table get their period.
 *
 * @param time where the partition column comes from in that table, as text
 * @param unit day, month or year
 * @param byPart null if the period has to be worked out from each row's time
 */
public record PeriodMapping(FieldMapping time, String unit, @Nullable PeriodLookup byPart) {
  public boolean isByPart() {
    return byPart != null;
  }
}
