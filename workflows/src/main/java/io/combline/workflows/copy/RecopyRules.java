package io.combline.workflows.copy;

import io.combline.core.model.Table;
import io.combline.workflows.Policy;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** When a table that needs a copy gets one, so that the source sees no surprise load. */
final class RecopyRules {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  private static final Duration SNAPSHOT_PAUSE = Duration.ofSeconds(10);

  /** A table that stayed right for this long starts afresh. */
  private static final Duration QUIET = Duration.ofMinutes(10);

  /** After this many copies in a row that were not published, a table is read in one snapshot. */
  private static final int CHUNKED_TRIES = 2;

  private static final class History {
    private int recent;
    private int unpublished;
    private long startedAt;
    private long completeThroughMillis;
    private boolean started;
    private long tookNanos;
    private long waitingSince;
    private boolean waiting;
  }

  private final Policy.Copying policy;
  private final Map<Long, History> histories = new HashMap<>();
  private final Set<Long> requested = new HashSet<>();
  private final Set<Long> confirmed = new HashSet<>();

  RecopyRules(Policy.Copying policy) {
    this.policy = policy;
  }

  void request(Table table) {
    requested.add(table.id());
    confirmed.add(table.id());
  }

  void allowAnySize(Table table) {
    requested.add(table.id());
  }

  /** What the user has seen says nothing of the changes in a later gap. */
  void forgetConfirmations() {
    confirmed.clear();
  }

  /** Whether the user has asked for this copy, and so has seen to its private columns. */
  boolean isConfirmed(Table table) {
    return confirmed.contains(table.id());
  }

  boolean tooLarge(Table table, long bytes) {
    return table.served() != null
        && bytes > policy.maxRecopyBytes()
        && !requested.contains(table.id())
        && policy
            .recopyWindow()
            .filter(window -> window.contains(LocalTime.now(ZoneOffset.UTC)))
            .isEmpty();
  }

  /** Whether a table has waited long enough. The pause doubles with each recent copy. */
  boolean rested(Table table, long now) {
    History history = history(table);
    if (!history.waiting) {
      history.waiting = true;
      history.waitingSince = now;
      if (history.recent > 0 && now - history.startedAt > QUIET.toNanos()) {
        history.recent = 0;
      }
    }
    long pause =
        Math.min(LONGEST_PAUSE.toNanos(), FIRST_PAUSE.toNanos() << Math.min(history.recent, 16));
    if (table.current()) {
      // It is kept by snapshots, which may take about a tenth of the time.
      return !history.started
          || now - history.startedAt >= Math.max(SNAPSHOT_PAUSE.toNanos(), 10 * history.tookNanos);
    }
    return table.reason() == null || now - history.waitingSince >= pause;
  }

  boolean needsSnapshot(Table table) {
    return history(table).unpublished >= CHUNKED_TRIES;
  }

  /**
   * The last copy that this owner began has every transaction before this time; zero if unknown.
   */
  long completeThroughMillis(Table table) {
    return history(table).completeThroughMillis;
  }

  void started(Table table, long now, long completeThroughMillis) {
    History history = history(table);
    history.started = true;
    history.completeThroughMillis = completeThroughMillis;
    history.recent++;
    history.unpublished++;
    history.startedAt = now;
    history.waiting = false;
  }

  void published(Table table, boolean current) {
    requested.remove(table.id());
    confirmed.remove(table.id());
    history(table).tookNanos =
        history(table).started ? System.nanoTime() - history(table).startedAt : 0;
    if (current) {
      history(table).unpublished = 0;
    }
  }

  void keepOnly(Set<Long> tableIds) {
    histories.keySet().retainAll(tableIds);
  }

  private History history(Table table) {
    return histories.computeIfAbsent(table.id(), id -> new History());
  }
}
