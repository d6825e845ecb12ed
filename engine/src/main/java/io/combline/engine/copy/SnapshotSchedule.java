package io.combline.engine.copy;

import io.combline.core.model.Table;
import io.combline.core.spi.Source;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** When the tables that the log does not keep are due for their next snapshot. */
final class SnapshotSchedule {
  private static final long ASK_EVERY_NANOS = Duration.ofSeconds(2).toNanos();

  private final Source source;
  private final Clock clock;
  private final Set<Long> outdated = new HashSet<>();

  /** By table id. On a replica that lags, a snapshot is complete only through an earlier time. */
  private final Map<Long, Long> startedMillis = new HashMap<>();

  private long syncMillis;
  private long nextAsk;

  SnapshotSchedule(Source source, Clock clock) {
    this.clock = clock;
    this.nextAsk = clock.nanos();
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

  /** Now and then asks the source which snapshots are outdated. */
  void ask(List<Table> tables) {
    if (clock.nanos() - nextAsk < 0) {
      return;
    }
    for (Table table : tables) {
      if (table.state() == Table.State.SNAPSHOT && table.copy() == null && !due(table)) {
        Duration age = Duration.ofMillis(clock.millis() - takenMillis(table));
        if (source.outdated(Objects.requireNonNull(table.served()).schema().inSource(), age)) {
          outdated.add(table.id());
        }
      }
    }
    nextAsk = clock.nanos() + ASK_EVERY_NANOS;
  }

  void started(Table table) {
    outdated.remove(table.id());
    startedMillis.put(table.id(), clock.millis());
  }
}
