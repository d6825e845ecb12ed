package io.combline.changes;

import io.combline.core.model.Column;
import io.combline.core.model.Partitioning;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.util.Spill;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the merged rows of a partitioned table into their new parts, through temporary files, so
 * that only one part is open at a time. The parts are numbered in the order of the split points.
 */
final class PeriodSpills {
  /** The rows are divided among this many files, and each file again until it has one part. */
  private static final int WAYS = 64;

  /** Where a part begins. The first part of a period has no key. */
  private record Start(String period, @Nullable SortKey key) {
    static final Comparator<Start> ORDER =
        Comparator.comparing(Start::period)
            .thenComparing(Start::key, Comparator.nullsFirst(Comparator.naturalOrder()));
  }

  private final Partitioning partitioning;
  private final List<Column> ordered;
  private final int[] keyPlaces;
  private final int timePlace;
  private final NetChangeFormat format;
  private final List<Start> starts = new ArrayList<>(List.of(new Start(Partitioning.MIXED, null)));

  /**
   * @param splitPoints as {@link io.combline.core.model.MergePlan} describes them
   */
  PeriodSpills(TableFileSet fileSet, Partitioning partitioning, List<List<String>> splitPoints) {
    TableSchema table = fileSet.schema();
    this.partitioning = partitioning;
    this.ordered = SortKey.columns(fileSet);
    this.keyPlaces = ordered.stream().mapToInt(table.columns()::indexOf).toArray();
    this.timePlace = table.columns().indexOf(table.column(partitioning.columnId()));
    this.format = new NetChangeFormat(table);
    for (List<String> point : splitPoints) {
      List<String> key = point.subList(1, point.size());
      starts.add(new Start(point.get(0), key.isEmpty() ? null : new SortKey(ordered, key)));
    }
  }

  /** Gives the period and the rows of each part that has some. */
  void divide(MergedRows.RowSource rows, BiConsumer<String, MergedRows.RowSource> parts) {
    divide(rows, 0, starts.size(), parts);
  }

  private void divide(
      MergedRows.RowSource rows,
      int first,
      int count,
      BiConsumer<String, MergedRows.RowSource> parts) {
    if (count == 1) {
      parts.accept(starts.get(first).period(), rows);
      return;
    }
    int share = (count + WAYS - 1) / WAYS;
    Map<Integer, Spill<NetChange>> files = new TreeMap<>();
    try {
      rows.forEach(
          row ->
              files
                  .computeIfAbsent(
                      (numberOf(row) - first) / share,
                      unused -> new Spill<>(format, Long.MAX_VALUE))
                  .add(new NetChange(RowKey.of(), row, 0)));
      files.forEach(
          (way, file) -> {
            try (file) {
              divide(sink -> RangeSpills.read(file, sink), first + way * share, share, parts);
            }
          });
    } finally {
      files.values().forEach(Spill::close);
    }
  }

  private int numberOf(TypedRow row) {
    Start place =
        new Start(
            partitioning.periodOf(row.values()[timePlace]),
            SortKey.ofValues(ordered, row.select(keyPlaces).values()));
    int found = Collections.binarySearch(starts, place, Start.ORDER);
    return found >= 0 ? found : -found - 2;
  }
}
