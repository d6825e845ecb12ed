package io.combline.hive.sql;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A binary search that finds the part into which a merged row goes, by its key.
 *
 * @param part the id of the first of the parts that are left
 * @param splitPoint the key at which the second half of them begins; empty if one part is left
 * @param halves the searches below the split point and from it on; empty if one part is left
 */
public record PartRoute(long part, List<Bound> splitPoint, List<PartRoute> halves) {
  /** One column's value at a split point. */
  public record Bound(StoredField field, String value) {}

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
