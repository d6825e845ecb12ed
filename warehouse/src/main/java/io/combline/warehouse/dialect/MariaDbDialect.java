package io.combline.warehouse.dialect;

import io.combline.warehouse.driver.MySqlProtocolDriver;
import io.combline.warehouse.driver.WarehouseDriver;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.sql.SqlTemplates;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** MariaDB. A table is in InnoDB, and has an index on its key. */
public class MariaDbDialect extends MySqlFamilyDialect {
  /** The name of the index on a key with text or binary columns, which cannot be a primary key. */
  private static final String PREFIX_INDEX = "combline_key";

  /**
   * An index holds 3,072 bytes, and a character takes up to four. The rest is for other columns.
   */
  private static final int INDEXED_CHARACTERS = 700;

  @Override
  public String name() {
    return "mariadb";
  }

  @Override
  public WarehouseDriver driver(WarehouseSettings settings) {
    return new MySqlProtocolDriver(settings, name(), "jdbc:mariadb://dwh:3306/");
  }

  @Override
  public List<String> sessionSettings() {
    // Combline's deletes must not cascade into other tables.
    return Stream.concat(super.sessionSettings().stream(), Stream.of("SET foreign_key_checks = 0"))
        .toList();
  }

  @Override
  public List<String> limitLockWaits(Duration limit) {
    return List.of(
        "SET lock_wait_timeout = %s, innodb_lock_wait_timeout = %1$s".formatted(limit.toSeconds()));
  }

  @Override
  public List<String> stopLockWaits() {
    return limitLockWaits(Duration.ZERO);
  }

  @Override
  public SqlQuery missingPrerequisites() {
    return SqlQuery.fromTemplate("mariadb/missing-settings");
  }

  @Override
  String engineClause() {
    return " ENGINE=InnoDB";
  }

  @Override
  public Optional<String> keyClause(TargetTableSchema schema) {
    if (!hasLongKey(schema)) {
      return super.keyClause(schema);
    }
    String prefix = "(" + INDEXED_CHARACTERS / schema.key().size() + ")";
    String parts =
        SqlLists.commas(
            schema.key(), column -> quote(column.name()) + (isLong(schema, column) ? prefix : ""));
    return Optional.of("KEY " + PREFIX_INDEX + " (" + parts + ")");
  }

  private static boolean hasLongKey(TargetTableSchema schema) {
    return schema.key().stream().anyMatch(column -> isLong(schema, column));
  }

  private static boolean isLong(TargetTableSchema schema, TargetColumn column) {
    return schema.typeOf(column).isText() || column.isBinary();
  }

  @Override
  public String renameTable(String table, String schema, String name) {
    return "ALTER TABLE " + table + " RENAME TO " + qualified(schema, name);
  }

  @Override
  public boolean canMoveTablesBetweenSchemas() {
    return true;
  }

  @Override
  public SqlQuery isTiedToSchema(String schema, String name) {
    return SqlQuery.of(
        "SELECT TRUE FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?",
        schema,
        name);
  }

  @Override
  public List<String> swapTables(String schema, String name, String replacement, String freeName) {
    String old = qualified(schema, freeName);
    return List.of(
        "RENAME TABLE %s TO %s, %s TO %1$s"
            .formatted(qualified(schema, name), old, qualified(schema, replacement)),
        "DROP TABLE " + old);
  }

  @Override
  public List<String> failOlderSnapshots(String table) {
    return List.of("ALTER TABLE " + table + " FORCE");
  }

  @Override
  public List<String> analyze(String table) {
    return List.of("ANALYZE TABLE " + table);
  }

  @Override
  public SqlQuery hasUserObjects(String schema, String name) {
    return SqlQuery.of(
        SqlTemplates.render(
            "mariadb/has-user-objects", Map.of("schema", literal(schema), "name", literal(name))));
  }

  /** Gives the name and the comment of each column that a table has. */
  public SqlQuery columnComments(String schema, String name) {
    return SqlQuery.of(
        "SELECT column_name, column_comment FROM information_schema.columns WHERE table_schema = ? AND table_name = ?",
        schema,
        name);
  }

  /**
   * Gives a table all of a schema's columns, their order and its key, in one statement.
   *
   * @param oldNames for each column that the table has already, its present name
   * @param comments the comment of every column that the table has now, by its present name
   * @param defaults gives the constant for a column that is added
   */
  public String redefineTable(
      String table,
      TargetTableSchema schema,
      Map<TargetColumn, String> oldNames,
      Map<String, String> comments,
      Function<TargetColumn, String> defaults) {
    List<String> clauses =
        new ArrayList<>(
            List.of("DROP INDEX IF EXISTS `PRIMARY`", "DROP INDEX IF EXISTS " + PREFIX_INDEX));
    comments.keySet().stream()
        .filter(name -> !oldNames.containsValue(name))
        .forEach(name -> clauses.add("DROP COLUMN " + quote(name)));
    String position = "FIRST";
    for (TargetColumn column : schema.columns()) {
      String definition = quote(column.name()) + " " + column.sqlType();
      String oldName = oldNames.get(column);
      // CHANGE drops the column's comment unless the statement repeats it.
      clauses.add(
          oldName == null
              ? "ADD %s DEFAULT %s %s".formatted(definition, defaults.apply(column), position)
              : "CHANGE %s %s COMMENT %s %s"
                  .formatted(
                      quote(oldName),
                      definition,
                      literal(comments.getOrDefault(oldName, "")),
                      position));
      position = "AFTER " + quote(column.name());
    }
    keyClause(schema).ifPresent(key -> clauses.add("ADD " + key));
    return "ALTER TABLE " + table + " " + String.join(", ", clauses) + ", ALGORITHM = COPY";
  }

  @Override
  public String createTemporaryTable(String name, String definitions, TargetTableSchema schema) {
    return super.createTemporaryTable(name, definitions, schema) + engineClause();
  }

  @Override
  public List<String> joinDefinitions(TargetTableSchema schema) {
    return schema.hasPlainKey()
        ? List.of()
        : Stream.concat(super.joinDefinitions(schema).stream(), Stream.of("KEY (digest)")).toList();
  }

  /**
   * MariaDB has no hash join, so a join must use an index even if the statistics say that a table
   * is tiny.
   */
  @Override
  public String joinedTables(ChangeJoin join) {
    return join.schema().hasPlainKey()
        ? join.aliasedChanges() + " STRAIGHT_JOIN " + tableByKey(join)
        : join.aliasedTable() + " STRAIGHT_JOIN " + join.aliasedChanges() + " FORCE INDEX (digest)";
  }

  @Override
  public String tableByKey(ChangeJoin join) {
    return join.aliasedTable()
        + " FORCE INDEX ("
        + (hasLongKey(join.schema()) ? PREFIX_INDEX : "PRIMARY")
        + ")";
  }
}
