package io.combline.core.model;

import java.time.Duration;
import java.util.OptionalLong;

/**
 * Says when a table's staged lines are due to be merged, and how long the replaced files stay.
 *
 * @param interval a table is due when a line has been staged for this long
 * @param rows a table is also due when this many lines are staged. If the user has set no number,
 *     the cost of its live view decides, or a default number where there is no such view
 * @param grace how long files stay after the last view has stopped reading them
 */
public record MergePolicy(Duration interval, OptionalLong rows, Duration grace) {
  private static final long DEFAULT_ROWS = 1_000_000;

  public MergePolicy(Duration interval, long rows, Duration grace) {
    this(interval, OptionalLong.of(rows), grace);
  }

  /** Returns a policy under which no number of lines makes a table due. */
  public MergePolicy withoutRowLimit() {
    return new MergePolicy(interval, Long.MAX_VALUE, grace);
  }

  public boolean isDue(TableFileSet fileSet, long nowMillis) {
    long horizon = nowMillis - interval.toMillis();
    return fileSet.unmergedLines() >= rows.orElse(DEFAULT_ROWS)
        || fileSet.segments().stream().anyMatch(segment -> segment.openedAtMillis() <= horizon);
  }
}
