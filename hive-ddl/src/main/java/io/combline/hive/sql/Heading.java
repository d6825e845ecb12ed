package io.combline.hive.sql;

import io.combline.core.model.Column;
import java.util.List;

/**
 * What a table or view declares.
 *
 * @param name qualified and quoted
 */
public record Heading(String name, String comment, List<Entry> columns) {
  /** A column. The field's name is unquoted. */
  public record Entry(Field field, String comment) {
    /** With the comment that readers see. */
    public static Entry of(Field field, Column column) {
      return new Entry(
          field, field.raw() ? "The text of a value that Hive cannot hold" : column.comment());
    }
  }

  public Heading {
    columns = List.copyOf(columns);
  }
}
