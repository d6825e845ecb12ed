package io.combline.warehouse.dialect;

import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import io.combline.warehouse.driver.PostgresDriver;
import io.combline.warehouse.driver.WarehouseDriver;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetColumnType;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.sql.SqlTemplates;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The SQL that PostgreSQL and Greenplum share. */
public abstract class PostgresFamilyDialect implements WarehouseDialect {
  /** Every table has these columns, or has had them in some version. */
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("cmax", "cmin", "ctid", "gp_segment_id", "oid", "tableoid", "xmax", "xmin");

  private final boolean hasRowSecurity;

  PostgresFamilyDialect(boolean hasRowSecurity) {
    this.hasRowSecurity = hasRowSecurity;
  }

  /** Greenplum 6 is built on a version of PostgreSQL from before row security. */
  static boolean serverHasRowSecurity(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= 10;
  }

  public boolean hasRowSecurity() {
    return hasRowSecurity;
  }

  /**
   * Loads rows into a table that this subtransaction has created or truncated, frozen if the server
   * can do that.
   */
  public abstract String copyIntoEmptyTable(String table, TargetTableSchema schema);

  /** Gives the transactions whose snapshot may lack the given one, each with its process id. */
  public abstract SqlQuery snapshotsBefore(long transactionId);

  /** Whether rows are spread over nodes by columns that ALTER TABLE cannot change. */
  public abstract boolean distributesRows();

  /** Whether a table has storage options only if a user has set them. */
  abstract boolean createsTablesWithoutOptions();

  @Override
  public WarehouseDriver driver(WarehouseSettings settings) {
    return new PostgresDriver(settings, name());
  }

  @Override
  public List<String> sessionSettings() {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "SET default_transaction_isolation = 'read committed'",
                "SET extra_float_digits = 3",
                "SET statement_timeout = 0"));
    if (hasRowSecurity) {
      // A statement that a policy would filter then fails, instead of missing rows.
      settings.add("SET row_security = off");
    }
    return settings;
  }

  @Override
  public List<String> limitLockWaits(Duration limit) {
    return List.of("SET lock_timeout = '" + limit.toSeconds() + "s'");
  }

  @Override
  public List<String> stopLockWaits() {
    return List.of("SET lock_timeout = '50ms'");
  }

  @Override
  public SqlQuery transactionId() {
    return SqlQuery.of("SELECT txid_current()");
  }

  @Override
  public SqlQuery tlsVersion() {
    return SqlQuery.of(
        "SELECT 'version', COALESCE(version, '') FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
  }

  @Override
  public SqlQuery missingPrerequisites() {
    return SqlQuery.fromTemplate("postgresql/missing-privileges");
  }

  @Override
  public boolean hasTransactionalDdl() {
    return true;
  }

  @Override
  public String schemaName(String published) {
    return TargetNames.fitted(isSystemSchema(published) ? "_" + published : published, false);
  }

  boolean isSystemSchema(String name) {
    return name.startsWith("pg_");
  }

  @Override
  public String columnName(String published) {
    return TargetNames.fitted(published, SYSTEM_COLUMNS.contains(published));
  }

  @Override
  public String binaryLiteral(String hex) {
    return literal(hex);
  }

  @Override
  public String asText(TargetColumn column, String value) {
    return value + "::text";
  }

  @Override
  public TargetColumnType sqlType(ColumnType type, long maxBytes, boolean inKey) {
    return switch (type.kind()) {
      case TINYINT -> TargetColumnType.of("SMALLINT");
      case FLOAT -> TargetColumnType.of("REAL");
      case DOUBLE -> TargetColumnType.of("DOUBLE PRECISION");
      case STRING -> TargetColumnType.unboundedText("TEXT");
      case BINARY -> TargetColumnType.of("BYTEA");
      case BOOLEAN, SMALLINT, INT, BIGINT, DECIMAL, DATE, TIMESTAMP ->
          TargetColumnType.of(type.toString());
    };
  }

  /** These servers hold every float, but no text with a NUL. */
  @Override
  public boolean holds(Object value) {
    return value instanceof String text ? text.indexOf('\0') < 0 : !(value instanceof RawValue);
  }

  @Override
  public String hexPrefix() {
    return "\\x";
  }

  @Override
  public String bulkLoad(
      String table,
      List<String> header,
      TargetTableSchema schema,
      Function<TargetColumn, String> nameInTable) {
    List<String> names =
        Stream.concat(header.stream(), schema.columns().stream().map(nameInTable)).toList();
    return "COPY " + table + " (" + String.join(", ", names) + ") FROM STDIN";
  }

  @Override
  public List<String> createBookkeepingTables(String schema) {
    return BookkeepingDdl.statements(quote(schema), "TEXT", instantType(), "");
  }

  @Override
  public SqlQuery listTables(String pattern) {
    return SqlQuery.fromTemplate("postgresql/list-tables", pattern, pattern);
  }

  @Override
  public String createPrivateTable(String table, TargetTableSchema schema) {
    return "CREATE TEMPORARY TABLE " + table + " " + tableDefinition(schema, keyClause(schema));
  }

  @Override
  public Optional<String> temporarySchema() {
    return Optional.of("pg_temp");
  }

  @Override
  public String createTableLike(String table, String model) {
    return "CREATE TABLE " + table + " (LIKE " + model + " INCLUDING ALL)";
  }

  @Override
  public boolean canMoveTablesBetweenSchemas() {
    return true;
  }

  @Override
  public Optional<String> setSchema(String table, String schema) {
    return Optional.of("ALTER TABLE " + table + " SET SCHEMA " + quote(schema));
  }

  @Override
  public SqlQuery indexRenames(String table, String schema) {
    return SqlQuery.fromTemplate("postgresql/free-index-names", table, schema);
  }

  @Override
  public List<String> analyze(String table) {
    return List.of("ANALYZE " + table);
  }

  @Override
  public SqlQuery hasUserObjects(String schema, String name) {
    return SqlQuery.of(
        SqlTemplates.render(
            "postgresql/has-user-objects",
            Map.of(
                "schema",
                literal(schema),
                "name",
                literal(name),
                "hasRowSecurity",
                hasRowSecurity,
                "optionsAreUsers",
                createsTablesWithoutOptions())));
  }

  @Override
  public SqlQuery cascadingKeys(String table) {
    return SqlQuery.fromTemplate("postgresql/cascades", table);
  }

  @Override
  public List<String> prepareJoins(String changeTable, TargetTableSchema schema) {
    String key =
        schema.hasPlainKey() ? ", " + SqlLists.commas(schema.key(), TargetColumn::changeName) : "";
    return List.of("ANALYZE " + changeTable + " (op, expected" + key + ")");
  }

  /**
   * The text of a row tells NULL from every value, and -0 from 0, and it can be hashed for a join.
   */
  @Override
  public String sameRow(ChangeJoin join) {
    return join.schema().hasPlainKey()
        ? SqlLists.and(join.schema().identity(), join::equal)
        : "ROW(" + join.tableIdentity() + ")::text = ROW(" + join.changeIdentity() + ")::text";
  }

  @Override
  public String deleteRows(ChangeJoin aliased) {
    ChangeJoin join = aliased.forDelete();
    return "DELETE FROM %s USING %s WHERE %s AND %s"
        .formatted(join.table(), join.aliasedChanges(), join.removesRow(), sameRow(join));
  }
}
