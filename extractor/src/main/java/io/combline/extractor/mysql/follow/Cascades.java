package io.combline.extractor.mysql.follow;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Finds the followed tables that a change of a parent's rows may reach through cascading foreign
 * keys. The server does not log what a cascade does, so those tables must be copied again.
 *
 * <p>The foreign keys of followed tables are known as of the reader's position. Those of unfollowed
 * ancestors come from the catalog as it is now.
 */
public final class Cascades {
  private record Edge(TableName child, ForeignKey key) {}

  private final FollowedTables tables;
  private final Lookups lookups;
  private final Map<TableName, Optional<List<ForeignKey>>> fromCatalog = new HashMap<>();
  private final Map<TableName, List<Edge>> byParent = new HashMap<>();
  private long generation = -1;

  public Cascades(FollowedTables tables, Lookups lookups) {
    this.tables = tables;
    this.lookups = lookups;
  }

  /** Returns a live view of the parents that are watched, as of the last rows that were read. */
  public Set<TableName> parents() {
    return Collections.unmodifiableSet(byParent.keySet());
  }

  public boolean watchesDeletes(TableName parent) {
    return edges(parent).stream().anyMatch(edge -> edge.key().changesOnDelete());
  }

  /** Returns the parent's columns whose change cascades. */
  public List<String> watchedColumns(TableName parent) {
    return edges(parent).stream()
        .filter(edge -> edge.key().changesOnUpdate())
        .flatMap(edge -> edge.key().parentColumns().stream())
        .distinct()
        .toList();
  }

  public void deleted(TableName parent) {
    spread(
        parent,
        ForeignKey::changesOnDelete,
        true,
        "a delete in " + parent + " may have cascaded to it");
  }

  /**
   * Handles an update of a parent's rows.
   *
   * @param changed says whether the column of that name changed
   */
  public void updated(TableName parent, Predicate<String> changed) {
    spread(
        parent,
        key -> key.changesOnUpdate() && key.parentColumns().stream().anyMatch(changed),
        false,
        "a change of a key in " + parent + " may have cascaded to it");
  }

  /**
   * Handles DDL that may have changed a table's foreign keys.
   *
   * @param loosened whether it may have dropped or renamed foreign keys, or what they refer to. The
   *     present catalog then says nothing about the cascades that ran before this DDL.
   */
  public void redefined(TableName table, boolean loosened) {
    edges(table);
    boolean lookedUp =
        (fromCatalog.containsKey(table) && tables.schema(table).isEmpty())
            || edges(table).stream().anyMatch(edge -> tables.schema(edge.child()).isEmpty());
    if (loosened && lookedUp) {
      spread(
          table,
          key -> true,
          true,
          "the foreign keys that cascade to it through " + table + " changed");
    }
    if (lookedUp || fromCatalog.containsKey(table)) {
      fromCatalog.clear();
      tables.invalidate();
    }
  }

  private void spread(
      TableName parent, Predicate<ForeignKey> fires, boolean deletes, String reason) {
    Set<TableName> reached = new TreeSet<>();
    Deque<Edge> toVisit =
        new ArrayDeque<>(edges(parent).stream().filter(edge -> fires.test(edge.key())).toList());
    while (!toVisit.isEmpty()) {
      TableName child = toVisit.remove().child();
      if (reached.add(child)) {
        edges(child).stream()
            .filter(edge -> deletes || edge.key().changesOnUpdate())
            .forEach(toVisit::add);
      }
    }
    reached.forEach(child -> tables.lost(child, reason));
  }

  private List<Edge> edges(TableName parent) {
    if (generation != tables.generation()) {
      rebuild();
      generation = tables.generation();
      // A parent that could not be read is looked up again next time, when the grant may exist.
      List<TableName> unreadable =
          fromCatalog.keySet().stream()
              .filter(table -> Optional.empty().equals(fromCatalog.get(table)))
              .toList();
      unreadable.forEach(fromCatalog::remove);
      unreadable.forEach(
          table ->
              spread(
                  table,
                  key -> true,
                  true,
                  "its parent "
                      + table
                      + " cannot be watched: it is damaged, or the SELECT privilege on it is missing"));
    }
    return byParent.getOrDefault(parent, List.of());
  }

  private void rebuild() {
    byParent.clear();
    Deque<TableName> toVisit = new ArrayDeque<>();
    tables.all().stream()
        .filter(table -> !table.foreignKeys().isEmpty())
        .forEach(table -> toVisit.add(table.name()));
    Set<TableName> visited = new HashSet<>(toVisit);
    while (!toVisit.isEmpty()) {
      TableName child = toVisit.remove();
      List<ForeignKey> keys =
          tables
              .schema(child)
              .map(TableSchema::foreignKeys)
              .or(() -> fromCatalog.computeIfAbsent(child, lookups::foreignKeys))
              .orElse(List.of());
      for (ForeignKey key : keys) {
        if (key.changesOnDelete() || key.changesOnUpdate()) {
          byParent
              .computeIfAbsent(key.parent(), unused -> new ArrayList<>())
              .add(new Edge(child, key));
          if (visited.add(key.parent())) {
            toVisit.add(key.parent());
          }
        }
      }
    }
  }
}
