package io.combline.warehouse.dialect;

import io.combline.warehouse.driver.MySqlProtocolDriver;
import io.combline.warehouse.driver.WarehouseDriver;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.sql.SqlLists;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/** SingleStore. A table is sharded and sorted by its key. No test has run on SingleStore itself. */
public final class SingleStoreDialect extends MySqlFamilyDialect {
  private static final int FIRST_YEAR = 1000;

  @Override
  public String name() {
    return "singlestore";
  }

  @Override
  public WarehouseDriver driver(WarehouseSettings settings) {
    return new MySqlProtocolDriver(settings, name(), "jdbc:singlestore://s2:3306/");
  }

  /** A MariaDB server gets its own dialect, so that a config can be tried without SingleStore. */
  @Override
  public WarehouseDialect forServer(Connection connection) throws SQLException {
    return ServerProbe.isTrue(connection, "SELECT version() NOT LIKE '%MariaDB%'")
        ? this
        : new MariaDbDialect();
  }

  /** The first wait is as long as the server's administrator has set it. */
  @Override
  public List<String> limitLockWaits(Duration limit) {
    return List.of("SET lock_wait_timeout = @@global.lock_wait_timeout");
  }

  @Override
  public List<String> stopLockWaits() {
    return List.of("SET lock_wait_timeout = 1");
  }

  @Override
  public boolean hasSavepoints() {
    return false;
  }

  @Override
  public boolean hasTransactionsAcrossSchemas() {
    return false;
  }

  /** The server allows 1,024, and our bookkeeping and a temporary table for each copy may count. */
  @Override
  public int maxTablesInTransaction() {
    return 500;
  }

  @Override
  public boolean holds(Object value) {
    boolean tooEarly =
        (value instanceof LocalDate date && date.getYear() < FIRST_YEAR)
            || (value instanceof LocalDateTime time && time.getYear() < FIRST_YEAR);
    return !tooEarly && super.holds(value);
  }

  /** SingleStore unpacks a file whose name ends in {@code .gz}. */
  @Override
  public boolean loadsGzip() {
    return true;
  }

  @Override
  String engineClause() {
    return "";
  }

  /** The key is not declared unique, since the collation takes 'a' and 'a ' for the same value. */
  @Override
  public Optional<String> keyClause(TargetTableSchema schema) {
    return Optional.of("SHARD KEY (%s), SORT KEY (%1$s)".formatted(columnList(schema.key())));
  }

  @Override
  public String renameColumn(String table, String from, String to) {
    return "ALTER TABLE " + table + " CHANGE " + quote(from) + " " + quote(to);
  }

  @Override
  public String createTemporaryTable(String name, String definitions, TargetTableSchema schema) {
    String shardKey = "SHARD KEY (" + SqlLists.commas(schema.key(), TargetColumn::changeName) + ")";
    return super.createTemporaryTable(name, definitions + ", " + shardKey, schema);
  }
}
