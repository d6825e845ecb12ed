package io.combline.engine.replication;

import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.Source;
import io.combline.engine.copy.TableSizes;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.PrivacyTracker;
import io.combline.engine.state.TableEdits;
import io.combline.engine.state.TaskContext;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the tables that the log has not announced, and applies the config to those that are known.
 */
final class TableDiscovery {
  private final Source source;
  private final PendingCommit pending;
  private final TableEdits edits;
  private final PrivacyTracker privacy;
  private final TableSizes sizes;

  TableDiscovery(TaskContext tasks, TableSizes sizes) {
    this.source = tasks.context().source();
    this.pending = tasks.pending();
    this.edits = tasks.edits();
    this.privacy = edits.privacy();
    this.sizes = sizes;
  }

  /**
   * Applies the config's filter, renames, layouts and rules for private columns, which may have
   * been edited since the last owner. This must happen before the log brings new tables that need
   * names.
   */
  void applyConfig() {
    // The filter needs to know whether names ignore case, which the source learns as it connects.
    source.end();
    edits.applyFilter();
    edits.naming().applyRenames();
    pending.sourceTables().forEach(edits::applyPrivacyRules);
    applyLayouts();
  }

  void useTimeEncoding(TimeEncoding times) {
    edits.useTimeEncoding(times);
  }

  void applyLayouts() {
    pending.sourceTables().forEach(edits::applyLayout);
  }

  /** Asks the source for the selected tables that it has now. */
  Set<TableName> list() {
    return sizes.refresh();
  }

  /**
   * Returns whether some listed table is unknown, and the unread log may spare it a copy by
   * creating it or renaming another to it. With no current table, as at the first start or after a
   * gap, all are copied anyway.
   */
  boolean logMayAnnounce(Set<TableName> listed) {
    return listed.stream().anyMatch(this::isUnknown)
        && pending.sourceTables().stream().anyMatch(Table::current);
  }

  private boolean isUnknown(TableName name) {
    return pending.table(name).isEmpty();
  }

  /**
   * Adds the selected tables that the source has and the state lacks.
   *
   * @param listed the tables that the source has now
   * @param earlier the tables that it had at a time that the log has reached. Any other came later,
   *     and is left for the log to announce
   */
  void discover(Set<TableName> listed, Set<TableName> earlier) {
    List<TableName> fresh =
        listed.stream().filter(earlier::contains).filter(this::isUnknown).sorted().toList();
    // This asks the source and may fail. It comes first, since the next try skips known tables.
    Map<TableName, List<Table>> suspects = privacy.mayBeRenamedInGap(fresh, source::describe);
    fresh.forEach(edits::discover);
    suspects.forEach(
        (name, old) -> privacy.inheritRules(old, pending.table(name).stream().toList()));
    privacy.inheritRules(
        pending.sourceTables().stream()
            .filter(table -> table.publishedName() != null && !listed.contains(table.name()))
            .toList(),
        fresh.stream().flatMap(name -> pending.table(name).stream()).toList());
  }
}
