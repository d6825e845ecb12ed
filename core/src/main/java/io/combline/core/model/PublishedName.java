package io.combline.core.model;

import java.util.Map;

/**
 * The names under which a table is published, unquoted. They are stored so that they stay stable.
 *
 * @param columns by the source's column name
 */
public record PublishedName(String database, String table, Map<String, String> columns) {
  public PublishedName {
    columns = Map.copyOf(columns);
  }

  /** The name as {@code database.table}, without the quotes that a statement may need. */
  public String dotted() {
    return database + "." + table;
  }
}
