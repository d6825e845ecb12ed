package io.combline.iceberg.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;

/**
 * What one of Combline's tables holds. It is a property of the table, so it changes in the same
 * commit as the rows.
 *
 * @param owner the target's prefix and the source's name
 * @param uuid the table's own, since a user's copy of the table may have its properties
 * @param fileToken is in the name of each file that Combline writes for the table
 * @param commit the table has every change up to this one
 * @param columnIds the source column of each field of the schema; negative for a raw field
 * @param snapshotId the snapshot that Combline made last
 */
public record TableStamp(
    String owner,
    String uuid,
    String fileToken,
    StorageCommit commit,
    long tableId,
    int origin,
    int version,
    int schemaId,
    List<Integer> columnIds,
    long snapshotId) {
  private static final String PROPERTY = "combline.table";

  /** Returns nothing if that owner has not made the table. */
  public static Optional<TableStamp> of(BaseTable table, String owner) {
    return Optional.ofNullable(table.properties().get(PROPERTY))
        .map(text -> Documents.fromJson(text, TableStamp.class, table.name()))
        .filter(stamp -> stamp.owner.equals(owner) && stamp.uuid.equals(table.uuid().toString()));
  }

  public Map<String, String> asProperty() {
    return Map.of(PROPERTY, Documents.toJson(this));
  }

  public TableStamp withSnapshot(long id) {
    return new TableStamp(
        owner, uuid, fileToken, commit, tableId, origin, version, schemaId, columnIds, id);
  }

  /**
   * Whether the table has the columns and rows that Combline gave it. Only compactions may have
   * followed.
   *
   * @param checkedSnapshotId a later snapshot that is known to have those rows, if there is one
   */
  public boolean describes(BaseTable table, long checkedSnapshotId) {
    if (table.schema().schemaId() != schemaId || table.currentSnapshot() == null) {
      return false;
    }
    Long id = table.currentSnapshot().snapshotId();
    while (id != null && id != snapshotId && id != checkedSnapshotId) {
      Snapshot later = table.snapshot(id);
      id =
          later != null && DataOperations.REPLACE.equals(later.operation())
              ? later.parentId()
              : null;
    }
    return id != null;
  }
}
