package io.combline.hive.publish;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.StoredTableName.Role;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.sql.CutGuard;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.MergeOnReadQueries;
import io.combline.hive.views.SideView;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The stored tables that views read at the old cut, and that Hive has lost wholly or in part. Those
 * views would miss rows, with no error, until all of it is declared again.
 */
record LostPartitions(DesiredCatalog shown, List<StoredTableName> tables) {
  /**
   * Considers only the tables that are still wanted, since no others were inspected or are made
   * again.
   */
  static LostPartitions of(DesiredCatalog shown, DesiredCatalog wanted, ObservedCatalog observed) {
    Map<StoredTableName, TablePartitions> before =
        shown.storedTables().stream().collect(toMap(TablePartitions::table, s -> s));
    return new LostPartitions(
        shown,
        wanted.storedTables().stream()
            .filter(
                stored -> {
                  TablePartitions read = before.get(stored.table());
                  List<Long> needed = read == null ? List.of() : read.ids();
                  return observed.has(stored.table())
                      ? observed.missingPartitions(stored).stream().anyMatch(needed::contains)
                      : !needed.isEmpty();
                })
            .map(TablePartitions::table)
            .toList());
  }

  /** Returns the tokens of the definitions that read the lost partitions. */
  Set<String> tokens() {
    Set<Long> ids = tables.stream().map(StoredTableName::tableId).collect(toSet());
    return shown.fingerprints().entrySet().stream()
        .filter(view -> shown.idsReadBy(view.getKey()).anyMatch(ids::contains))
        .map(view -> CutGuard.tokenOf(view.getValue()))
        .collect(toSet());
  }

  /** Returns the merged views that read the lost partitions. Most of them read only the base. */
  List<ViewName> mergedViews(Namespace namespace) {
    Set<Long> ids = tables.stream().map(StoredTableName::tableId).collect(toSet());
    Set<Long> withoutBase =
        tables.stream()
            .filter(table -> table.role() == Role.BASE)
            .map(StoredTableName::tableId)
            .collect(toSet());
    return shown.views().values().stream()
        .filter(view -> ids.contains(view.tableId()) && !view.failing())
        .filter(
            view ->
                withoutBase.contains(view.tableId())
                    || !MergeOnReadQueries.merged(namespace, view.tableId(), view.fileSet())
                        .stagings()
                        .isEmpty())
        .map(view -> SideView.merged(namespace, shown.identity(), view).name())
        .toList();
  }
}
