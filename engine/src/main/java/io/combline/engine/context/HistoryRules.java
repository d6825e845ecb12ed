package io.combline.engine.context;

import io.combline.core.model.Table;
import io.combline.core.model.TablePattern;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Says which of a source's tables have a history.
 *
 * @param retention how long a history is kept; empty for ever
 */
public record HistoryRules(List<TablePattern> tables, Optional<Duration> retention) {

  /** A table that is kept by snapshots gets no history, since no log has its changes. */
  public boolean cover(Table table) {
    return table.publishedName() != null
        && table.fileSets().stream().allMatch(fileSet -> fileSet.schema().unlogged().isEmpty())
        && tables.stream().anyMatch(pattern -> pattern.matches(table.name()));
  }
}
