package io.combline.hive;

import io.combline.core.model.MergePlan;
import io.combline.core.model.TableFileSet;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.StoredTableName.Role;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.sql.PartRoute;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.Templates;
import io.combline.hive.views.MergeOnReadQueries;
import io.combline.hive.views.ViewCost;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the script of one merge. */
record MergeScript(Namespace namespace) {

  private static final int MOST_UNSORTED_PARTS = 64;

  String render(MergePlan plan, HiveServerInfo server) {
    TableFileSet input = plan.input();
    StoredTableName base = new StoredTableName(plan.tableId(), input.newest().number(), Role.BASE);
    List<TablePartitions> storedTables = new ArrayList<>(TablePartitions.of(plan.tableId(), input));
    if (storedTables.stream().noneMatch(stored -> stored.table().equals(base))) {
      storedTables.add(new TablePartitions(base, input.newest(), List.of()));
    }

    boolean mapJoin = ViewCost.fitsMapJoin(input);
    return Templates.render(
            "merge",
            Map.of(
                "server",
                server,
                "declarations",
                new CatalogStatements(namespace).declare(storedTables, server),
                "base",
                namespace.qualified(base.name()),
                "route",
                route(plan),
                "mapJoin",
                mapJoin,
                "sorted",
                !mapJoin || plan.splitPoints().size() >= MOST_UNSORTED_PARTS,
                "query",
                MergeOnReadQueries.merge(namespace, plan.tableId(), input)))
        + "\n";
  }

  private static PartRoute route(MergePlan plan) {
    TableFileSet input = plan.input();
    return input
        .partitioning()
        .map(by -> field(input, by.columnId()))
        .map(
            time -> PartRoute.ofPeriods(plan.newPart(), time, keyFields(input), plan.splitPoints()))
        .orElseGet(() -> PartRoute.of(plan.newPart(), keyFields(input), plan.splitPoints()));
  }

  private static List<StoredField> keyFields(TableFileSet input) {
    return input.schema().key().stream().map(id -> field(input, id)).toList();
  }

  private static StoredField field(TableFileSet input, int columnId) {
    return StoredField.of(input.schema().column(columnId)).encoded(input.newest().layout().times());
  }
}
