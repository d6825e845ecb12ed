package io.combline.engine.copy;

import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.spi.Source;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Caches the source's list of tables with their estimated sizes, which costs a query to get. */
public final class TableSizes {
  private static final Duration MAX_AGE = Duration.ofMinutes(1);

  private final Source source;
  private final Clock clock;
  private final Map<TableName, Source.Estimate> sizes = new HashMap<>();
  private long refreshedAtNanos;

  public TableSizes(Source source, Clock clock) {
    this.source = source;
    this.clock = clock;
  }

  /** Asks the source, and returns the selected tables that it has now. */
  public Set<TableName> refresh() {
    List<Source.Estimate> found = source.tables();
    sizes.clear();
    found.forEach(size -> sizes.put(size.table(), size));
    refreshedAtNanos = clock.nanos();
    return Set.copyOf(sizes.keySet());
  }

  boolean isOutdatedFor(Table table) {
    return !sizes.containsKey(table.name()) || clock.hasElapsed(MAX_AGE, refreshedAtNanos);
  }

  /** Counts a table that the source did not list as empty, so that it causes no further query. */
  void assumeEmptyIfUnlisted(Table table) {
    sizes.putIfAbsent(table.name(), of(table));
  }

  Source.Estimate of(Table table) {
    return sizes.getOrDefault(table.name(), new Source.Estimate(table.name(), 0, 0));
  }
}
