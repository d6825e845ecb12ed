package io.combline.warehouse.batch;

import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.load.ChangeTable;
import io.combline.warehouse.load.TableLoader;
import io.combline.warehouse.migration.ColumnChanges;
import io.combline.warehouse.migration.SchemaMigration;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.offsets.TableRecord;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Does the slow part of one table's work before the batch's transaction: it reads storage, loads
 * work tables and alters columns.
 */
final class TablePreparer {
  private final BatchContext context;
  private final WarehouseConnection connection;
  private final Table table;
  private final TableSchema source;

  TablePreparer(BatchContext context, Table table) {
    this.context = context;
    this.connection = context.connection();
    this.table = table;
    this.source = Objects.requireNonNull(table.served()).schema();
  }

  /**
   * Prepares to bring the rows that the target has up to date. Returns nothing if the table must be
   * loaded instead.
   *
   * @param withRows the table that has the rows
   * @param filled the table that should have them, which is another one if it was inherited
   */
  Optional<PreparedChange> prepareChanges(TargetTable withRows, TargetTable filled) {
    try (TableLoader loader = new TableLoader(filled.schema(), context.stored(), table)) {
      TableRecord record = withRows.record();
      if (!loader.readChangesAfter(record.commit())) {
        return Optional.empty();
      }
      boolean staysInTable = withRows.equals(filled);
      if (staysInTable && !loader.hasChanges() && columnsStillMatch(withRows)) {
        return Optional.of(PreparedChange.of(record.columns(), null));
      }

      TargetTableSchema schema = loader.schemaKeepingRows(record.columns());
      ColumnChanges columns = ColumnChanges.byId(context.dialect(), record.columns(), schema);
      if (!columns.isCastable()) {
        return Optional.empty();
      }
      ChangeTable changes = loader.loadChanges(schema);
      PreparedChange prepared;
      if (staysInTable) {
        prepared = migrateInPlace(withRows, columns, changes);
      } else {
        filled.requireNoAccessPolicy();
        TargetTable replacement = filled.schema().createPrivateTable(schema);
        context
            .access()
            .withAllRows(
                withRows.qualified(),
                () -> replacement.insertFrom(withRows, schema, columns.valuesFromOldTable()));
        prepared =
            new PreparedChange(
                columns.inTableOrder(),
                changes,
                replacement,
                replacingMigration(filled, schema),
                false);
      }
      loader.warnOfNewRawColumns(schema, record.columns());
      return Optional.of(prepared);
    }
  }

  private PreparedChange migrateInPlace(
      TargetTable target, ColumnChanges columns, @Nullable ChangeTable changes) {
    // A table with users' objects keeps its order of columns, since only a new table could have
    // another.
    if (columns.sameColumns() && (columns.keepsOrder() || target.hasUserObjects())) {
      rememberMatch(columns.inTableOrder(), columns.keepsOrder());
      return PreparedChange.of(columns.inTableOrder(), changes);
    }
    erasePrivateConflictKeys(target);
    SchemaMigration migration = SchemaMigration.of(connection, columns);
    if (context.dialect().hasTransactionalDdl() && columns.reusesNames()) {
      return new PreparedChange(columns.inTableOrder(), changes, null, migration, false);
    }
    TableRecord before = target.record();
    List<TargetColumn> migrated = migration.keepRows(target);
    target.commit(before.with(before.loadedVersion().orElseThrow().withColumns(migrated)));
    return PreparedChange.of(migrated, changes);
  }

  /**
   * Whether the last batch found these columns right for this source table, so that they need not
   * be worked out again.
   */
  private boolean columnsStillMatch(TargetTable target) {
    List<TargetColumn> columns = target.record().columns();
    Optional<MatchedColumns> last =
        context
            .memory()
            .matchedColumns
            .get(table.id())
            .filter(found -> found.equals(match(columns, found.inSourceOrder())));
    // The equal objects of this batch replace the last one's, so that the next comparison is by
    // identity.
    last.ifPresent(found -> rememberMatch(columns, found.inSourceOrder()));
    return last.isPresent() && (last.get().inSourceOrder() || target.hasUserObjects());
  }

  private void rememberMatch(List<TargetColumn> columns, boolean inSourceOrder) {
    context.memory().matchedColumns.put(table.id(), match(columns, inSourceOrder));
  }

  private MatchedColumns match(List<TargetColumn> columns, boolean inSourceOrder) {
    return new MatchedColumns(
        context.dialect().name(),
        source,
        Objects.requireNonNull(table.publishedName()),
        columns,
        inSourceOrder);
  }

  /** Loads all rows into a work table, which will become a new table of that name. */
  PreparedChange prepareFirstLoad(TargetTable destination) {
    return prepareLoad(destination, List.of(), true);
  }

  /** Loads all rows into a work table, from which they will replace those of a table. */
  PreparedChange prepareReload(TargetTable filled) {
    filled.requireNoAccessPolicy();
    return prepareLoad(filled, filled.record().columns(), false);
  }

  private PreparedChange prepareLoad(
      TargetTable target, List<TargetColumn> present, boolean isNew) {
    SchemaBatch in = target.schema();
    try (TableLoader loader = new TableLoader(in, context.stored(), table)) {
      TargetTable replacement =
          loader.loadBase(present, isNew ? in::createWorkTable : in::createPrivateTable);
      TargetTableSchema schema = loader.schema();
      erasePrivateConflictKeys(target);
      ChangeTable changes = loader.loadChanges(schema);
      loader.warnOfNewRawColumns(schema, present);
      return new PreparedChange(
          schema.columns(),
          changes,
          replacement,
          isNew ? null : replacingMigration(target, schema),
          true);
    }
  }

  private SchemaMigration replacingMigration(TargetTable filled, TargetTableSchema schema) {
    return SchemaMigration.of(
        connection, ColumnChanges.byName(context.dialect(), filled.record().columns(), schema));
  }

  /** The table's conflicts may quote a column that has just been made private. */
  private void erasePrivateConflictKeys(TargetTable target) {
    if (source.declared() != null) {
      target.eraseConflictKeys();
    }
  }
}
