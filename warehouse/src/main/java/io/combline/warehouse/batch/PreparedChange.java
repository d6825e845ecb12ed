package io.combline.warehouse.batch;

import io.combline.warehouse.load.ChangeTable;
import io.combline.warehouse.migration.SchemaMigration;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.table.TargetTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is left to do for one table once its changes and rows are loaded.
 *
 * @param columns the table's columns afterwards, unless the migration gives others
 * @param changes is null if the table has no changes
 * @param replacement a work table with all rows from before the changes, or null if the table keeps
 *     its own
 * @param migration is null if the table has its columns already, or if the replacement becomes the
 *     table
 * @param overlapsCopy whether the rows may have some of the changes already, which then are no
 *     conflicts
 */
record PreparedChange(
    List<TargetColumn> columns,
    @Nullable ChangeTable changes,
    @Nullable TargetTable replacement,
    @Nullable SchemaMigration migration,
    boolean overlapsCopy) {
  /** Returns the work for a table that has these columns, and needs only these changes. */
  static PreparedChange of(List<TargetColumn> columns, @Nullable ChangeTable changes) {
    return new PreparedChange(columns, changes, null, null, false);
  }

  /** Whether the new rows need DDL that cannot be part of the batch's transaction. */
  boolean replacesAfterCommit() {
    return replacement != null && migration != null && !migration.replacesInTransaction();
  }
}
