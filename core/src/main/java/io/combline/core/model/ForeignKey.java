package io.combline.core.model;

import java.util.List;

/**
 * A reference to a parent table.
 *
 * @param name the constraint's name, or "" if it is not known
 * @param columns the ids of this table's columns, in the key's order. They may be missing if no
 *     action is CASCADE or SET_NULL, and in a table that is not followed
 */
public record ForeignKey(
    String name,
    List<Integer> columns,
    TableName parent,
    List<String> parentColumns,
    Action onDelete,
    Action onUpdate) {
  /** What the server does to the rows that refer to a deleted or changed row of the parent. */
  public enum Action {
    NONE,
    CASCADE,
    SET_NULL,
    /** The server may change the rows, in a way that we do not know. */
    UNKNOWN
  }

  public ForeignKey {
    columns = List.copyOf(columns);
    parentColumns = List.copyOf(parentColumns);
  }

  /** Whether deleting a parent row may delete or change rows of this table. */
  public boolean changesOnDelete() {
    return onDelete != Action.NONE;
  }

  /** Whether changing a referenced column may change rows of this table. */
  public boolean changesOnUpdate() {
    return onUpdate != Action.NONE;
  }

  /** Whether any change of a parent row may change rows of this table. */
  public boolean cascades() {
    return changesOnDelete() || changesOnUpdate();
  }

  public ForeignKey withName(String changed) {
    return new ForeignKey(changed, columns, parent, parentColumns, onDelete, onUpdate);
  }

  public ForeignKey withParent(TableName table, List<String> referenced) {
    return new ForeignKey(name, columns, table, referenced, onDelete, onUpdate);
  }
}
