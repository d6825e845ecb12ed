package io.combline.warehouse.dialect;

import io.combline.warehouse.driver.WarehouseDriver;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.sql.SqlQuery;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * Everything that differs between warehouses. This interface has the connection's part, and its
 * parents have the rest. A default method gives the usual SQL, and a dialect overrides it where its
 * warehouse differs.
 *
 * <p>Dialects only write statements, and run none except in {@link #forServer}. A parameter called
 * {@code table} is quoted and qualified, and ready to go after FROM.
 */
public interface WarehouseDialect extends TableStatements, ChangeStatements, BulkLoadFormat {
  /** Returns the name by which the config selects this dialect. */
  String name();

  /** Throws if the URL and the driver in the settings do not suit this dialect. */
  WarehouseDriver driver(WarehouseSettings settings);

  /**
   * Returns the dialect of the server that has answered, which may be a relative of the configured
   * one.
   */
  default WarehouseDialect forServer(Connection connection) throws SQLException {
    return this;
  }

  /** Returns the statements that every connection starts with. */
  default List<String> sessionSettings() {
    return List.of();
  }

  /**
   * Limits the wait for a lock, because a statement that waits for a reader makes later readers
   * wait too.
   */
  default List<String> limitLockWaits(Duration limit) {
    return List.of();
  }

  /** Sets the shortest wait for a lock that is of any use. */
  default List<String> stopLockWaits() {
    return List.of();
  }

  /**
   * Makes the transaction check deferrable constraints later, or from now on after each statement.
   */
  default List<String> setConstraintsDeferred(boolean deferred) {
    return List.of();
  }

  /**
   * Gives the id of the current transaction, where Combline needs it to wait for older snapshots.
   */
  default SqlQuery transactionId() {
    return SqlQuery.NO_ROWS;
  }

  /** Gives the connection's version of TLS in its second column, which is empty without TLS. */
  default SqlQuery tlsVersion() {
    return SqlQuery.NO_ROWS;
  }

  /** Gives a row for each missing prerequisite, with what is wrong and how to fix it. */
  default SqlQuery missingPrerequisites() {
    return SqlQuery.NO_ROWS;
  }

  /** Gives a row for each thing that does not stop a batch but needs care, with its fix. */
  default SqlQuery warnings() {
    return SqlQuery.NO_ROWS;
  }

  /** Whether the space of deleted rows stays in use until a client runs PostgreSQL's VACUUM. */
  default boolean needsVacuum() {
    return false;
  }

  /** Whether DDL is part of a transaction. Otherwise each such statement commits. */
  default boolean hasTransactionalDdl() {
    return false;
  }

  default boolean hasSavepoints() {
    return true;
  }

  /** Whether one transaction may write to several schemas. */
  default boolean hasTransactionsAcrossSchemas() {
    return true;
  }

  /** Returns how many copies one transaction may change. The others wait for the next batch. */
  default int maxTablesInTransaction() {
    return Integer.MAX_VALUE;
  }
}
