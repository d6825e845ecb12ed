package io.combline.warehouse.access;

import io.combline.warehouse.dialect.PostgresFamilyDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.List;

/**
 * What a batch must do so that no role can read more than before. Combline manages this on
 * PostgreSQL and Greenplum. In the other warehouses the default methods apply, which do nothing.
 */
public interface AccessControl {
  static AccessControl of(WarehouseConnection connection) {
    return connection.dialect() instanceof PostgresFamilyDialect postgres
        ? new PostgresAccessControl(connection, postgres)
        : new AccessControl() {};
  }

  /**
   * Runs statements that must see every row of a table, whatever its row security says. They must
   * not commit.
   */
  default void withAllRows(String table, Runnable statements) {
    statements.run();
  }

  /** Returns the grants on a table to roles other than its owner. */
  default List<Grant> grants(TargetTable table) {
    return List.of();
  }

  /** Leaves a table just these grants, whatever default privileges have given it. */
  default void setGrants(TargetTable table, List<Grant> wanted) {}

  /** Adds grants that the table had earlier, except those whose column or role is gone. */
  default void restoreGrants(TargetTable table, List<Grant> grants) {}

  /**
   * Protects a new table like another with the same columns. If it cannot get the owner or a
   * policy, it is closed to more roles than the other, and never to fewer.
   */
  default void protectCopy(TargetTable copy, TargetTable original) {}

  /** Throws if rows would have more readers after they move from one table into another. */
  default void requireNoNewReaders(TargetTable from, TargetTable into) {}

  /**
   * Closes a table to the roles that could not read the previous table of the name that it takes.
   *
   * @param isNew whether the table has just been created, and so has no protections of its own
   */
  default void protectName(TargetTable table, boolean isNew, TargetTable previous) {}

  /** Shows each conflict only to the roles that may read all of its table. */
  default void protectConflicts(SchemaBatch schema) {}

  /** Lets just those roles use a schema that may use the model. */
  default void openLike(SchemaBatch schema, String model) {}

  /** Takes a schema from the roles that may not use the model, and grants nothing. */
  default void closeLike(SchemaBatch schema, String model) {}

  /** Lets no role but Combline's use a schema. */
  default void closeToAll(SchemaBatch schema) {}
}
