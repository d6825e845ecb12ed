package io.combline.warehouse.model;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;

/**
 * A column of a table in the warehouse. Each source column has one. It gets a second, its raw
 * column, once it has a value that the first cannot hold.
 *
 * @param columnId the id of the source's column
 * @param type the type of the source's column, even if this is its raw column
 * @param sqlType the {@link TargetColumnType#declaration}. A column whose declaration changes is
 *     given the new type, so its spelling must stay the same between releases
 */
public record TargetColumn(
    int columnId, boolean raw, boolean inKey, String name, ColumnType type, String sqlType) {
  /** Returns the column's name in a change table, which stays the same through renames. */
  public String changeName() {
    return "c" + columnId + (raw ? "_raw" : "");
  }

  /** The raw column of a text column is binary too, since it holds the text's UTF-8. */
  public boolean isBinary() {
    return type.kind() == (raw ? Kind.STRING : Kind.BINARY);
  }

  public boolean isTime() {
    return !raw && (type.kind() == Kind.DATE || type.kind() == Kind.TIMESTAMP);
  }

  public boolean isFloating() {
    return !raw && (type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE);
  }
}
