package io.combline.warehouse.migration;

import io.combline.warehouse.dialect.MariaDbDialect;
import io.combline.warehouse.dialect.PostgresFamilyDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.table.TargetTable;
import java.util.List;
import java.util.function.Supplier;

/**
 * Gives a table its source's current columns, and keeps as much as it can of what users have given
 * the table.
 */
public abstract class SchemaMigration {
  final WarehouseConnection connection;
  final ColumnChanges changes;
  final TargetTableSchema schema;

  SchemaMigration(WarehouseConnection connection, ColumnChanges changes) {
    this.connection = connection;
    this.changes = changes;
    this.schema = changes.schema();
  }

  public static SchemaMigration of(WarehouseConnection connection, ColumnChanges changes) {
    if (connection.dialect() instanceof PostgresFamilyDialect postgres) {
      return new PostgresMigration(connection, postgres, changes);
    }
    return connection.dialect() instanceof MariaDbDialect mariaDb
        ? new MariaDbMigration(connection, mariaDb, changes)
        : new AutocommitMigration(connection, changes);
  }

  /**
   * Changes a table whose rows stay those of its last batch, and returns its columns in its order.
   */
  public abstract List<TargetColumn> keepRows(TargetTable table);

  /** Whether {@link #replaceRows} can be part of the batch's transaction. */
  public abstract boolean replacesInTransaction();

  /**
   * Changes a table, gives it the rows of a work table, and returns its columns in its order.
   *
   * @param hide moves the table out of its readers' sight and returns its new name. A migration
   *     calls it before readers could find the table empty
   */
  public abstract List<TargetColumn> replaceRows(
      TargetTable table, TargetTable replacement, Supplier<TargetTable> hide);

  final void moveRows(TargetTable table, TargetTable replacement) {
    connection.deferringConstraints(
        () -> {
          table.deleteAllRows();
          table.insertFrom(replacement, schema, connection.dialect().quotedNames(schema.columns()));
        });
  }

  final void addColumns(TargetTable table) {
    for (TargetColumn column : changes.added()) {
      connection.execute(
          connection.dialect().addColumn(table.qualified(), column, changes.constant(column)));
    }
  }

  final void dropColumns(TargetTable table) {
    for (TargetColumn column : changes.dropped()) {
      connection.execute(connection.dialect().dropColumn(table.qualified(), column.name()));
    }
  }

  final void renameColumn(TargetTable table, String from, String to) {
    connection.execute(connection.dialect().renameColumn(table.qualified(), from, to));
  }
}
