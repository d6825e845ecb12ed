package io.combline.warehouse.offsets;

import io.combline.core.model.Table;
import io.combline.warehouse.model.TargetColumn;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@code combline_tables} says of one name in a schema.
 *
 * @param loaded is null unless Combline has made a table of that name
 * @param commit the table has every change up to this commit. A table that waits for its load has
 *     waited since then
 * @param follows whether {@code commit} moves with the schema's position
 * @param behindSinceMillis is zero unless the target cannot take the table, or it waits for a new
 *     copy
 */
public record TableRecord(
    String name,
    @Nullable LoadedVersion loaded,
    long commit,
    boolean follows,
    Table.State state,
    @Nullable String reason,
    long behindSinceMillis) {
  /** Returns the record of a name that has no table yet. */
  public static TableRecord empty(String name, long commit) {
    return new TableRecord(name, null, commit, false, Table.State.COPYING, null, 0);
  }

  public Optional<LoadedVersion> loadedVersion() {
    return Optional.ofNullable(loaded);
  }

  public List<TargetColumn> columns() {
    return loaded == null ? List.of() : loaded.columns();
  }

  public boolean hasRowsOf(long tableId) {
    return loaded != null && loaded.tableId() == tableId;
  }

  public TableRecord named(String newName) {
    return new TableRecord(newName, loaded, commit, follows, state, reason, behindSinceMillis);
  }

  public TableRecord with(@Nullable LoadedVersion version) {
    return new TableRecord(name, version, commit, follows, state, reason, behindSinceMillis);
  }

  public TableRecord at(long newCommit) {
    return new TableRecord(name, loaded, newCommit, follows, state, reason, behindSinceMillis);
  }

  /**
   * Returns the record of a table that stays at its commit while the schema's position moves on.
   */
  public TableRecord behind(Table.State newState, @Nullable String why, long sinceMillis) {
    return new TableRecord(name, loaded, commit, false, newState, why, sinceMillis);
  }

  /**
   * Returns the record of a table that stays behind because it is not ready, and not because it has
   * failed.
   */
  public TableRecord copying() {
    return behind(Table.State.COPYING, null, 0);
  }
}
