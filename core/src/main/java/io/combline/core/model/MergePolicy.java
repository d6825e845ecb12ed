package io.combline.core.model;

import java.time.Duration;

/**
 * Says when a table's staged lines are due to be merged, and how long the replaced files stay.
 *
 * @param interval a table is due when a line has been staged for this long
 * @param rows a table is also due when this many lines are staged
 * @param grace how long files stay after the last view has stopped reading them
 */
public record MergePolicy(Duration interval, long rows, Duration grace) {
  public boolean isDue(TableFileSet fileSet, long nowMillis) {
    long horizon = nowMillis - interval.toMillis();
    return fileSet.unmergedLines() >= rows
        || fileSet.segments().stream().anyMatch(segment -> segment.openedAtMillis() <= horizon);
  }
}
