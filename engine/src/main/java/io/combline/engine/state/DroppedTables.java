package io.combline.engine.state;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The dropped tables of the pending commit, indexed so that thousands of drops stay cheap. */
final class DroppedTables {
  private final UndoableMap<Long, DroppedTable> byId = new UndoableMap<>(TreeMap::new);
  private final Map<TableName, NavigableSet<Long>> idsByName = new HashMap<>();
  private final Set<String> views = new HashSet<>();

  /** The caller may read this map and control its transaction, but must not change its entries. */
  UndoableMap<Long, DroppedTable> byId() {
    return byId;
  }

  void reset(Map<Long, DroppedTable> all) {
    byId.reset(Map.of());
    idsByName.clear();
    views.clear();
    all.values().forEach(this::put);
  }

  void put(DroppedTable kept) {
    Table table = kept.table();
    remove(table.id());
    byId.put(table.id(), kept);
    idsByName.computeIfAbsent(table.name(), name -> new TreeSet<>()).add(table.id());
    viewOf(table).ifPresent(views::add);
  }

  void remove(long id) {
    DroppedTable old = byId.remove(id).orElse(null);
    if (old != null) {
      idsByName.computeIfPresent(
          old.table().name(), (name, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
      viewOf(old.table()).ifPresent(views::remove);
    }
  }

  private static Optional<String> viewOf(Table table) {
    return Optional.ofNullable(table.publishedName()).map(PublishedName::dotted);
  }

  boolean hasView(String name) {
    return views.contains(name);
  }

  Optional<Table> newestNamed(TableName name) {
    return Optional.ofNullable(idsByName.get(name))
        .flatMap(ids -> byId.get(ids.last()))
        .map(DroppedTable::table);
  }
}
