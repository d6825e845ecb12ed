package io.combline.warehouse.migration;

import io.combline.warehouse.dialect.MariaDbDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.table.TargetTable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Migrates a table in MariaDB. One with users' indexes, triggers or comments is altered in place,
 * since a swap would lose those.
 */
final class MariaDbMigration extends AutocommitMigration {
  private final MariaDbDialect dialect;

  MariaDbMigration(WarehouseConnection connection, MariaDbDialect dialect, ColumnChanges changes) {
    super(connection, changes);
    this.dialect = dialect;
  }

  @Override
  void rewrite(TargetTable table) {
    if (!table.hasUserObjects()) {
      super.rewrite(table);
      return;
    }
    Map<TargetColumn, String> oldNames = new HashMap<>();
    changes.kept().forEach((column, old) -> oldNames.put(column, old.name()));
    Map<String, String> comments = comments(table);
    table.alterWithoutTransaction(() -> redefine(table, oldNames, comments));
  }

  @Override
  void replaceColumnsAndRows(
      TargetTable table, TargetTable replacement, Supplier<TargetTable> hide) {
    if (!table.hasUserObjects()) {
      super.replaceColumnsAndRows(table, replacement, hide);
      return;
    }
    // An empty copy is altered first, so that the table is untouched if its indexes do not
    // allow the new columns.
    TargetTable emptyCopy = table.schema().createLike(table);
    redefineByName(emptyCopy, comments(table));
    TargetTable hidden = hide.get();
    Map<String, String> comments = comments(hidden);
    hidden.alterWithoutTransaction(
        () -> {
          hidden.truncate();
          redefineByName(hidden, comments);
          moveRows(hidden, replacement);
          connection.execute(dialect.failOlderSnapshots(hidden.qualified()));
          hidden.analyze();
        });
  }

  /**
   * The server's catalog says which columns the table has, since after a crash its record does not
   * know.
   */
  private void redefineByName(TargetTable table, Map<String, String> comments) {
    Map<TargetColumn, String> oldNames = new HashMap<>();
    schema.columns().stream()
        .filter(column -> comments.containsKey(column.name()))
        .forEach(column -> oldNames.put(column, column.name()));
    redefine(table, oldNames, comments);
  }

  private void redefine(
      TargetTable table, Map<TargetColumn, String> oldNames, Map<String, String> comments) {
    connection.execute(
        dialect.redefineTable(table.qualified(), schema, oldNames, comments, changes::constant));
  }

  /** Returns the comment of every column that the table has, by the column's name. */
  private Map<String, String> comments(TargetTable table) {
    return connection
        .list(
            dialect.columnComments(table.schema().name(), table.name()),
            row -> Map.entry(row.getString(1), row.getString(2)))
        .stream()
        .collect(
            Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (first, second) -> second));
  }
}
