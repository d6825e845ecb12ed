package io.combline.extractor.mysql.partition;

import io.combline.core.model.RowFilter;
import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.ColumnTraits;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the filters that choose a table's rows by their partition. */
public final class PartitionRows {
  private final PartitionScheme partitioning;
  private final List<Integer> columns;
  private final List<TextOrder> orders;

  public PartitionRows(PartitionScheme partitioning, TableSchema table) {
    this.partitioning = partitioning;
    this.columns = partitioning.columns();
    this.orders =
        partitioning.expressions().stream()
            .map(
                expression ->
                    expression instanceof PartitionExpression.ColumnValue value
                        ? TextOrder.of(ColumnTraits.of(table.column(value.id())).collation())
                        : TextOrder.UNKNOWN)
            .toList();
  }

  /** Chooses the rows of the partitions with these names. */
  public RowFilter in(List<String> names) {
    return filter(partitioning.method().isRange() ? inRanges(names) : inLists(names));
  }

  /** Chooses the rows whose values none of these lists has. */
  public RowFilter unlistedIn(PartitionScheme other) {
    return filter(listedIn(other).negate());
  }

  /** Chooses the rows whose values are listed either here or in the other, but not in both. */
  public RowFilter relistedIn(PartitionScheme other) {
    Predicate<List<@Nullable Object>> before = listedIn(partitioning);
    Predicate<List<@Nullable Object>> after = listedIn(other);
    return filter(tuple -> before.test(tuple) != after.test(tuple));
  }

  private Predicate<List<@Nullable Object>> listedIn(PartitionScheme lists) {
    Map<List<@Nullable Object>, Boolean> listed = new HashMap<>();
    lists.tuples().forEach(tuple -> listed.put(tuple, true));
    return tuple -> find(tuple, listed) != null;
  }

  private RowFilter filter(Predicate<List<@Nullable Object>> matches) {
    return new RowFilter(
        columns,
        row -> {
          List<@Nullable Object> tuple = new ArrayList<>(orders.size());
          for (PartitionExpression expression : partitioning.expressions()) {
            tuple.add(expression.evaluate(id -> row.get(columns.indexOf(id))));
          }
          return matches.test(tuple);
        });
  }

  /** Only the bounds of the chosen partitions are compared with, however many others there are. */
  private Predicate<List<@Nullable Object>> inRanges(List<String> names) {
    List<Partition> all = partitioning.partitions();
    int[] chosen = IntStream.range(0, all.size()).filter(i -> all.get(i).isAmong(names)).toArray();
    return tuple -> {
      for (int i : chosen) {
        if (isBelow(tuple, all.get(i))) {
          return i == 0 || !isBelow(tuple, all.get(i - 1));
        }
      }
      return false;
    };
  }

  private boolean isBelow(List<@Nullable Object> tuple, Partition partition) {
    List<@Nullable Object> bound = partition.tuples().get(0);
    int order = 0;
    for (int i = 0; i < bound.size() && order == 0; i++) {
      order = PartitionValues.compare(tuple.get(i), bound.get(i), orders.get(i));
    }
    return order < 0;
  }

  private Predicate<List<@Nullable Object>> inLists(List<String> names) {
    Map<List<@Nullable Object>, Boolean> isChosen = new HashMap<>();
    for (Partition partition : partitioning.partitions()) {
      partition.tuples().forEach(tuple -> isChosen.put(tuple, partition.isAmong(names)));
    }
    Boolean otherwise = partitioning.defaultPartition().map(one -> one.isAmong(names)).orElse(null);
    return tuple -> {
      Boolean listed = find(tuple, isChosen);
      Boolean chosen = listed == null ? otherwise : listed;
      // The server has this row in some partition, so we are wrong about one of them.
      if (chosen == null) {
        throw new UndecidedException();
      }
      return chosen;
    };
  }

  /** Returns what a map has for the listed tuple that equals a row's, or null if none does. */
  private @Nullable Boolean find(
      List<@Nullable Object> tuple, Map<List<@Nullable Object>, Boolean> listed) {
    Boolean exact = listed.get(tuple);
    if (exact != null || tuple.stream().allMatch(PartitionRows::hasOneSpelling)) {
      return exact;
    }
    // No two listed tuples are equal, so one that is certain to match settles it.
    boolean undecided = false;
    for (Map.Entry<List<@Nullable Object>, Boolean> entry : listed.entrySet()) {
      try {
        if (IntStream.range(0, tuple.size())
            .allMatch(i -> equal(tuple.get(i), entry.getKey().get(i), orders.get(i)))) {
          return entry.getValue();
        }
      } catch (UndecidedException e) {
        undecided = true;
      }
    }
    if (undecided) {
      throw new UndecidedException();
    }
    return null;
  }

  private static boolean equal(@Nullable Object value, @Nullable Object listed, TextOrder order) {
    return (value instanceof String one && listed instanceof String other)
        ? order.equal(one, other)
        : PartitionValues.compare(value, listed, order) == 0;
  }

  private static boolean hasOneSpelling(@Nullable Object value) {
    return value instanceof BigDecimal number ? number.scale() == 0 : !(value instanceof String);
  }
}
