package io.combline.core.model;

import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The names that a table and its columns have had, so that rules for private columns follow a
 * rename.
 *
 * @param columns by each column's present name: all its names in lower case, oldest first
 * @param dropped the names of its former columns, in lower case
 * @param gap whether the log has had a gap since its columns were last seen
 */
public record FormerNames(
    Set<TableName> tables, Map<String, List<String>> columns, Set<String> dropped, boolean gap) {
  public FormerNames {
    tables = Set.copyOf(tables);
    columns = Map.copyOf(columns);
    dropped = Set.copyOf(dropped);
  }

  public static FormerNames of(TableName table) {
    return new FormerNames(Set.of(table), Map.of(), Set.of(), false);
  }

  public FormerNames afterGap() {
    return new FormerNames(tables, columns, dropped, true);
  }

  /** Combines two sets of names, for a table that may stem from either of two tables. */
  public FormerNames and(FormerNames other) {
    Map<String, List<String>> all = new HashMap<>(columns);
    other.columns.forEach(
        (name, names) -> all.merge(name, names, (ours, theirs) -> union(ours, theirs).toList()));
    return new FormerNames(
        union(tables, other.tables).collect(toSet()),
        all,
        union(dropped, other.dropped).collect(toSet()),
        gap || other.gap);
  }

  private static <T> Stream<T> union(Collection<T> one, Collection<T> other) {
    return Stream.concat(one.stream(), other.stream()).distinct();
  }

  /** Returns every name that one of the table's columns has or had. */
  public Set<String> columnNames() {
    return Stream.concat(columns.values().stream().flatMap(List::stream), dropped.stream())
        .collect(toSet());
  }
}
