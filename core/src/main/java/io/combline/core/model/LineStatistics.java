package io.combline.core.model;

import java.util.Collection;

/**
 * What some staged lines may hold. The less that is, the cheaper is a query over them.
 *
 * @param partial whether there may be partial rows
 * @param onlyInserts whether every line is an insert
 * @param lowestKey no line has a lower number in the first column of its key. It is {@link
 *     Long#MIN_VALUE} if that is unknown, or if the column is not a number
 */
public record LineStatistics(boolean partial, boolean onlyInserts, long lowestKey) {
  public static final LineStatistics NO_LINES = new LineStatistics(false, true, Long.MAX_VALUE);

  /** Describes lines of which nothing else is known. */
  public static LineStatistics unknown(boolean partial) {
    return new LineStatistics(partial, false, Long.MIN_VALUE);
  }

  public static LineStatistics of(Collection<Segment> segments) {
    return segments.stream().map(Segment::statistics).reduce(NO_LINES, LineStatistics::and);
  }

  /** Describes these lines and the others together. */
  public LineStatistics and(LineStatistics other) {
    return new LineStatistics(
        partial || other.partial,
        onlyInserts && other.onlyInserts,
        Math.min(lowestKey, other.lowestKey));
  }

  /** Whether this is also true of any lines that the other describes. */
  public boolean covers(LineStatistics other) {
    return and(other).equals(this);
  }
}
