package io.combline.hive.sql;

import io.combline.core.model.Column;
import java.util.List;

/**
 * What a table or view declares.
 *
 * @param name qualified and quoted
 */
public record TableDeclaration(String name, String comment, List<DeclaredColumn> columns) {
  /** A column. The field's name is unquoted. */
  public record DeclaredColumn(StoredField field, String comment) {
    /** With the comment that readers see. */
    public static DeclaredColumn of(StoredField field, Column column) {
      return new DeclaredColumn(
          field, field.raw() ? "The text of a value that Hive cannot hold" : column.comment());
    }
  }

  public TableDeclaration {
    columns = List.copyOf(columns);
  }
}
