package io.combline.core.model;

import java.util.Objects;

/**
 * The last state of a table that was dropped in the source or has left the filter. It is kept for a
 * while, so that an accident can be undone.
 *
 * @param table has the id and source name that it had, served files that no longer change, and no
 *     copy. Its published name is that of the view of its last state, or null if nobody may read it
 * @param reason a phrase for the user, such as "it was dropped in the source"
 */
public record DroppedTable(Table table, long droppedAtMillis, String reason) {
  public TableFileSet fileSet() {
    return Objects.requireNonNull(table.served());
  }

  public DroppedTable withTable(Table changed) {
    return new DroppedTable(changed, droppedAtMillis, reason);
  }
}
