package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The statements that create, alter, fill and inspect tables. */
public interface TableStatements extends SqlSyntax {
  default String createSchema(String schema) {
    return "CREATE SCHEMA IF NOT EXISTS " + quote(schema);
  }

  /**
   * Creates the three tables in which Combline keeps its position, its tables' records and the
   * conflicts.
   */
  List<String> createBookkeepingTables(String schema);

  /**
   * Gives each schema that is LIKE the pattern: once with NULL, and once with each table or view of
   * it.
   */
  SqlQuery listTables(String pattern);

  default String createTable(String table, TargetTableSchema schema) {
    return "CREATE TABLE " + table + " " + tableDefinition(schema, keyClause(schema));
  }

  /**
   * Creates a table that only this connection needs to read. It is temporary if there is a {@link
   * #temporarySchema}.
   */
  default String createPrivateTable(String table, TargetTableSchema schema) {
    return createTable(table, schema);
  }

  /** Returns the schema in which the server keeps all temporary tables, if it has one. */
  default Optional<String> temporarySchema() {
    return Optional.empty();
  }

  /** Returns what follows the table's name in CREATE TABLE. */
  default String tableDefinition(TargetTableSchema schema, Optional<String> keyClause) {
    return "("
        + SqlLists.commas(schema.columns(), this::columnDefinition)
        + keyClause.map(key -> ", " + key).orElse("")
        + ")"
        + tableOptions(schema);
  }

  private String columnDefinition(TargetColumn column) {
    return quote(column.name()) + " " + column.sqlType();
  }

  /** Returns the table's key as the last entry of its list of columns. */
  default Optional<String> keyClause(TargetTableSchema schema) {
    return schema.hasPlainKey()
        ? Optional.of("PRIMARY KEY (" + columnList(schema.key()) + ")")
        : Optional.empty();
  }

  /** Returns what follows the list of columns, with a space before it. */
  default String tableOptions(TargetTableSchema schema) {
    return "";
  }

  /** Creates an empty table with the columns and indexes of another. */
  default String createTableLike(String table, String model) {
    return "CREATE TABLE " + table + " LIKE " + model;
  }

  default String dropTable(String table) {
    return "DROP TABLE IF EXISTS " + table;
  }

  default String truncate(String table) {
    return "TRUNCATE TABLE " + table;
  }

  default String deleteAllRows(String table) {
    return "DELETE FROM " + table;
  }

  /**
   * @param constant the value of the rows that the table has already
   */
  default String addColumn(String table, TargetColumn column, String constant) {
    return "ALTER TABLE "
        + table
        + " ADD COLUMN "
        + columnDefinition(column)
        + (constant.equals("NULL") ? "" : " DEFAULT " + constant);
  }

  default String dropColumn(String table, String name) {
    return "ALTER TABLE " + table + " DROP COLUMN " + quote(name);
  }

  default boolean canDropColumns(TargetTableSchema schema) {
    return true;
  }

  default String renameColumn(String table, String from, String to) {
    return "ALTER TABLE " + table + " RENAME COLUMN " + quote(from) + " TO " + quote(to);
  }

  /**
   * @param schema is the table's own, unless the dialect moves a table to another schema by
   *     renaming it
   */
  default String renameTable(String table, String schema, String name) {
    return "ALTER TABLE " + table + " RENAME TO " + quote(name);
  }

  default boolean canMoveTablesBetweenSchemas() {
    return false;
  }

  /**
   * Moves a table to another schema under the same name, in a dialect where {@link #renameTable}
   * cannot.
   */
  default Optional<String> setSchema(String table, String schema) {
    return Optional.empty();
  }

  /**
   * Gives the statements that must run before {@link #setSchema}, so that no index finds its name
   * taken.
   */
  default SqlQuery indexRenames(String table, String schema) {
    return SqlQuery.NO_ROWS;
  }

  /**
   * Gives true if the table has something with which the server refuses to move it to another
   * schema.
   */
  default SqlQuery isTiedToSchema(String schema, String name) {
    return SqlQuery.NO_ROWS;
  }

  /**
   * Drops a table, and gives its name to another of the same schema.
   *
   * @param freeName a name that the old table may have meanwhile
   */
  default List<String> swapTables(String schema, String name, String replacement, String freeName) {
    return List.of(
        "DROP TABLE " + qualified(schema, name),
        renameTable(qualified(schema, replacement), schema, name));
  }

  /**
   * Makes a snapshot that is older than the table's rows get an error from it, instead of no rows.
   */
  default List<String> failOlderSnapshots(String table) {
    return List.of();
  }

  /** Updates the planner's statistics after a load. */
  default List<String> analyze(String table) {
    return List.of();
  }

  /** Copies all rows between two tables that have the same columns. */
  default String copyRows(String table, List<TargetColumn> columns, String from) {
    return "INSERT INTO %s (%s) SELECT %2$s FROM %3$s".formatted(table, columnList(columns), from);
  }

  /**
   * Fills a table from another whose columns may differ.
   *
   * @param values for each of the schema's columns, a column of {@code from} or a constant
   */
  default String insertConverted(
      String table, TargetTableSchema schema, List<String> values, String from) {
    return "INSERT INTO "
        + table
        + " ("
        + columnList(schema.columns())
        + ") "
        + selectConverted(schema, values, from);
  }

  /** Returns the query of {@link #insertConverted}. */
  default String selectConverted(TargetTableSchema schema, List<String> values, String from) {
    List<String> casts =
        IntStream.range(0, values.size())
            .mapToObj(i -> cast(schema.columns().get(i), values.get(i)))
            .toList();
    return "SELECT " + String.join(", ", casts) + " FROM " + from;
  }

  /** Reads every row, in a form that loses nothing on its way through the driver. */
  default String selectAllRows(String table, TargetTableSchema schema) {
    return "SELECT "
        + SqlLists.commas(
            schema.columns(), column -> exactValue(column, "t." + quote(column.name())))
        + " FROM "
        + table
        + " t";
  }

  /**
   * Dates and times are read as text, since drivers would move them through the JVM's time zone.
   */
  default String exactValue(TargetColumn column, String value) {
    return column.isTime() ? asText(column, value) : value;
  }

  /**
   * Gives true if users have given the table an index, a view or anything else that a new table
   * with the same grants would lack.
   */
  default SqlQuery hasUserObjects(String schema, String name) {
    return SqlQuery.NO_ROWS;
  }

  /**
   * Names the foreign keys that would change other rows when Combline deletes or updates this
   * table's.
   */
  default SqlQuery cascadingKeys(String table) {
    return SqlQuery.NO_ROWS;
  }

  /**
   * Gives true if the table has an access policy that Combline cannot carry over to another table
   * or name.
   */
  default SqlQuery hasAccessPolicy(String schema, String name) {
    return SqlQuery.NO_ROWS;
  }
}
