package io.combline.engine.copy;

import io.combline.core.model.Table;
import io.combline.core.util.Backoff;
import io.combline.core.util.Clock;
import io.combline.engine.context.Policy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Decides when a table that needs a copy gets one, so that the source sees no surprising load. */
final class RecopyRules {
  private static final Backoff.Rule PAUSES =
      Backoff.Rule.doubling(Duration.ofSeconds(2), Duration.ofMinutes(5));
  private static final Duration SNAPSHOT_PAUSE = Duration.ofSeconds(10);

  /** A table whose last copy began this long ago gets the shortest pause again. */
  private static final Duration QUIET = Duration.ofMinutes(10);

  /** After this many copies in a row that did not end current, a table is read in one snapshot. */
  private static final int CHUNKED_TRIES = 2;

  private static final class RecentCopies {
    private int count;
    private int unserved;
    private long startedAt;
    private long completeThroughMillis;
    private boolean started;
    private long tookNanos;
    private long waitingSince;
    private boolean waiting;
  }

  private final Policy.Copying policy;
  private final Clock clock;
  private final Map<Long, RecentCopies> byTable = new HashMap<>();
  private final Set<Long> requested = new HashSet<>();
  private final Set<Long> confirmed = new HashSet<>();

  RecopyRules(Policy.Copying policy, Clock clock) {
    this.clock = clock;
    this.policy = policy;
  }

  void request(Table table) {
    requested.add(table.id());
    confirmed.add(table.id());
  }

  void allowAnySize(Table table) {
    requested.add(table.id());
  }

  /** The user cannot have checked the changes of columns in a gap that came after the request. */
  void forgetConfirmations() {
    confirmed.clear();
  }

  /**
   * Whether the user asked for this copy, and so confirms that the rules cover its private columns.
   */
  boolean isConfirmed(Table table) {
    return confirmed.contains(table.id());
  }

  boolean tooLarge(Table table, long bytes) {
    return table.served() != null
        && bytes > policy.maxRecopyBytes()
        && !requested.contains(table.id())
        && policy
            .recopyWindow()
            .filter(
                window ->
                    window.contains(
                        LocalTime.ofInstant(Instant.ofEpochMilli(clock.millis()), ZoneOffset.UTC)))
            .isEmpty();
  }

  /** Whether a table has waited long enough. The pause doubles with each recent copy. */
  boolean backoffElapsed(Table table, long now) {
    RecentCopies recentCopies = recentCopies(table);
    if (!recentCopies.waiting) {
      recentCopies.waiting = true;
      recentCopies.waitingSince = now;
      if (recentCopies.count > 0 && now - recentCopies.startedAt > QUIET.toNanos()) {
        recentCopies.count = 0;
      }
    }
    long pause = PAUSES.pauseAfter(recentCopies.count + 1).toNanos();
    if (table.current()) {
      // A current table that needs a copy is kept by snapshots, which may keep the source busy for
      // about a tenth of the time.
      return !recentCopies.started
          || now - recentCopies.startedAt
              >= Math.max(SNAPSHOT_PAUSE.toNanos(), 10 * recentCopies.tookNanos);
    }
    return table.reason() == null || now - recentCopies.waitingSince >= pause;
  }

  boolean needsSnapshot(Table table) {
    return recentCopies(table).unserved >= CHUNKED_TRIES;
  }

  /**
   * Returns a time before which the table's last copy has every transaction. It is zero if another
   * owner began that copy.
   */
  long completeThroughMillis(Table table) {
    return recentCopies(table).completeThroughMillis;
  }

  void started(Table table, long now, long completeThroughMillis) {
    RecentCopies recentCopies = recentCopies(table);
    recentCopies.started = true;
    recentCopies.completeThroughMillis = completeThroughMillis;
    recentCopies.count++;
    recentCopies.unserved++;
    recentCopies.startedAt = now;
    recentCopies.waiting = false;
  }

  void served(Table table, boolean current) {
    requested.remove(table.id());
    confirmed.remove(table.id());
    recentCopies(table).tookNanos =
        recentCopies(table).started ? clock.nanos() - recentCopies(table).startedAt : 0;
    if (current) {
      recentCopies(table).unserved = 0;
    }
  }

  void keepOnly(Set<Long> tableIds) {
    byTable.keySet().retainAll(tableIds);
  }

  private RecentCopies recentCopies(Table table) {
    return byTable.computeIfAbsent(table.id(), id -> new RecentCopies());
  }
}
