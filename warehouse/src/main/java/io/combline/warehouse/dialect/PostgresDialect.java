package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** PostgreSQL. A table has a primary key, and its rewrites are invisible to older snapshots. */
public class PostgresDialect extends PostgresFamilyDialect {
  public PostgresDialect() {
    this(true);
  }

  PostgresDialect(boolean hasRowSecurity) {
    super(hasRowSecurity);
  }

  @Override
  public String name() {
    return "postgresql";
  }

  @Override
  public WarehouseDialect forServer(Connection connection) throws SQLException {
    return serverHasRowSecurity(connection) ? this : new PostgresDialect(false);
  }

  @Override
  public List<String> sessionSettings() {
    // A batch that the network has cut off holds its locks until the server notices.
    Stream<String> keepAlive =
        Stream.of(
            "SET tcp_keepalives_idle = 60",
            "SET tcp_keepalives_interval = 10",
            "SET tcp_keepalives_count = 6");
    // With the defaults, a batch of some megabytes is joined and sorted on disk.
    Stream<String> memory =
        Stream.of("work_mem", "temp_buffers").map(PostgresDialect::atLeast64MiB);
    return Stream.of(super.sessionSettings().stream(), keepAlive, memory)
        .flatMap(Function.identity())
        .toList();
  }

  private static String atLeast64MiB(String setting) {
    return "SELECT set_config('%1$s', '64MB', false) WHERE pg_size_bytes(current_setting('%1$s')) < 64 << 20"
        .formatted(setting);
  }

  @Override
  public List<String> setConstraintsDeferred(boolean deferred) {
    return List.of("SET CONSTRAINTS ALL " + (deferred ? "DEFERRED" : "IMMEDIATE"));
  }

  /** Rows in the order of the key find the pages of its index still in the processor's cache. */
  @Override
  public String insertRows(ChangeJoin join, String duplicatesTable) {
    String insert = super.insertRows(join, duplicatesTable);
    return join.schema().hasPlainKey()
        ? insert + " ORDER BY " + SqlLists.commas(join.schema().key(), TargetColumn::changeName)
        : insert;
  }

  @Override
  public String copyIntoEmptyTable(String table, TargetTableSchema schema) {
    return "COPY " + table + " (" + columnList(schema.columns()) + ") FROM STDIN (FREEZE)";
  }

  @Override
  public SqlQuery snapshotsBefore(long transactionId) {
    return SqlQuery.fromTemplate("postgresql/old-snapshots", transactionId);
  }

  @Override
  public boolean distributesRows() {
    return false;
  }

  @Override
  boolean createsTablesWithoutOptions() {
    return true;
  }
}
