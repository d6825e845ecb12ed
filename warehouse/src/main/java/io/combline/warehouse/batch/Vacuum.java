package io.combline.warehouse.batch;

import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees the space of the rows that batches have deleted, in a warehouse that does not do so by
 * itself. It runs after a batch's commit. What is due follows from counts in the target, so a
 * process that applies a single batch does its share too.
 */
final class Vacuum {
  private static final Logger LOG = LoggerFactory.getLogger(Vacuum.class);

  /** Stands for the dead rows of a table that was loaded again. It is more than any table has. */
  static final long ALL_ROWS = 1L << 60;

  /** A table is due once it has this many dead rows, plus a share of its live ones. */
  private static final long LEAST_DEAD_ROWS = 1000;

  private static final double DEAD_SHARE = 0.1;
  private static final int WRITES_BETWEEN_BOOKKEEPING_VACUUMS = 60;

  /** Each temporary table leaves dead rows in these. */
  private static final List<String> CATALOG =
      List.of(
          "pg_class",
          "pg_attribute",
          "pg_type",
          "pg_depend",
          "pg_statistic",
          "gp_distribution_policy");

  private final BatchContext context;
  private final WarehouseConnection connection;

  Vacuum(BatchContext context) {
    this.context = context;
    this.connection = context.connection();
  }

  void run(BatchPlan plan) {
    vacuumTables(plan);
    vacuumBookkeeping(plan);
  }

  private void vacuumBookkeeping(BatchPlan plan) {
    List<SchemaBatch> dueSchemas =
        plan.schemas().stream()
            .filter(schema -> schema.offsets().passedMultipleOf(WRITES_BETWEEN_BOOKKEEPING_VACUUMS))
            .toList();
    for (SchemaBatch schema : dueSchemas) {
      TargetNames.BOOKKEEPING_TABLES.forEach(name -> vacuum(schema.table(name).qualified()));
    }
    if (!dueSchemas.isEmpty()) {
      // The server skips these with a warning unless the user owns the database.
      CATALOG.forEach(name -> vacuum("pg_catalog." + name));
    }
  }

  private void vacuumTables(BatchPlan plan) {
    // The most bloated go first, so that a batch which runs out of time starves no table.
    List<TargetTable> tables =
        plan.tables().stream()
            .filter(table -> table.loaded().deadRows() >= LEAST_DEAD_ROWS)
            .sorted(Comparator.comparingLong(table -> -table.loaded().deadRows()))
            .toList();
    for (TargetTable table : tables) {
      if (isDue(table) && context.budget().tryStartLoad() && vacuum(table.qualified())) {
        table.commit(table.record().with(table.loaded().withDeadRows(0)));
      }
    }
  }

  private boolean isDue(TargetTable table) {
    SqlQuery liveRows =
        SqlQuery.of(
            "SELECT reltuples FROM pg_class WHERE oid = CAST(? AS regclass)", table.qualified());
    double live = connection.list(liveRows, row -> row.getDouble(1)).get(0);
    return table.loaded().deadRows() >= LEAST_DEAD_ROWS + DEAD_SHARE * live;
  }

  private boolean vacuum(String table) {
    Optional<String> failure =
        connection.tryStep(() -> connection.executeOutsideTransaction("VACUUM ANALYZE " + table));
    failure.ifPresent(
        cause -> LOG.warn("{}: cannot vacuum {} yet. {}", context.source(), table, cause));
    return failure.isEmpty();
  }
}
