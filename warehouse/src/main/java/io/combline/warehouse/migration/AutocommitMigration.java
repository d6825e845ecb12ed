package io.combline.warehouse.migration;

import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.List;
import java.util.function.Supplier;

/**
 * Migrates a table in a warehouse whose DDL commits by itself. A table that cannot simply be
 * altered is swapped for a new one.
 */
class AutocommitMigration extends SchemaMigration {
  AutocommitMigration(WarehouseConnection connection, ColumnChanges changes) {
    super(connection, changes);
  }

  @Override
  public List<TargetColumn> keepRows(TargetTable table) {
    boolean simple = isSimple();
    if (!simple || !changes.dropped().isEmpty() || !changes.renamed().isEmpty()) {
      table.requireNoAccessPolicy();
    }
    if (!simple) {
      rewrite(table);
      return schema.columns();
    }
    table.alterWithoutTransaction(
        () -> {
          // Columns are added first, since a table cannot be without columns.
          addColumns(table);
          dropColumns(table);
          changes
              .renamed()
              .forEach(column -> renameColumn(table, changes.old(column).name(), column.name()));
        });
    return changes.inTableOrder();
  }

  /** Whether it is enough to add, drop and rename columns. */
  private boolean isSimple() {
    return changes.retyped().isEmpty()
        && !changes.changesKey()
        && !changes.reusesNames()
        && changes.keepsOrder()
        && (changes.dropped().isEmpty() || connection.dialect().canDropColumns(schema));
  }

  /** Gives a table any other columns, and converts its rows. */
  void rewrite(TargetTable table) {
    TargetTable replacement = table.schema().createWorkTable(schema);
    replacement.insertFrom(table, schema, changes.valuesFromOldTable());
    replacement.analyze();
    swap(table, replacement);
  }

  @Override
  public boolean replacesInTransaction() {
    return changes.sameColumns() && changes.keepsOrder();
  }

  @Override
  public List<TargetColumn> replaceRows(
      TargetTable table, TargetTable replacement, Supplier<TargetTable> hide) {
    if (replacesInTransaction()) {
      moveRows(table, replacement);
      return changes.inTableOrder();
    }
    replaceColumnsAndRows(table, replacement, hide);
    return schema.columns();
  }

  void replaceColumnsAndRows(
      TargetTable table, TargetTable replacement, Supplier<TargetTable> hide) {
    swap(table, replacement);
  }

  private void swap(TargetTable table, TargetTable replacement) {
    WarehouseDialect dialect = connection.dialect();
    SchemaBatch in = table.schema();
    connection.execute(dialect.failOlderSnapshots(replacement.qualified()));
    table.alterWithoutTransaction(
        () ->
            connection.execute(
                dialect.swapTables(
                    in.name(), table.name(), replacement.name(), in.newWorkName().name())));
  }
}
