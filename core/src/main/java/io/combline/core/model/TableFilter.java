package io.combline.core.model;

import java.util.List;

/** Says which tables to copy. Without any {@code include} pattern, every table is included. */
public record TableFilter(List<TablePattern> include, List<TablePattern> exclude) {
  public static final TableFilter ALL = new TableFilter(List.of(), List.of());

  public TableFilter {
    include = List.copyOf(include);
    exclude = List.copyOf(exclude);
  }

  public static TableFilter of(List<String> include, List<String> exclude) {
    return new TableFilter(
        include.stream().map(TablePattern::parse).toList(),
        exclude.stream().map(TablePattern::parse).toList());
  }

  public boolean selects(TableName name) {
    return (include.isEmpty() || include.stream().anyMatch(pattern -> pattern.matches(name)))
        && !excludes(name);
  }

  /** Whether one of the {@code exclude} patterns names a table. */
  public boolean excludes(TableName name) {
    return exclude.stream().anyMatch(pattern -> pattern.matches(name));
  }
}
