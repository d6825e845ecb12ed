package io.combline.core.model;

import io.combline.core.util.Backoff;
import java.time.Duration;

/**
 * Records the times that a table was copied again. Its first copy is not among them, and nor are
 * the planned snapshots of a table that no log has.
 *
 * @param count how many such copies have begun
 * @param inARow how many of the latest came soon after one another
 * @param cause why the last one was needed
 * @param startedMillis when the last one began
 * @param endedMillis when the last one was served; zero if it has not been
 */
public record Recopies(long count, int inARow, String cause, long startedMillis, long endedMillis) {
  /** The pauses between the copies of a table that keeps going stale. */
  public static final Backoff.Rule PAUSES =
      Backoff.Rule.doubling(Duration.ofSeconds(2), Duration.ofMinutes(5));

  /** Returns how long after the last copy the next may begin by itself. */
  public Duration pause() {
    return PAUSES.pauseAfter(inARow + 1);
  }

  /** Returns when the last copy ended or, if it has not, when it began. */
  public long lastMillis() {
    return endedMillis == 0 ? startedMillis : endedMillis;
  }

  public Recopies endedAt(long millis) {
    return new Recopies(count, inARow, cause, startedMillis, millis);
  }
}
