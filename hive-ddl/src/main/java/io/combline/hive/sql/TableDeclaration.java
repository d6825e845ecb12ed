package io.combline.hive.sql;

import io.combline.core.model.Column;
import java.util.List;

/**
 * The name, comment and columns in a CREATE TABLE or CREATE VIEW.
 *
 * @param name the qualified and quoted name
 */
public record TableDeclaration(String name, String comment, List<DeclaredColumn> columns) {
  /** A column with its comment. The field's name is not quoted. */
  public record DeclaredColumn(StoredField field, String comment) {
    /** Gives a field the comment of its source column, or the standard one if it is a raw field. */
    public static DeclaredColumn of(StoredField field, Column column) {
      return new DeclaredColumn(
          field, field.raw() ? "The text of a value that Hive cannot hold" : column.comment());
    }

    public String quotedName() {
      return HiveQl.quoted(field.name());
    }
  }

  public TableDeclaration {
    columns = List.copyOf(columns);
  }
}
