package io.combline.engine.context;

import io.combline.core.model.Table;
import io.combline.core.model.TablePattern;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Which of a source's tables have a history.
 *
 * @param retention empty to keep it for ever
 */
public record HistoryRules(List<TablePattern> tables, Optional<Duration> retention) {

  /** No log has the changes of a table that is kept by snapshots. */
  public boolean cover(Table table) {
    return table.publishedName() != null
        && table.fileSets().stream().allMatch(fileSet -> fileSet.schema().unlogged().isEmpty())
        && tables.stream().anyMatch(pattern -> pattern.matches(table.name()));
  }
}
