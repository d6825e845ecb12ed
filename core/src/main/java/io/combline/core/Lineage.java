package io.combline.core;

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
public record Lineage(
    Set<TableName> tables, Map<String, List<String>> columns, Set<String> dropped, boolean gap) {
  public Lineage {
    tables = Set.copyOf(tables);
    columns = Map.copyOf(columns);
    dropped = Set.copyOf(dropped);
  }

  public static Lineage of(TableName table) {
    return new Lineage(Set.of(table), Map.of(), Set.of(), false);
  }

  public Lineage afterGap() {
    return new Lineage(tables, columns, dropped, true);
  }

  /** For a table that may stem from either. */
  public Lineage and(Lineage other) {
    Map<String, List<String>> all = new HashMap<>(columns);
    other.columns.forEach(
        (name, names) -> all.merge(name, names, (ours, theirs) -> union(ours, theirs).toList()));
    return new Lineage(
        union(tables, other.tables).collect(toSet()),
        all,
        union(dropped, other.dropped).collect(toSet()),
        gap || other.gap);
  }

  private static <T> Stream<T> union(Collection<T> one, Collection<T> other) {
    return Stream.concat(one.stream(), other.stream()).distinct();
  }

  /** Every name that a column has or had. */
  public Set<String> columnNames() {
    return Stream.concat(columns.values().stream().flatMap(List::stream), dropped.stream())
        .collect(toSet());
  }
}
