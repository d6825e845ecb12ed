package io.combline.changes;

import io.combline.core.util.Backoff;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Keeps the tables that fail, or take long to load, from holding up the others for ever. */
public final class LoadBudget {
  /** A batch starts no further load after this long, so that what is loaded gets committed. */
  private static final Duration LOAD_TIME_PER_BATCH = Duration.ofMinutes(1);

  /**
   * A table pauses this many times as long as its failed try took, and so takes about a tenth of
   * the time.
   */
  private static final int PAUSE_FACTOR = 10;

  private final Clock clock;
  private final Map<Long, Backoff> pausedTables = new HashMap<>();
  private long startedNanos;
  private long startedMillis;
  private boolean hasLoaded;

  public LoadBudget(Clock clock) {
    this.clock = clock;
  }

  public Clock clock() {
    return clock;
  }

  /**
   * @param retryFailedTables whether to end every table's pause
   */
  public void startBatch(boolean retryFailedTables) {
    startedNanos = clock.nanos();
    startedMillis = clock.millis();
    hasLoaded = false;
    pausedTables.values().removeIf(backoff -> retryFailedTables || backoff.hasElapsed());
  }

  public long batchStartMillis() {
    return startedMillis;
  }

  /** Whether another load may start. A batch's first load always may. */
  public boolean tryStartLoad() {
    boolean first = !hasLoaded;
    hasLoaded = true;
    return first || !clock.hasElapsed(LOAD_TIME_PER_BATCH, startedNanos);
  }

  public void failed(long tableId, Duration took) {
    pausedTables
        .computeIfAbsent(tableId, id -> new Backoff(Backoff.Rule.fixed(Duration.ZERO), clock))
        .failed(took.multipliedBy(PAUSE_FACTOR));
  }

  /** Whether this batch leaves out a table whose last try failed. */
  public boolean isPaused(long tableId) {
    return pausedTables.containsKey(tableId);
  }
}
