package io.combline.extractor.mysql.partition;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.Column;
import io.combline.extractor.mysql.server.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a table is split into partitions. Subpartitions are left out, since they only split a
 * partition further.
 *
 * @param expressions one expression, or with COLUMNS one for each column
 */
public record PartitionScheme(
    Method method, List<PartitionExpression> expressions, List<Partition> partitions) {
  /** The methods whose partitions can be dropped. */
  public enum Method {
    RANGE,
    RANGE_COLUMNS,
    LIST,
    LIST_COLUMNS;

    public boolean isRange() {
      return this == RANGE || this == RANGE_COLUMNS;
    }

    public boolean takesColumns() {
      return this == RANGE_COLUMNS || this == LIST_COLUMNS;
    }
  }

  /** Returns the ids of the columns that decide a row's partition. */
  public List<Integer> columns() {
    return expressions.stream()
        .flatMapToInt(PartitionExpression::columns)
        .distinct()
        .boxed()
        .toList();
  }

  public boolean has(String name) {
    return partitions.stream().anyMatch(partition -> partition.name().equalsIgnoreCase(name));
  }

  public Optional<Partition> defaultPartition() {
    return partitions.stream().filter(Partition::isDefault).findFirst();
  }

  /** Returns the listed values of all partitions. */
  public List<List<@Nullable Object>> tuples() {
    return partitions.stream().flatMap(partition -> partition.tuples().stream()).toList();
  }

  public PartitionScheme plus(List<Partition> added) {
    return new PartitionScheme(
        method, expressions, Stream.concat(partitions.stream(), added.stream()).toList());
  }

  /** Returns it with some partitions, which are neighbours, replaced by others or by none. */
  public PartitionScheme replacing(List<String> names, List<Partition> replacements) {
    List<Partition> changed = new ArrayList<>(partitions);
    int first = (int) partitions.stream().takeWhile(old -> !old.isAmong(names)).count();
    changed.removeIf(old -> old.isAmong(names));
    changed.addAll(first, replacements);
    return new PartitionScheme(method, expressions, changed);
  }

  /** Spells it as what follows PARTITION BY, with the names that these columns have. */
  public String sql(List<Column> table) {
    IntFunction<String> names =
        id -> table.stream().filter(column -> column.id() == id).findFirst().orElseThrow().name();
    return method.name().replace('_', ' ')
        + expressions.stream().map(one -> one.sql(names)).collect(joining(", ", " (", ") "))
        + partitions.stream().map(this::sql).collect(joining(", ", "(", ")"));
  }

  private String sql(Partition partition) {
    String name = "PARTITION " + SqlSession.quote(partition.name());
    if (partition.isDefault()) {
      return name + " DEFAULT";
    }
    boolean nested = !method.isRange() && expressions.size() > 1;
    return name
        + (method.isRange() ? " VALUES LESS THAN " : " VALUES IN ")
        + partition.tuples().stream()
            .map(tuple -> tuple.stream().map(PartitionValues::sql).collect(joining(", ")))
            .map(values -> nested ? "(" + values + ")" : values)
            .collect(joining(", ", "(", ")"));
  }
}
