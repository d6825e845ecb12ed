package io.combline.engine.cascade;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.model.TableName;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.CapturingSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TypedRows;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Leads each table's lines to where they go: into the block and the table's indexes, or among the
 * deferred changes. It caches those sinks and the plans of edits while nothing that they rest on
 * changes.
 */
final class LineRouter {
  private final PendingCommit pending;
  private final RowIndexes indexes;
  private final DeferredChanges deferred = new DeferredChanges();
  private final Map<FollowedFiles.Id, RowSink> sinks = new HashMap<>();
  private final Map<EditPlan.Key, EditPlan> plans = new HashMap<>();

  private Set<FollowedFiles.Id> replaying = Set.of();
  private @Nullable ForeignKeyGraph plannedGraph;
  private long changes;
  private long cachedAt = -1;

  LineRouter(SourceContext context, PendingCommit pending) {
    this.pending = pending;
    this.indexes = new RowIndexes(context, pending, () -> changes++);
  }

  RowIndexes indexes() {
    return indexes;
  }

  DeferredChanges deferred() {
    return deferred;
  }

  /** Returns a number that grows whenever a sink may have become invalid. */
  long generation() {
    return pending.edits() + changes;
  }

  private void forgetOutdated() {
    if (cachedAt != generation()) {
      cachedAt = generation();
      sinks.clear();
      plans.clear();
    }
  }

  Optional<FollowedFiles> files(TableName table) {
    return FollowedFiles.of(pending.table(table));
  }

  /** The result is empty if the table no longer follows the log with those files. */
  Optional<FollowedFiles> files(FollowedFiles.Id id) {
    return FollowedFiles.of(pending.table(id.tableId())).filter(now -> now.id().equals(id));
  }

  /** The result is empty if the table does not follow the log. */
  Optional<EditPlan> plan(ForeignKeyGraph graph, EditPlan.Key key) {
    forgetOutdated();
    if (!graph.equals(plannedGraph)) {
      plannedGraph = graph;
      plans.clear();
    }
    return Optional.ofNullable(
        plans.computeIfAbsent(
            key,
            unused ->
                files(key.match().table())
                    .map(files -> new EditPlan(key, files, graph))
                    .orElse(null)));
  }

  /** Returns the sink for a table's lines, whose private columns are already masked. */
  RowSink sink(FollowedFiles files) {
    forgetOutdated();
    return sinks.computeIfAbsent(files.id(), id -> newSink(files));
  }

  private RowSink newSink(FollowedFiles files) {
    if (deferred.tables().contains(files.id()) && !replaying.contains(files.id())) {
      return new CapturingSink(
          files.schema(),
          IndexLayout.allColumns(files.schema()),
          DiscardingRowSink.INSTANCE,
          line -> defer(files, line));
    }
    return indexes.feeding(
        files, pending.block().file(files.table().id(), files.fileSet().newest()));
  }

  private void defer(FollowedFiles files, TypedRow line) {
    TypedRow.Operation operation = line.operation();
    boolean[] set = line.set().clone();
    deferred.add(
        files.id(),
        List.of(operation, Arrays.toString(set)),
        line.values(),
        values -> TypedRows.push(new TypedRow(operation, 0, set, values), sink(files)));
  }

  /** Defers the lines of some tables from now on. */
  void hold(Set<FollowedFiles.Id> tables) {
    if (!deferred.groupOf(tables.iterator().next()).containsAll(tables)) {
      deferred.hold(tables);
      changes++;
    }
  }

  /** Stages a group's deferred changes. Nothing is forgotten until {@link #release}. */
  void replay(Set<FollowedFiles.Id> group) {
    replaying = group;
    changes++;
    try {
      deferred.replay(group);
    } finally {
      replaying = Set.of();
      changes++;
    }
  }

  void release(Set<FollowedFiles.Id> group) {
    deferred.keepOnly(files -> !group.contains(files));
    changes++;
  }

  /** Frees what is kept for files that no longer follow the log. No transaction may be open. */
  void forgetUnfollowed() {
    indexes.keepOnly(id -> files(id).isPresent());
    deferred.keepOnly(id -> files(id).filter(FollowedFiles::isCopying).isPresent());

    changes++;
  }
}
