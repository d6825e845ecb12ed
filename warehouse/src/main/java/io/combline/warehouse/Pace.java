package io.combline.warehouse;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Keeps the tables that fail, or take long to load, from holding up the others for ever. */
final class Pace {
  /** A batch starts no further load after this long, so that what is loaded gets committed. */
  private static final Duration LOADS_PER_BATCH = Duration.ofMinutes(1);

  /** A table that fails may take about a tenth of the time. */
  private static final int REST_FACTOR = 10;

  private final Map<Long, Long> restsUntil = new HashMap<>();
  private long startedNanos;
  private long startedMillis;
  private boolean loading;

  /**
   * @param insist whether to end every rest
   */
  void startBatch(boolean insist) {
    startedNanos = System.nanoTime();
    startedMillis = System.currentTimeMillis();
    loading = false;
    restsUntil.values().removeIf(until -> insist || until - startedNanos <= 0);
  }

  long startedMillis() {
    return startedMillis;
  }

  /** The batch's first load always may. */
  boolean mayLoad() {
    boolean first = !loading;
    loading = true;
    return first || System.nanoTime() - startedNanos < LOADS_PER_BATCH.toNanos();
  }

  void failed(long tableId, long tookNanos) {
    restsUntil.put(tableId, System.nanoTime() + REST_FACTOR * tookNanos);
  }

  /** For a table whose last try failed. */
  boolean rests(long tableId) {
    return restsUntil.containsKey(tableId);
  }
}
