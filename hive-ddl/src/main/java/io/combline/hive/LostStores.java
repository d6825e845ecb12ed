package io.combline.hive;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.combline.hive.StoredTable.Role;
import io.combline.hive.sql.Guard;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The stored tables that a layout's views read, and that Hive lacks wholly or in part. Those views
 * would miss rows without an error until all of it is declared again.
 */
record LostStores(Layout shown, List<StoredTable> tables) {
  /** Only what is still wanted has been looked for, and only that is made again. */
  static LostStores of(Layout shown, Layout wanted, Inventory inventory) {
    Map<StoredTable, Store> before = shown.stores().stream().collect(toMap(Store::table, s -> s));
    return new LostStores(
        shown,
        wanted.stores().stream()
            .filter(
                store -> {
                  Store read = before.get(store.table());
                  List<Long> needed = read == null ? List.of() : read.partitions();
                  return inventory.has(store.table())
                      ? inventory.missingPartitions(store).stream().anyMatch(needed::contains)
                      : !needed.isEmpty();
                })
            .map(Store::table)
            .toList());
  }

  /** Of the definitions that read them. */
  Set<String> tokens() {
    Set<Long> ids = tables.stream().map(StoredTable::tableId).collect(toSet());
    return shown.fingerprints().entrySet().stream()
        .filter(view -> shown.idsReadBy(view.getKey()).anyMatch(ids::contains))
        .map(view -> Guard.tokenOf(view.getValue()))
        .collect(toSet());
  }

  /** Those that read them. */
  List<ViewName> mergedViews(Namespace namespace) {
    Set<Long> ids = tables.stream().map(StoredTable::tableId).collect(toSet());
    Set<Long> withoutBase =
        tables.stream()
            .filter(table -> table.role() == Role.BASE)
            .map(StoredTable::tableId)
            .collect(toSet());
    return shown.views().values().stream()
        .filter(view -> ids.contains(view.tableId()) && !view.failing())
        .filter(
            view ->
                withoutBase.contains(view.tableId())
                    || !Reductions.merged(namespace, view.tableId(), view.fileSet())
                        .stagings()
                        .isEmpty())
        .map(view -> SideView.merged(namespace, shown.identity(), view).name())
        .toList();
  }
}
