package io.combline.core.model;

import java.util.Map;

/** The names that the user wants some schemas and tables to be published under. */
public record Renames(Map<String, String> schemas, Map<TableName, TableName> tables) {
  public static final Renames NONE = new Renames(Map.of(), Map.of());

  public Renames {
    schemas = Map.copyOf(schemas);
    tables = Map.copyOf(tables);
  }

  /** Returns the wanted name. A rule for the table takes precedence over one for its schema. */
  public TableName apply(TableName name) {
    return tables.getOrDefault(
        name, new TableName(schemas.getOrDefault(name.schema(), name.schema()), name.table()));
  }
}
