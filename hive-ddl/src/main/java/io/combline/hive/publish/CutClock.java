package io.combline.hive.publish;

import io.combline.core.util.Clock;
import io.combline.hive.session.HiveErrors;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * Knows for how long the cut has been at each recent seqno, and waits for the queries that fetched
 * an older cut. The waits only spare those queries a failure. No result depends on them.
 */
final class CutClock {
  /**
   * This is longer than a query usually takes from fetching its first view to fetching its last.
   */
  static final Duration WAIT = Duration.ofSeconds(1);

  private final Clock clock;
  private final LongConsumer sleeper;
  private final NavigableMap<Long, Long> reachedAtNanos = new TreeMap<>();

  CutClock() {
    this(Clock.SYSTEM, CutClock::sleep);
  }

  /**
   * Makes a clock whose waits a test controls.
   *
   * @param sleeper waits for a number of nanoseconds, which may be zero or negative
   */
  CutClock(Clock clock, LongConsumer sleeper) {
    this.clock = clock;
    this.sleeper = sleeper;
  }

  /** Notes where the cut is now. A cut that another process moved counts as just moved. */
  void saw(long seqno) {
    if (!reachedAtNanos.isEmpty() && seqno < reachedAtNanos.lastKey()) {
      reachedAtNanos.clear();
    }
    reachedAtNanos.putIfAbsent(seqno, clock.nanos());
    while (reachedAtNanos.size() > 1 && hasBeenVisibleFor(reachedAtNanos.firstKey() + 1)) {
      reachedAtNanos.pollFirstEntry();
    }
  }

  /** Whether the cut has been at or past the seqno for {@link #WAIT}. */
  boolean hasBeenVisibleFor(long seqno) {
    return nanosLeft(seqno) <= 0;
  }

  /** Returns once the cut has been at or past the seqno for {@link #WAIT}. */
  void awaitVisible(long seqno) {
    sleeper.accept(nanosLeft(seqno));
  }

  /** Returns once the queries that fetched a view before now have fetched the cut too. */
  void awaitQueries() {
    sleeper.accept(WAIT.toNanos());
  }

  private long nanosLeft(long seqno) {
    Map.Entry<Long, Long> reached = reachedAtNanos.ceilingEntry(seqno);
    return WAIT.toNanos() - (reached == null ? 0 : clock.nanos() - reached.getValue());
  }

  private static void sleep(long nanos) {
    try {
      TimeUnit.NANOSECONDS.sleep(nanos);
    } catch (InterruptedException e) {
      throw HiveErrors.interrupted(e);
    }
  }
}
