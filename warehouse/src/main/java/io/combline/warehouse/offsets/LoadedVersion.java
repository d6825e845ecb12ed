package io.combline.warehouse.offsets;

import io.combline.core.model.TableName;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.model.TargetColumn;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one of Combline's tables in the target holds.
 *
 * @param origin the origin of the file set that it was loaded from, or zero if it must be loaded
 *     again
 * @param columns are in the table's order. The list is empty if they are unknown
 * @param changedBy the id of PostgreSQL's transaction that last changed its rows, or zero if that
 *     is unknown
 * @param deadRows the rows that were deleted or updated since its last VACUUM. They are counted
 *     only where Combline has to run that
 * @param sourceName a new table of this name in the source inherits the table. It is null if none
 *     does
 * @param dropped whether it has the rows of a dropped table
 * @param withheld the grants that were revoked for as long as nobody may read it
 * @param formerNames the names that its table had in the source, and that no other has taken since
 */
public record LoadedVersion(
    long tableId,
    int origin,
    int version,
    List<TargetColumn> columns,
    long changedBy,
    long deadRows,
    @Nullable TableName sourceName,
    boolean dropped,
    List<Grant> withheld,
    List<TableName> formerNames) {
  private static final long NO_TABLE = -1;
  public static final LoadedVersion NOTHING =
      new LoadedVersion(NO_TABLE, 0, 0, List.of(), 0, 0, null, false, List.of(), List.of());

  public LoadedVersion withRows(long id, int newOrigin, int newVersion, long transaction) {
    return new LoadedVersion(
        id,
        newOrigin,
        newVersion,
        columns,
        transaction,
        deadRows,
        sourceName,
        dropped,
        withheld,
        formerNames);
  }

  /** Marks the rows as ones that no changes can bring up to date. */
  public LoadedVersion outdated() {
    return withRows(tableId, 0, 0, changedBy);
  }

  /** Marks the rows as belonging to no table of the source. */
  public LoadedVersion orphaned() {
    return withRows(NO_TABLE, 0, 0, changedBy);
  }

  public LoadedVersion withColumns(List<TargetColumn> newColumns) {
    return new LoadedVersion(
        tableId,
        origin,
        version,
        newColumns,
        changedBy,
        deadRows,
        sourceName,
        dropped,
        withheld,
        formerNames);
  }

  public LoadedVersion withDeadRows(long rows) {
    return new LoadedVersion(
        tableId,
        origin,
        version,
        columns,
        changedBy,
        rows,
        sourceName,
        dropped,
        withheld,
        formerNames);
  }

  public LoadedVersion withSourceName(@Nullable TableName name, boolean isDropped) {
    return new LoadedVersion(
        tableId,
        origin,
        version,
        columns,
        changedBy,
        deadRows,
        name,
        isDropped,
        withheld,
        formerNames);
  }

  public LoadedVersion withWithheld(List<Grant> grants) {
    return new LoadedVersion(
        tableId,
        origin,
        version,
        columns,
        changedBy,
        deadRows,
        sourceName,
        dropped,
        grants,
        formerNames);
  }

  public LoadedVersion withFormerName(TableName name) {
    return withFormerNames(
        Stream.concat(formerNames.stream(), Stream.of(name)).distinct().toList());
  }

  public LoadedVersion withFormerNames(List<TableName> names) {
    return new LoadedVersion(
        tableId,
        origin,
        version,
        columns,
        changedBy,
        deadRows,
        sourceName,
        dropped,
        withheld,
        names);
  }
}
