package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlTemplates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The statements that apply a batch's net changes to one table. The changes are first loaded into a
 * temporary table, the change table, which has the table's columns after these:
 *
 * <ul>
 *   <li>{@code op} is I for an insert, D for a delete and U for an update of some columns.
 *   <li>{@code expected} is how many rows with this key the table should have. Without a key, it is
 *       how many equal rows are deleted.
 *   <li>{@code line} numbers the changes, and {@code seqno} is the source's transaction.
 *   <li>{@code mask} has a digit for each column, which is 1 if the update sets it, if only to
 *       NULL.
 * </ul>
 */
public interface ChangeStatements extends SqlSyntax {
  /** Returns the name by which statements refer to a temporary table. */
  default String temporaryTableName(String schema, String name) {
    return name;
  }

  /**
   * Creates a temporary table whose rows outlast a commit. It is spread over the nodes like the
   * table, so that joins stay on their node.
   */
  default String createTemporaryTable(String name, String definitions, TargetTableSchema schema) {
    return "CREATE TEMPORARY TABLE " + name + " (" + definitions + ")";
  }

  default String createChangeTable(String name, TargetTableSchema schema) {
    List<String> definitions = new ArrayList<>();
    definitions.add("op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT");
    definitions.add("mask VARCHAR(" + schema.columns().size() + ")");
    definitions.addAll(joinDefinitions(schema));
    definitions.add(changeDefinitions(schema));
    return createTemporaryTable(name, String.join(", ", definitions), schema);
  }

  /** Returns the further columns and indexes of a change table that {@link #sameRow} needs. */
  default List<String> joinDefinitions(TargetTableSchema schema) {
    return List.of();
  }

  /** Creates the table for {@link #saveDuplicates}. */
  default String createDuplicatesTable(String name, TargetTableSchema schema) {
    return createTemporaryTable(name, changeDefinitions(schema), schema);
  }

  private static String changeDefinitions(TargetTableSchema schema) {
    return SqlLists.commas(
        schema.columns(), column -> column.changeName() + " " + column.sqlType());
  }

  /** Makes joins with a loaded change table fast. */
  default List<String> prepareJoins(String changeTable, TargetTableSchema schema) {
    return List.of();
  }

  /**
   * Returns the condition that a change is about a row. It always has one plain equality, which the
   * server can join on.
   */
  String sameRow(ChangeJoin join);

  /** Returns both tables with the JOIN between them. */
  default String joinedTables(ChangeJoin join) {
    return join.aliasedTable() + " JOIN " + join.aliasedChanges();
  }

  /** Returns the table as the inner side of a join on its plain key. */
  default String tableByKey(ChangeJoin join) {
    return join.aliasedTable();
  }

  /**
   * Records each change that does not find the table as the source had it.
   *
   * @param name the table's name as the conflicts should show it
   * @param ofDeletes false to leave out the changes that should delete a row by a plain key
   */
  default String recordConflicts(
      ChangeJoin join, String conflictsTable, String source, String name, boolean ofDeletes) {
    TargetTableSchema schema = join.schema();
    List<String> keyTexts =
        schema.identity().stream()
            .map(column -> "COALESCE(" + asText(column, join.changeValue(column)) + ", 'NULL')")
            .toList();
    Map<String, Object> variables = joinVariables(join);
    variables.putAll(
        Map.of(
            "conflicts",
            conflictsTable,
            "source",
            literal(source),
            "name",
            literal(name),
            "keyText",
            joinTexts(keyTexts),
            "now",
            now(),
            "hasKey",
            schema.hasKey(),
            "hasPlainKey",
            schema.hasPlainKey()));
    if (schema.hasPlainKey()) {
      variables.put("ofDeletes", ofDeletes);
      variables.put("tableByKey", tableByKey(join));
      variables.put("firstKeyColumn", join.tableValue(schema.key().get(0)));
    }
    return SqlTemplates.render("common/record-conflicts", variables);
  }

  /**
   * In a table without a key, a DELETE takes every copy of a row. This saves the copies that should
   * stay.
   */
  default String saveDuplicates(ChangeJoin join, String duplicatesTable) {
    Map<String, Object> variables = joinVariables(join);
    variables.put("duplicates", duplicatesTable);
    variables.put("columns", changeColumns(join));
    variables.put("values", SqlLists.commas(join.schema().columns(), join::changeValue));
    return SqlTemplates.render("common/save-duplicates", variables);
  }

  /** Deletes the rows that the changes delete or replace. */
  String deleteRows(ChangeJoin join);

  /** Inserts the new rows, and in a table without a key also the saved duplicates. */
  default String insertRows(ChangeJoin join, String duplicatesTable) {
    return SqlTemplates.render(
        "common/insert-rows",
        Map.of(
            "table",
            join.table(),
            "tableColumns",
            columnList(join.schema().columns()),
            "columns",
            changeColumns(join),
            "changes",
            join.changeTable(),
            "duplicates",
            duplicatesTable,
            "hasKey",
            join.schema().hasKey()));
  }

  /** Applies the updates that set only some columns. */
  default String updateRows(ChangeJoin join) {
    String assignments =
        SqlLists.commas(
            join.schema().outsideKey(),
            column -> quote(column.name()) + " = " + updatedValue(join, column));
    return "UPDATE %s AS t SET %s FROM %s s WHERE s.op = 'U' AND %s"
        .formatted(join.table(), assignments, join.changeTable(), sameRow(join));
  }

  /** Returns the change's value where its mask sets the column, and otherwise the row's own. */
  default String updatedValue(ChangeJoin join, TargetColumn column) {
    int digit = join.schema().sourceIndex(column) + 1;
    return "CASE WHEN SUBSTR(s.mask, "
        + digit
        + ", 1) = '1' THEN "
        + join.changeValue(column)
        + " ELSE "
        + join.tableValue(column)
        + " END";
  }

  private Map<String, Object> joinVariables(ChangeJoin join) {
    return new HashMap<>(
        Map.of(
            "changes",
            join.changeTable(),
            "joinedTables",
            joinedTables(join),
            "sameRow",
            sameRow(join)));
  }

  private static String changeColumns(ChangeJoin join) {
    return SqlLists.commas(join.schema().columns(), TargetColumn::changeName);
  }
}
