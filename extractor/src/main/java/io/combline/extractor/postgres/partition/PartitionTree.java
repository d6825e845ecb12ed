package io.combline.extractor.postgres.partition;

import io.combline.core.model.RowFilter;
import io.combline.extractor.postgres.partition.PartitionProbe.KeyColumn;
import io.combline.extractor.postgres.schema.RemovedPartition;
import io.combline.extractor.postgres.schema.StoredPartition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells which of a copy's rows are in some of the table's stored partitions. */
public final class PartitionTree {
  private final long table;
  private final Map<Long, List<StoredPartition>> byParent;
  private final PartitionProbe probe;

  /** The ids of the columns that the filter needs so far. */
  private final List<Integer> columns = new ArrayList<>();

  private PartitionTree(long table, List<StoredPartition> stored, PartitionProbe probe) {
    this.table = table;
    this.byParent = stored.stream().collect(Collectors.groupingBy(StoredPartition::parent));
    this.probe = probe;
  }

  /**
   * Returns a filter for the rows of some partitions, or empty if only the server can tell which
   * they are.
   *
   * @param chosen the partitions' ids. Choosing all that a partition is divided into chooses it too
   */
  public static Optional<RowFilter> rowsOf(
      Set<Long> chosen, long table, List<StoredPartition> stored, PartitionProbe probe)
      throws SQLException {
    if (stored.stream().anyMatch(one -> one.bound().isEmpty())) {
      return Optional.empty();
    }
    PartitionTree tree = new PartitionTree(table, stored, probe);
    try {
      Predicate<List<@Nullable Object>> matches = tree.within(tree.table, chosen);
      return Optional.of(new RowFilter(tree.columns, matches));
    } catch (RowFilter.UndecidedException e) {
      return Optional.empty();
    }
  }

  /** Does the same for a partition that is gone. */
  public static Optional<RowFilter> rowsOf(
      RemovedPartition removed, long table, PartitionProbe probe) throws SQLException {
    List<StoredPartition> path = removed.path();
    return rowsOf(
        Set.of(path.get(path.size() - 1).oid()),
        table,
        Stream.concat(path.stream(), removed.beside().stream()).toList(),
        probe);
  }

  /** Returns the partitions from a table's top level down to the one with this id. */
  public static List<StoredPartition> path(long oid, List<StoredPartition> stored) {
    for (StoredPartition one : stored) {
      if (one.oid() == oid) {
        return Stream.concat(path(one.parent(), stored).stream(), Stream.of(one)).toList();
      }
    }
    return List.of();
  }

  /** Returns a test of whether a row that is known to be in a parent is in a chosen partition. */
  private Predicate<List<@Nullable Object>> within(long parent, Set<Long> chosen)
      throws SQLException {
    List<KeyColumn> key = probe.key(table, parent).orElseThrow(RowFilter.UndecidedException::new);
    List<KeyType> types = key.stream().map(KeyColumn::type).toList();
    List<Integer> places = key.stream().map(this::place).toList();
    List<Branch> branches = new ArrayList<>();
    for (StoredPartition child : children(parent)) {
      if (hasAny(child, chosen)) {
        branches.add(
            new Branch(
                bounds(child, types),
                hasOnly(child, chosen) ? row -> true : within(child.oid(), chosen)));
      }
    }
    return row -> {
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = 0; i < types.size(); i++) {
        Object value = row.get(places.get(i));
        values.add(value == null ? null : types.get(i).ofValue(value));
      }
      return branches.stream().anyMatch(one -> one.key().test(values) && one.row().test(row));
    };
  }

  /** A partition's test of its parent's key, and its test of the rows that pass the first. */
  private record Branch(
      Predicate<List<@Nullable Object>> key, Predicate<List<@Nullable Object>> row) {}

  private int place(KeyColumn column) {
    if (!columns.contains(column.id())) {
      columns.add(column.id());
    }
    return columns.indexOf(column.id());
  }

  /**
   * Until a partition is attached, rows within its bounds are in the DEFAULT partition. So the
   * bounds do not tell those two apart while the log may be at an earlier point.
   */
  private Predicate<List<@Nullable Object>> bounds(StoredPartition partition, List<KeyType> types) {
    List<StoredPartition> others =
        children(partition.parent()).stream().filter(one -> !one.equals(partition)).toList();
    if (others.stream()
        .anyMatch(
            one ->
                (partition.isDefault() && one.isRecent())
                    || (partition.isRecent() && one.isDefault()))) {
      throw new RowFilter.UndecidedException();
    }
    if (!partition.isDefault()) {
      return Bounds.parse(partition.bound(), types);
    }
    List<Predicate<List<@Nullable Object>>> taken =
        others.stream().map(one -> Bounds.parse(one.bound(), types)).toList();
    return key -> taken.stream().noneMatch(one -> one.test(key));
  }

  private List<StoredPartition> children(long parent) {
    return byParent.getOrDefault(parent, List.of());
  }

  private boolean hasAny(StoredPartition partition, Set<Long> chosen) {
    return chosen.contains(partition.oid())
        || children(partition.oid()).stream().anyMatch(child -> hasAny(child, chosen));
  }

  private boolean hasOnly(StoredPartition partition, Set<Long> chosen) {
    return chosen.contains(partition.oid())
        || (!partition.isLeaf()
            && children(partition.oid()).stream().allMatch(child -> hasOnly(child, chosen)));
  }
}
