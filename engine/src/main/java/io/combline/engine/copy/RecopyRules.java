package io.combline.engine.copy;

import io.combline.core.model.Recopies;
import io.combline.core.model.Staleness;
import io.combline.core.model.Table;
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
import org.jspecify.annotations.Nullable;

/** Decides when a table that needs a copy gets one, so that the source sees no surprising load. */
final class RecopyRules {
  private static final Duration SNAPSHOT_PAUSE = Duration.ofSeconds(10);

  /** A copy that begins this long after the last one is followed by the shortest pause again. */
  private static final Duration QUIET = Duration.ofMinutes(10);

  /** After this many copies in a row that did not end current, a table is read in one snapshot. */
  private static final int CHUNKED_TRIES = 2;

  /** What only this process knows of the copies of one table. */
  private static final class Tries {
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
  private final Map<Long, Tries> byTable = new HashMap<>();
  private final Set<Long> anySizeAllowed = new HashSet<>();
  private final Set<Long> confirmed = new HashSet<>();

  RecopyRules(Policy.Copying policy, Clock clock) {
    this.clock = clock;
    this.policy = policy;
  }

  void request(Table table) {
    allowAnySize(table);
    confirmed.add(table.id());
  }

  void allowAnySize(Table table) {
    anySizeAllowed.add(table.id());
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
        && !anySizeAllowed.contains(table.id())
        && policy
            .recopyWindow()
            .filter(
                window ->
                    window.contains(
                        LocalTime.ofInstant(Instant.ofEpochMilli(clock.millis()), ZoneOffset.UTC)))
            .isEmpty();
  }

  /**
   * Whether a table has waited long enough. Even a table that was last copied long ago waits a
   * moment, so that one copy covers all the statements of a migration. That wait doubles with each
   * try that fails.
   */
  boolean backoffElapsed(Table table, long now) {
    Tries tries = tries(table);
    if (!tries.waiting) {
      tries.waiting = true;
      tries.waitingSince = now;
    }
    if (table.current()) {
      // A current table that needs a copy is kept by snapshots, which may keep the source busy for
      // about a tenth of the time.
      return !tries.started
          || now - tries.startedAt >= Math.max(SNAPSHOT_PAUSE.toNanos(), 10 * tries.tookNanos);
    }
    Duration waited = Duration.ofNanos(now - tries.waitingSince);
    return table.reason() == null
        || (waited.compareTo(Recopies.PAUSES.pauseAfter(tries.unserved + 1)) >= 0
            && isLongAfter(table.recopies(), waited));
  }

  /** Whether the pause after a table's last copy is over. It doubles with each copy in a row. */
  private boolean isLongAfter(@Nullable Recopies recopies, Duration waited) {
    if (recopies == null) {
      return true;
    }
    // The stored time may come from a clock that was ahead, so the table's own wait counts too.
    long since = Math.max(clock.millis() - recopies.lastMillis(), waited.toMillis());
    return since >= recopies.pause().toMillis();
  }

  /** Returns a table with a record of the copy that now begins, if it is copied again. */
  Table withStartRecorded(Table table) {
    Staleness staleness = table.staleness();
    if (staleness == null || table.lastVersion() == 0) {
      return table;
    }
    long now = clock.millis();
    Recopies last = table.recopies();
    long count = last == null ? 0 : last.count();
    int inARow = last == null || now - last.lastMillis() > QUIET.toMillis() ? 0 : last.inARow();
    return table.withRecopies(new Recopies(count + 1, inARow + 1, staleness.cause(), now, 0));
  }

  /** Returns a table with a record of the end of its copy, if it was copied again. */
  Table withEndRecorded(Table table) {
    Recopies last = table.recopies();
    return last == null || last.endedMillis() != 0
        ? table
        : table.withRecopies(last.endedAt(clock.millis()));
  }

  boolean needsSnapshot(Table table) {
    return tries(table).unserved >= CHUNKED_TRIES;
  }

  /**
   * Returns a time before which the table's last copy has every transaction. It is zero if another
   * owner began that copy.
   */
  long completeThroughMillis(Table table) {
    return tries(table).completeThroughMillis;
  }

  void started(Table table, long now, long completeThroughMillis) {
    Tries tries = tries(table);
    tries.started = true;
    tries.completeThroughMillis = completeThroughMillis;
    tries.unserved++;
    tries.startedAt = now;
    tries.waiting = false;
  }

  /** Takes back a start, since the table has to wait for another. */
  void postponed(Table table) {
    tries(table).unserved--;
  }

  /** Whether a table's copies have failed so often that no other table should wait for the next. */
  boolean keepsFailing(Table table) {
    return tries(table).unserved > CHUNKED_TRIES;
  }

  void served(Table table, boolean current) {
    anySizeAllowed.remove(table.id());
    confirmed.remove(table.id());
    tries(table).tookNanos = tries(table).started ? clock.nanos() - tries(table).startedAt : 0;
    if (current) {
      tries(table).unserved = 0;
    }
  }

  void keepOnly(Set<Long> tableIds) {
    byTable.keySet().retainAll(tableIds);
  }

  private Tries tries(Table table) {
    return byTable.computeIfAbsent(table.id(), id -> new Tries());
  }
}
