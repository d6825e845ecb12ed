package io.combline.warehouse.dialect;

import io.combline.core.model.ColumnType;
import io.combline.core.model.SourceTypeLimits;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetColumnType;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.sql.SqlTemplates;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The SQL that SingleStore and MariaDB share. A schema is a database in both. */
abstract class MySqlFamilyDialect implements WarehouseDialect {
  private static final int MAX_DECIMAL_SCALE = 30;

  /** Returns what ends every CREATE TABLE, with a space before it. */
  abstract String engineClause();

  @Override
  public List<String> sessionSettings() {
    return List.of("SET sql_mode = 'STRICT_ALL_TABLES'");
  }

  @Override
  public SqlQuery tlsVersion() {
    return SqlQuery.of("SHOW STATUS LIKE 'Ssl_version'");
  }

  @Override
  public String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  @Override
  public String literal(String text) {
    return SqlSyntax.singleQuoted(text);
  }

  @Override
  public String binaryLiteral(String hex) {
    return "x'" + hex + "'";
  }

  @Override
  public String asText(TargetColumn column, String value) {
    return column.isBinary() ? "HEX(" + value + ")" : "CAST(" + value + " AS CHAR)";
  }

  @Override
  public String joinTexts(List<String> texts) {
    return "CONCAT_WS(', ', " + String.join(", ", texts) + ")";
  }

  /** CAST takes few types here, and an INSERT converts the value by itself. */
  @Override
  public String cast(TargetColumn column, String value) {
    return value;
  }

  @Override
  public String now() {
    return "UTC_TIMESTAMP()";
  }

  @Override
  public String instantType() {
    return "DATETIME(6)";
  }

  @Override
  public String instantLiteral(long millis) {
    return "'" + SqlSyntax.inUtc(millis) + "'";
  }

  @Override
  public TargetColumnType sqlType(ColumnType type, long maxBytes, boolean inKey) {
    return switch (type.kind()) {
      case TIMESTAMP -> TargetColumnType.of("DATETIME(6)");
      case STRING ->
          TargetColumnType.unboundedText("LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
      case BINARY -> TargetColumnType.of("LONGBLOB");
      case DECIMAL ->
          type.scale() > MAX_DECIMAL_SCALE
              ? new TargetColumnType(
                  "VARCHAR(" + SourceTypeLimits.LONGEST_DECIMAL + ")",
                  true,
                  SourceTypeLimits.LONGEST_DECIMAL)
              : TargetColumnType.of(type.toString());
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DATE ->
          TargetColumnType.of(type.toString());
    };
  }

  @Override
  public String hexPrefix() {
    return "";
  }

  /** A binary value arrives as hexadecimal text in a variable, and SET decodes it. */
  @Override
  public String bulkLoad(
      String table,
      List<String> header,
      TargetTableSchema schema,
      Function<TargetColumn, String> nameInTable) {
    Stream<String> values =
        schema.columns().stream()
            .map(
                column ->
                    column.isBinary() ? "@" + column.changeName() : nameInTable.apply(column));
    List<TargetColumn> binary = schema.columns().stream().filter(TargetColumn::isBinary).toList();
    return SqlTemplates.render(
        "mysql/load-data",
        Map.of(
            "file",
            loadsGzip() ? "rows.gz" : "rows",
            "table",
            table,
            "columns",
            String.join(", ", Stream.concat(header.stream(), values).toList()),
            "decodings",
            SqlLists.commas(
                binary,
                column -> nameInTable.apply(column) + " = UNHEX(@" + column.changeName() + ")")));
  }

  @Override
  public String createSchema(String schema) {
    return "CREATE DATABASE IF NOT EXISTS " + quote(schema);
  }

  @Override
  public List<String> createBookkeepingTables(String schema) {
    return BookkeepingDdl.statements(
        quote(schema),
        "LONGTEXT",
        instantType(),
        " CHARACTER SET utf8mb4 COLLATE utf8mb4_bin" + engineClause());
  }

  @Override
  public SqlQuery listTables(String pattern) {
    return SqlQuery.fromTemplate("mysql/list-tables", pattern, pattern);
  }

  @Override
  public String tableOptions(TargetTableSchema schema) {
    return engineClause();
  }

  /** MariaDB prints only six digits of a FLOAT, so the value is made a DOUBLE first. */
  @Override
  public String exactValue(TargetColumn column, String value) {
    return column.isFloating()
        ? value + " * 1e0"
        : WarehouseDialect.super.exactValue(column, value);
  }

  @Override
  public String temporaryTableName(String schema, String name) {
    return qualified(schema, name);
  }

  /** Without a plain key, the join goes by a checksum of the columns that identify the row. */
  @Override
  public List<String> joinDefinitions(TargetTableSchema schema) {
    return schema.hasPlainKey() ? List.of() : List.of("digest BIGINT");
  }

  @Override
  public List<String> prepareJoins(String changeTable, TargetTableSchema schema) {
    return schema.hasPlainKey()
        ? List.of()
        : List.of(
            "UPDATE "
                + changeTable
                + " s SET s.digest = "
                + digest(schema, column -> "s." + column.changeName()));
  }

  private static String digest(TargetTableSchema schema, Function<TargetColumn, String> value) {
    return "CRC32(CONCAT_WS(',', "
        + SqlLists.commas(schema.identity(), column -> "CRC32(" + value.apply(column) + ")")
        + "))";
  }

  @Override
  public String sameRow(ChangeJoin join) {
    String columns = SqlLists.and(join.schema().identity(), column -> exactlyEqual(join, column));
    return join.schema().hasPlainKey()
        ? columns
        : join.changeAlias()
            + ".digest = "
            + digest(join.schema(), join::tableValue)
            + " AND "
            + columns;
  }

  /** The collation ignores trailing spaces, so the lengths of texts are compared too. */
  private static String exactlyEqual(ChangeJoin join, TargetColumn column) {
    return join.schema().typeOf(column).isText()
        ? "%s AND LENGTH(%s)%sLENGTH(%s)"
            .formatted(
                join.equal(column),
                join.tableValue(column),
                join.equalsOperator(),
                join.changeValue(column))
        : join.equal(column);
  }

  @Override
  public String deleteRows(ChangeJoin aliased) {
    ChangeJoin join = aliased.forDelete();
    return "DELETE %s FROM %s ON %s WHERE %s"
        .formatted(join.table(), joinedTables(join), sameRow(join), join.removesRow());
  }

  @Override
  public String updateRows(ChangeJoin join) {
    String assignments =
        SqlLists.commas(
            join.schema().outsideKey(),
            column -> join.tableValue(column) + " = " + updatedValue(join, column));
    return "UPDATE %s ON %s SET %s WHERE s.op = 'U'"
        .formatted(joinedTables(join), sameRow(join), assignments);
  }
}
