package io.combline.engine.copy;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.engine.state.PendingCommit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Has parents copied before the tables that they cascade to. A cascade finds a table's rows by
 * those of its parent, so one that passes through a parent without a copy would spoil the child's.
 */
final class CopyOrder {
  private final PendingCommit pending;
  private final Predicate<Table> worthWaitingFor;

  /** By table id, these are the parents that it had when its copy was last about to begin. */
  private final Map<Long, List<TableName>> parents = new HashMap<>();

  CopyOrder(PendingCommit pending, Predicate<Table> worthWaitingFor) {
    this.pending = pending;
    this.worthWaitingFor = worthWaitingFor;
  }

  void learn(Table table, TableSchema schema) {
    parents.put(table.id(), parentsIn(schema));
  }

  private static List<TableName> parentsIn(TableSchema schema) {
    return schema.cascadingKeys().stream().map(ForeignKey::parent).toList();
  }

  /** The tables of a cycle are copied side by side, since none of them can come first. */
  boolean mustWait(Table table) {
    return parentsOf(table)
        .anyMatch(
            parent ->
                !parent.current()
                    && mayHaveParents(parent)
                    && worthWaitingFor.test(parent)
                    && !descendsFrom(parent, table, new HashSet<>()));
  }

  /** No table waits for a parent that no cascade reaches, since the log has all its changes. */
  private boolean mayHaveParents(Table table) {
    return knownParents(table).map(names -> !names.isEmpty()).orElse(true);
  }

  private Optional<List<TableName>> knownParents(Table table) {
    return Optional.ofNullable(parents.get(table.id()))
        .or(() -> table.following().map(files -> parentsIn(files.schema().inSource())));
  }

  private Stream<Table> parentsOf(Table table) {
    return knownParents(table).orElse(List.of()).stream()
        .flatMap(name -> pending.table(name).stream());
  }

  private boolean descendsFrom(Table table, Table ancestor, Set<Long> visited) {
    return table.id() == ancestor.id()
        || (visited.add(table.id())
            && parentsOf(table).anyMatch(parent -> descendsFrom(parent, ancestor, visited)));
  }
}
