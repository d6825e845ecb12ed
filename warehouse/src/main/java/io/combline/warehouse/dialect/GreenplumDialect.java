package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Greenplum. A table is column-oriented and distributed by its key. No test has run on Greenplum
 * itself.
 */
public final class GreenplumDialect extends PostgresFamilyDialect {
  public GreenplumDialect() {
    this(true);
  }

  GreenplumDialect(boolean hasRowSecurity) {
    super(hasRowSecurity);
  }

  @Override
  public String name() {
    return "greenplum";
  }

  /**
   * A plain PostgreSQL server gets its own dialect, so that a config can be tried without
   * Greenplum.
   */
  @Override
  public WarehouseDialect forServer(Connection connection) throws SQLException {
    boolean isGreenplum =
        ServerProbe.isTrue(
            connection,
            "SELECT count(*) > 0 FROM pg_catalog.pg_class WHERE relname = 'gp_distribution_policy'");
    boolean rowSecurity = serverHasRowSecurity(connection);
    return isGreenplum ? new GreenplumDialect(rowSecurity) : new PostgresDialect(rowSecurity);
  }

  @Override
  boolean isSystemSchema(String name) {
    return super.isSystemSchema(name) || name.startsWith("gp_");
  }

  /** Greenplum 6 allows no unique index on a column-oriented table. */
  @Override
  public Optional<String> keyClause(TargetTableSchema schema) {
    return Optional.empty();
  }

  @Override
  public String tableOptions(TargetTableSchema schema) {
    return " WITH (appendoptimized=true, orientation=column)"
        + distribution(columnList(schema.key()));
  }

  @Override
  public String createTemporaryTable(String name, String definitions, TargetTableSchema schema) {
    return super.createTemporaryTable(name, definitions, schema)
        + distribution(SqlLists.commas(schema.key(), TargetColumn::changeName));
  }

  private static String distribution(String key) {
    return key.isEmpty() ? " DISTRIBUTED RANDOMLY" : " DISTRIBUTED BY (" + key + ")";
  }

  @Override
  public String copyIntoEmptyTable(String table, TargetTableSchema schema) {
    return bulkLoad(table, List.of(), schema, column -> quote(column.name()));
  }

  /** Rows are not loaded frozen here, so a rewrite shows nothing early and need not wait. */
  @Override
  public SqlQuery snapshotsBefore(long transactionId) {
    return SqlQuery.NO_ROWS;
  }

  @Override
  public boolean distributesRows() {
    return true;
  }

  @Override
  boolean createsTablesWithoutOptions() {
    return false;
  }
}
