package io.combline.workflows.history;

import io.combline.core.Table;
import io.combline.core.TablePattern;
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
  boolean cover(Table table) {
    return table.alias() != null
        && table.contents().stream().allMatch(content -> content.schema().unlogged().isEmpty())
        && tables.stream().anyMatch(pattern -> pattern.matches(table.name()));
  }
}
