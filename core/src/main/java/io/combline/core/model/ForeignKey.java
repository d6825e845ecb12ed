package io.combline.core.model;

import java.util.List;

/**
 * A reference to a parent table.
 *
 * @param changesOnDelete deleting a parent row deletes or changes rows of this table
 * @param changesOnUpdate changing a referenced column changes rows of this table
 */
public record ForeignKey(
    String name,
    TableName parent,
    List<String> parentColumns,
    boolean changesOnDelete,
    boolean changesOnUpdate) {
  public ForeignKey {
    parentColumns = List.copyOf(parentColumns);
  }
}
