package io.combline.warehouse.migration;

import io.combline.core.ComblineException;
import io.combline.warehouse.access.AccessControl;
import io.combline.warehouse.access.PostgresPolicies;
import io.combline.warehouse.dialect.PostgresFamilyDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.table.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Migrates a table in PostgreSQL or Greenplum, within the caller's transaction. The table stays the
 * same object, and so keeps all that users have given it. Only a table that has nothing but grants
 * is ever created anew, to order its columns or to be rid of dropped ones.
 */
final class PostgresMigration extends SchemaMigration {
  private static final int MAX_COLUMNS = 1600;

  /** The statements that drop a policy or a trigger, and that create it again. */
  private record DependentObject(String drop, String create) {}

  private final PostgresFamilyDialect dialect;
  private final AccessControl access;

  PostgresMigration(
      WarehouseConnection connection, PostgresFamilyDialect dialect, ColumnChanges changes) {
    super(connection, changes);
    this.dialect = dialect;
    this.access = AccessControl.of(connection);
  }

  @Override
  public List<TargetColumn> keepRows(TargetTable table) {
    return migrate(table, null);
  }

  @Override
  public boolean replacesInTransaction() {
    return true;
  }

  @Override
  public List<TargetColumn> replaceRows(
      TargetTable table, TargetTable replacement, Supplier<TargetTable> hide) {
    return migrate(table, replacement);
  }

  private List<TargetColumn> migrate(TargetTable table, @Nullable TargetTable replacement) {
    boolean recreates = needsNewTable(table);
    boolean rewrites = recreates || !changes.retyped().isEmpty();
    access.withAllRows(
        table.qualified(),
        () -> {
          if (rewrites) {
            rewrite(table, replacement, recreates);
          } else {
            alterColumns(table);
          }
          if (replacement != null) {
            moveRows(table, replacement);
          }
          // Greenplum refuses a key that does not fit an older table's distribution or storage.
          if (recreates || !dialect.distributesRows()) {
            addMissingKey(table);
          }
          if (replacement != null || rewrites) {
            table.analyze();
          }
        });
    return recreates ? schema.columns() : changes.inTableOrder();
  }

  private boolean needsNewTable(TargetTable table) {
    // A dropped column still counts towards the limit.
    int used =
        connection
            .list(
                SqlQuery.of(
                    "SELECT relnatts FROM pg_class WHERE oid = CAST(? AS regclass)",
                    table.qualified()),
                row -> row.getInt(1))
            .get(0);
    boolean full = used + changes.added().size() > MAX_COLUMNS;
    boolean redistributes =
        dialect.distributesRows() && (changes.changesKey() || !changes.retyped().isEmpty());
    if (!full && !redistributes && changes.keepsOrder()) {
      return false;
    }
    boolean hasUserObjects = table.hasUserObjects();
    if (full && hasUserObjects && schema.columns().size() <= MAX_COLUMNS) {
      throw ComblineException.check(
          "With its dropped columns it would pass the limit of 1,600, and a new table would lack the indexes, policies or views that it has. Drop it in the target, run `combline recopy`, and make those again.");
    }
    return !hasUserObjects;
  }

  private void alterColumns(TargetTable table) {
    dropColumns(table);
    // Two columns may trade names, so each first gets a name that no column has.
    changes
        .renamed()
        .forEach(column -> renameColumn(table, changes.old(column).name(), interimName(column)));
    changes.renamed().forEach(column -> renameColumn(table, interimName(column), column.name()));
    addColumns(table);
    if (changes.changesKey() || changes.retyped().stream().anyMatch(TargetColumn::inKey)) {
      dropKey(table);
    }
  }

  private static String interimName(TargetColumn column) {
    return TargetNames.WORK_PREFIX + column.changeName();
  }

  private void addMissingKey(TargetTable table) {
    Optional<String> key = dialect.keyClause(schema);
    if (key.isPresent() && primaryKeyName(table).isEmpty()) {
      // The index takes the constraint's name, so that must be a name that no table will want.
      alter(
          table,
          "ADD CONSTRAINT " + dialect.quote(table.schema().newWorkName().name()) + " " + key.get());
    }
  }

  private Optional<String> primaryKeyName(TargetTable table) {
    SqlQuery query =
        SqlQuery.of(
            "SELECT conname FROM pg_constraint WHERE conrelid = CAST(? AS regclass) AND contype = 'p'",
            table.qualified());
    return connection.list(query, row -> row.getString(1)).stream().findFirst();
  }

  private void dropKey(TargetTable table) {
    primaryKeyName(table).ifPresent(name -> alter(table, "DROP CONSTRAINT " + dialect.quote(name)));
    // The constraint is already gone if one of its columns was dropped, but the others are still
    // NOT NULL.
    changes
        .kept()
        .forEach(
            (column, old) -> {
              if (old.inKey()) {
                alter(table, "ALTER COLUMN " + dialect.quote(column.name()) + " DROP NOT NULL");
              }
            });
  }

  private void alter(TargetTable table, String clause) {
    connection.execute("ALTER TABLE " + table.qualified() + " " + clause);
  }

  /**
   * A table that the server has rewritten looks empty to an older snapshot. So the old rows pass
   * through a file, and come back frozen.
   */
  private void rewrite(TargetTable table, @Nullable TargetTable replacement, boolean recreates) {
    try (FrozenRows rows = new FrozenRows(connection, dialect, schema)) {
      rows.awaitSnapshotsBefore(table.loaded().changedBy());
      // The lock comes after the wait, since the old snapshots may still want to read the table.
      connection.execute("LOCK TABLE " + table.qualified() + " IN ACCESS EXCLUSIVE MODE");
      if (recreates && table.hasUserObjects()) {
        throw ComblineException.check(
            "It was given an index, a policy or the like while it was being rewritten. The next batch keeps that.");
      }
      Runnable saveOldRows = () -> rows.save(table, changes.valuesFromOldTable());
      if (replacement == null) {
        saveOldRows.run();
      } else if (connection.tryInSavepoint(saveOldRows).isPresent()) {
        // The old values cannot be cast to the new types, so older snapshots get the new rows
        // instead.
        rows.save(replacement, dialect.quotedNames(schema.columns()));
      }
      if (recreates) {
        recreate(table, rows);
      } else {
        retype(table, rows);
      }
    }
  }

  private void recreate(TargetTable table, FrozenRows rows) {
    List<Grant> grants = access.grants(table);
    table.drop();
    // The key is added after the rows.
    connection.execute(
        "CREATE TABLE "
            + table.qualified()
            + " "
            + dialect.tableDefinition(schema, Optional.empty()));
    access.setGrants(table, grants);
    rows.restore(table);
  }

  /**
   * The server refuses a new type for a column that a policy or a trigger names, so those are
   * dropped and created again.
   */
  private void retype(TargetTable table, FrozenRows rows) {
    alterColumns(table);
    List<DependentObject> dependents = new ArrayList<>();
    new PostgresPolicies(connection, dialect)
        .of(table)
        .forEach(policy -> dependents.add(new DependentObject(policy.drop(), policy.create())));
    dependents.addAll(
        connection.list(
            SqlQuery.fromTemplate("postgresql/triggers", table.qualified()),
            row -> new DependentObject(row.getString(1), row.getString(2))));
    dependents.forEach(dependent -> connection.execute(dependent.drop()));
    table.truncate();
    for (TargetColumn column : changes.retyped()) {
      // The old default may not fit the new type. The table is empty, so USING has nothing to
      // convert.
      alter(
          table,
          "ALTER COLUMN %s DROP DEFAULT, ALTER COLUMN %1$s TYPE %2$s USING NULL"
              .formatted(dialect.quote(column.name()), column.sqlType()));
    }
    table.truncate();
    rows.restore(table);
    Optional<String> cause =
        connection.tryInSavepoint(
            () -> dependents.forEach(dependent -> connection.execute(dependent.create())));
    if (cause.isPresent()) {
      throw ComblineException.check(
          "One of its policies or triggers does not fit the new type of %s. Change or drop it. %s"
              .formatted(changes.retyped().stream().map(TargetColumn::name).toList(), cause.get()));
    }
  }
}
