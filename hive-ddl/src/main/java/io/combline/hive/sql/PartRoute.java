package io.combline.hive.sql;

import io.combline.core.model.ColumnType;
import io.combline.core.model.Partitioning;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A binary search that finds the part into which a merged row goes, by its time and its key.
 *
 * @param part the id of the first of the parts that are left
 * @param splitPoint the key at which the second half of them begins; empty if one part is left
 * @param halves the searches below the split point and from it on; empty if one part is left
 */
public record PartRoute(long part, List<Bound> splitPoint, List<PartRoute> halves) {
  /**
   * One column's value at a split point.
   *
   * @param value null if the lower half has just the rows in which the column is NULL
   */
  public record Bound(StoredField field, @Nullable String value) {
    public boolean isNull() {
      return value == null;
    }
  }

  /**
   * Builds the search among the parts of a partitioned table, which have consecutive ids.
   *
   * @param splitPoints as {@link io.combline.core.model.MergePlan} describes them
   */
  public static PartRoute ofPeriods(
      long firstPart, StoredField time, List<StoredField> key, List<List<String>> splitPoints) {
    NavigableMap<String, PartRoute> byPeriod = new TreeMap<>();
    PartRoute mixed = of(firstPart, key, List.of());
    byPeriod.put(Partitioning.MIXED, mixed);
    int start = 0;
    for (int end = 1; end <= splitPoints.size(); end++) {
      if (end == splitPoints.size() || splitPoints.get(end).size() == 1) {
        List<List<String>> keys =
            splitPoints.subList(start + 1, end).stream()
                .map(point -> point.subList(1, point.size()))
                .toList();
        byPeriod.put(splitPoints.get(start).get(0), of(firstPart + 1 + start, key, keys));
        start = end;
      }
    }
    PartRoute noTime = Objects.requireNonNullElse(byPeriod.remove(Partitioning.NO_TIME), mixed);
    return splitPoints.isEmpty()
        ? mixed
        : new PartRoute(
            firstPart,
            List.of(new Bound(time, null)),
            List.of(noTime, among(time, List.copyOf(byPeriod.entrySet()))));
  }

  /** Builds the search among periods, each of which has a search of its own by key. */
  private static PartRoute among(StoredField time, List<Map.Entry<String, PartRoute>> periods) {
    if (periods.size() == 1) {
      return periods.get(0).getValue();
    }
    int middle = periods.size() / 2;
    String day = periods.get(middle).getKey();
    return new PartRoute(
        periods.get(0).getValue().part(),
        List.of(
            new Bound(time, time.shown().kind() == ColumnType.Kind.DATE ? day : day + " 00:00:00")),
        List.of(
            among(time, periods.subList(0, middle)),
            among(time, periods.subList(middle, periods.size()))));
  }

  /**
   * Builds the search among parts that have consecutive ids.
   *
   * @param splitPoints the key at which each part after the first begins, in order
   */
  public static PartRoute of(
      long firstPart, List<StoredField> key, List<List<String>> splitPoints) {
    if (splitPoints.isEmpty()) {
      return new PartRoute(firstPart, List.of(), List.of());
    }
    int middle = splitPoints.size() / 2;
    List<String> values = splitPoints.get(middle);
    return new PartRoute(
        firstPart,
        IntStream.range(0, values.size())
            .mapToObj(i -> new Bound(key.get(i), values.get(i)))
            .toList(),
        List.of(
            of(firstPart, key, splitPoints.subList(0, middle)),
            of(firstPart + middle + 1, key, splitPoints.subList(middle + 1, splitPoints.size()))));
  }
}
