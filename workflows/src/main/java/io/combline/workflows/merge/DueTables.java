package io.combline.workflows.merge;

import io.combline.core.model.MergePolicy;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.util.Clock;
import io.combline.hive.views.ViewCost;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * Says which tables Hive should merge. Unless the user has set a number of lines, that follows from
 * what the staged files cost each table's live view.
 *
 * @param awaitedByTarget whether a target still needs the lines of a table's old versions
 */
record DueTables(MergePolicy policy, Predicate<Table> awaitedByTarget, Clock clock) {
  /** A burst of changes or a migration then costs one merge, and not one after another. */
  private static final Duration SHORTEST_CYCLE = Duration.ofMinutes(1);

  boolean isDue(Table table) {
    return isDueByPolicy(table) || hasSlowView(table);
  }

  /** Whether a table is due, and the timer, which asks every second, should merge it now. */
  boolean isDueOnTimer(Table table) {
    long horizon = clock.millis() - SHORTEST_CYCLE.toMillis();
    return isDueByPolicy(table)
        || (hasSlowView(table)
            && table.requireServed().segments().stream()
                .anyMatch(segment -> segment.openedAtMillis() <= horizon));
  }

  /** Whether a table is due, and a sync should take the time to merge it. */
  boolean isDueInSync(Table table) {
    return hasSlowView(table) || needsRepartitioning(table);
  }

  private boolean needsRepartitioning(Table table) {
    return table.served() != null
        && table.requireServed().needsRepartitioning()
        && !awaitedByTarget.test(table);
  }

  /** A merge removes old versions, and a target that still needed their lines would load anew. */
  private boolean hasSlowView(Table table) {
    return table.served() != null
        && followsViewCost(table)
        && ViewCost.of(table.requireServed()) >= 1
        && !awaitedByTarget.test(table);
  }

  private boolean isDueByPolicy(Table table) {
    TableFileSet fileSet = table.served();
    MergePolicy rule = followsViewCost(table) ? policy.withoutRowLimit() : policy;
    // Until the lines that overlapped a copy are merged, the Parquet base alone shows no state
    // that the source ever had. So such a table is always due.
    return fileSet != null
        && (fileSet.overlapThrough() > 0
            || needsRepartitioning(table)
            || rule.isDue(fileSet, clock.millis()));
  }

  private boolean followsViewCost(Table table) {
    return policy.rows().isEmpty() && table.id() != SourceState.TRANSACTIONS;
  }
}
