package io.combline.engine.replication;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.Finding;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableWatch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs one warning when a table goes stale, is dropped, or loses its partition column. */
final class TableWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(TableWarnings.class);

  private final String source;
  private final PendingCommit pending;
  private final LayoutRules layouts;
  private final TableWatch watch;
  private final Map<Long, Finding> knownLayoutProblems = new HashMap<>();
  private final Map<Long, String> knownReasons = new HashMap<>();
  private final Set<Long> knownDrops = new HashSet<>();

  TableWarnings(String source, PendingCommit pending, LayoutRules layouts) {
    this.layouts = layouts;
    this.source = source;
    this.pending = pending;
    this.watch = pending.watchTables();
    pending.dropped().forEach(kept -> knownDrops.add(kept.table().id()));
    // The check at the start has reported these.
    for (Table table : pending.sourceTables()) {
      layoutProblem(table.id()).ifPresent(problem -> knownLayoutProblems.put(table.id(), problem));
    }
  }

  void logChanges() {
    for (long id : watch.takeChanged()) {
      logIfStale(id);
      logIfDropped(id);
      logIfNotPartitioned(id);
    }
  }

  private Optional<Finding> layoutProblem(long id) {
    return pending.table(id).map(Table::served).flatMap(layouts::problemWith);
  }

  private void logIfNotPartitioned(long id) {
    Finding problem = layoutProblem(id).orElse(null);
    if (problem == null) {
      knownLayoutProblems.remove(id);
    } else if (!problem.equals(knownLayoutProblems.put(id, problem))) {
      LOG.warn("{}: {} {}", source, problem.text(), problem.fix());
    }
  }

  private void logIfStale(long id) {
    Table table = pending.table(id).orElse(null);
    String reason = table == null || table.publishedName() == null ? null : table.reason();
    if (table == null || reason == null) {
      knownReasons.remove(id);
    } else if (!reason.equals(knownReasons.put(id, reason)) && table.copy() == null) {
      LOG.warn("{}: {} is stale: {}", source, table.name(), reason);
    }
  }

  private void logIfDropped(long id) {
    DroppedTable kept = pending.dropped(id).orElse(null);
    if (kept == null) {
      knownDrops.remove(id);
    } else if (knownDrops.add(id)) {
      PublishedName view = kept.table().publishedName();
      LOG.warn(
          "{}: {} is no longer copied: {}. Its last state is kept for dropped.keep, {}.",
          source,
          kept.table().name(),
          kept.reason(),
          view == null ? "without a view" : "as " + view.dotted());
    }
  }
}
