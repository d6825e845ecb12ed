package io.combline.engine.copy;

import io.combline.core.model.Table;
import io.combline.core.spi.Source;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Decides when each table whose changes the log lacks is due for its next snapshot. */
final class SnapshotSchedule {
  private static final long CHECK_EVERY_NANOS = Duration.ofSeconds(2).toNanos();

  private static final Duration HOUR = Duration.ofHours(1);

  private final Source source;
  private final Clock clock;
  private final Set<Long> outdated = new HashSet<>();

  /**
   * By table id, this is when the last snapshot began. The table's own time will not do, because on
   * a lagging replica that is earlier.
   */
  private final Map<Long, Long> startedMillis = new HashMap<>();

  /** The last full hour that the source is complete through, and when that was noticed. */
  private long hourMillis;

  private long hourNoticedAtMillis;
  private long syncMillis;
  private long nextCheckNanos;

  SnapshotSchedule(Source source, Clock clock) {
    this.clock = clock;
    this.nextCheckNanos = clock.nanos();
    this.source = source;
  }

  /** A sync needs snapshots that begin after it does. */
  void beginSync() {
    syncMillis = clock.millis();
  }

  boolean wantedBySync(Table table) {
    return table.state() == Table.State.SNAPSHOT && takenMillis(table) < syncMillis;
  }

  private long takenMillis(Table table) {
    return startedMillis.getOrDefault(table.id(), table.frozenAtMillis());
  }

  boolean due(Table table) {
    return wantedBySync(table)
        || (table.state() == Table.State.SNAPSHOT && outdated.contains(table.id()));
  }

  /** Makes a table's next snapshot due now. */
  void renew(Table table) {
    outdated.add(table.id());
  }

  /**
   * Asks the source which of these tables' snapshots are outdated, unless it has just been asked.
   *
   * @param completeThroughMillis that of the tables which follow the log
   */
  void checkIfDue(Stream<Table> tables, long completeThroughMillis) {
    if (clock.nanos() - nextCheckNanos < 0) {
      return;
    }
    long hour = completeThroughMillis - completeThroughMillis % HOUR.toMillis();
    if (hour > hourMillis) {
      hourMillis = hour;
      hourNoticedAtMillis = clock.millis();
    }
    tables
        .filter(table -> table.state() == Table.State.SNAPSHOT && !due(table))
        .filter(this::isOutdated)
        .forEach(table -> outdated.add(table.id()));
    nextCheckNanos = clock.nanos() + CHECK_EVERY_NANOS;
  }

  private boolean isOutdated(Table table) {
    Duration age = Duration.ofMillis(clock.millis() - takenMillis(table));
    // A snapshot that holds up an hour's flag counts as an hour old. So hourly snapshots are taken
    // on the hour, and a query with a longer interval keeps it.
    if (table.frozenAtMillis() < hourMillis && takenMillis(table) < hourNoticedAtMillis) {
      age = Collections.max(List.of(age, HOUR));
    }
    return source.outdated(table.requireServed().schema().inSource(), age);
  }

  void started(Table table) {
    outdated.remove(table.id());
    startedMillis.put(table.id(), clock.millis());
  }
}
