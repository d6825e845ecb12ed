package io.combline.hive;

import io.combline.hive.session.HiveErrors;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Knows since when the cut has been where it is, and waits for queries that fetched an older one.
 */
final class CutClock {
  /** Longer than a query takes from fetching its first view to fetching its last. */
  private static final Duration WAIT = Duration.ofSeconds(2);

  private final NavigableMap<Long, Long> reachedAtNanos = new TreeMap<>();

  /** Notes where the cut is now. One that another process moved counts as just moved. */
  void saw(long seqno) {
    if (!reachedAtNanos.isEmpty() && seqno < reachedAtNanos.lastKey()) {
      reachedAtNanos.clear();
    }
    reachedAtNanos.putIfAbsent(seqno, System.nanoTime());
    while (reachedAtNanos.size() > 1 && hasStood(reachedAtNanos.firstKey() + 1)) {
      reachedAtNanos.pollFirstEntry();
    }
  }

  boolean hasStood(long seqno) {
    return nanosLeft(seqno) <= 0;
  }

  /** Returns once the cut has been at or past the seqno for a wait. */
  void awaitStood(long seqno) {
    sleep(nanosLeft(seqno));
  }

  /** Returns once the queries that fetched a view before now have fetched the cut too. */
  void awaitQueries() {
    sleep(WAIT.toNanos());
  }

  private long nanosLeft(long seqno) {
    Map.Entry<Long, Long> reached = reachedAtNanos.ceilingEntry(seqno);
    return WAIT.toNanos() - (reached == null ? 0 : System.nanoTime() - reached.getValue());
  }

  private static void sleep(long nanos) {
    try {
      TimeUnit.NANOSECONDS.sleep(nanos);
    } catch (InterruptedException e) {
      throw HiveErrors.interrupted(e);
    }
  }
}
