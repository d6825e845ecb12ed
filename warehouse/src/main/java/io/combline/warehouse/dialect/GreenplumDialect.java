package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Greenplum. A table is a heap with a primary key, and is distributed by that key. An
 * append-optimized table suits no DELETE every minute. No test has run on Greenplum itself.
 */
public final class GreenplumDialect extends PostgresFamilyDialect {
  /** The server's default may be append-optimized. */
  private static final String HEAP = " WITH (appendonly=false)";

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

  @Override
  public SqlQuery warnings() {
    return SqlQuery.fromTemplate("greenplum/catalog-vacuum");
  }

  @Override
  public List<String> createBookkeepingTables(String schema) {
    return BookkeepingDdl.statements(quote(schema), "TEXT", instantType(), HEAP);
  }

  @Override
  public String tableOptions(TargetTableSchema schema) {
    return HEAP + distribution(columnList(schema.key()));
  }

  @Override
  public boolean needsVacuum() {
    return true;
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
