package io.combline.iceberg.batch;

import io.combline.core.model.Table;
import io.combline.iceberg.table.StorageCommit;
import io.combline.iceberg.table.TableStamp;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * One row of the {@link PositionTable}.
 *
 * @param snapshotId the snapshot that has the table's rows; null if it has none yet
 * @param completeThroughMillis that snapshot has every transaction before this time; zero if
 *     unknown
 */
record TablePosition(
    TableIdentifier name,
    Table.State state,
    @Nullable String reason,
    @Nullable Long snapshotId,
    long completeThroughMillis,
    Details details) {
  /**
   * What only Combline needs of the row.
   *
   * @param uuid that of the Iceberg table; empty if there is none yet
   * @param stamped the commit in the table's stamp when the row was written
   * @param through the table has had no change between that commit and this one
   * @param version the newest version that the table has; zero if it has none
   * @param sweptAtMillis when its orphaned files were last deleted
   */
  record Details(
      long tableId,
      String uuid,
      StorageCommit stamped,
      StorageCommit through,
      int version,
      long behindSinceMillis,
      long sweptAtMillis) {
    Details behindSince(long millis) {
      return new Details(tableId, uuid, stamped, through, version, millis, sweptAtMillis);
    }
  }

  /** Whether it was written for a table with this stamp, and so may know more than the stamp. */
  boolean follows(TableStamp stamp) {
    return details.uuid().equals(stamp.uuid())
        && details.tableId() == stamp.tableId()
        && details.stamped().equals(stamp.commit());
  }
}
