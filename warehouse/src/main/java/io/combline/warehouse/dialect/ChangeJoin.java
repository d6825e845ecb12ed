package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.sql.SqlLists;

/** A table and its change table, with the aliases that they have in one statement. */
public record ChangeJoin(
    SqlSyntax syntax,
    TargetTableSchema schema,
    String table,
    String tableAlias,
    String changeTable,
    String changeAlias) {
  /** Returns the join with the aliases {@code t} and {@code s}, which the templates use. */
  public static ChangeJoin of(
      SqlSyntax syntax, TargetTableSchema schema, String table, String changeTable) {
    return new ChangeJoin(syntax, schema, table, "t", changeTable, "s");
  }

  /**
   * In a DELETE, Vertica takes no alias for the table, and MariaDB takes none without a default
   * database. The table then goes by its own name, so the change table needs an alias that no table
   * can have.
   */
  ChangeJoin forDelete() {
    return new ChangeJoin(
        syntax, schema, table, table, changeTable, TargetNames.WORK_PREFIX + "row");
  }

  String aliasedTable() {
    return tableAlias.equals(table) ? table : table + " " + tableAlias;
  }

  String aliasedChanges() {
    return changeTable + " " + changeAlias;
  }

  String tableValue(TargetColumn column) {
    return tableAlias + "." + syntax.quote(column.name());
  }

  String changeValue(TargetColumn column) {
    return changeAlias + "." + column.changeName();
  }

  String tableIdentity() {
    return SqlLists.commas(schema.identity(), this::tableValue);
  }

  String changeIdentity() {
    return SqlLists.commas(schema.identity(), this::changeValue);
  }

  /** Compares one column of the two. Where the key is not plain, NULL must match NULL. */
  String equal(TargetColumn column) {
    return tableValue(column) + equalsOperator() + changeValue(column);
  }

  String equalsOperator() {
    return schema.hasPlainKey() ? " = " : " <=> ";
  }

  /**
   * Selects the changes that remove a row. With a key, an insert first removes the row that it
   * replaces.
   */
  String removesRow() {
    return changeAlias + (schema.hasKey() ? ".op <> 'U'" : ".op = 'D'");
  }
}
