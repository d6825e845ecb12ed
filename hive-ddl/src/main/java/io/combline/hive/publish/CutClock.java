package io.combline.hive.publish;

import io.combline.hive.session.HiveErrors;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * Knows since when the cut has been where it is, and waits for queries that fetched an older one.
 * The waits only spare those queries a failure. No result depends on them.
 */
final class CutClock {
  /** Longer than a query usually takes from fetching its first view to fetching its last. */
  static final Duration WAIT = Duration.ofSeconds(1);

  private final LongConsumer sleeper;
  private final NavigableMap<Long, Long> reachedAtNanos = new TreeMap<>();

  CutClock() {
    this(CutClock::sleep);
  }

  /**
   * @param sleeper waits for some nanoseconds, which may be none or fewer
   */
  CutClock(LongConsumer sleeper) {
    this.sleeper = sleeper;
  }

  /** Notes where the cut is now. One that another process moved counts as just moved. */
  void saw(long seqno) {
    if (!reachedAtNanos.isEmpty() && seqno < reachedAtNanos.lastKey()) {
      reachedAtNanos.clear();
    }
    reachedAtNanos.putIfAbsent(seqno, System.nanoTime());
    while (reachedAtNanos.size() > 1 && hasBeenVisibleFor(reachedAtNanos.firstKey() + 1)) {
      reachedAtNanos.pollFirstEntry();
    }
  }

  boolean hasBeenVisibleFor(long seqno) {
    return nanosLeft(seqno) <= 0;
  }

  /** Returns once the cut has been at or past the seqno for a wait. */
  void awaitVisible(long seqno) {
    sleeper.accept(nanosLeft(seqno));
  }

  /** Returns once the queries that fetched a view before now have fetched the cut too. */
  void awaitQueries() {
    sleeper.accept(WAIT.toNanos());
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
