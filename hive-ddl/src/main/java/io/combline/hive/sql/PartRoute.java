package io.combline.hive.sql;

import io.combline.core.model.Column;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Sends a merged row to one of some parts by its key, halving them at each step.
 *
 * @param part the first of them
 * @param fence the key at which the second half begins; empty if there is one part
 * @param halves the routes of the keys below the fence and of the others; none for one part
 */
public record PartRoute(long part, List<Bound> fence, List<PartRoute> halves) {
  /** One column of a fence. */
  public record Bound(StoredField field, String value) {}

  /**
   * @param splitPoints in order, the key at which each part after the first begins
   */
  public static PartRoute of(long firstPart, List<Column> key, List<List<String>> splitPoints) {
    if (splitPoints.isEmpty()) {
      return new PartRoute(firstPart, List.of(), List.of());
    }
    int middle = splitPoints.size() / 2;
    List<String> values = splitPoints.get(middle);
    return new PartRoute(
        firstPart,
        IntStream.range(0, values.size())
            .mapToObj(i -> new Bound(StoredField.of(key.get(i)), values.get(i)))
            .toList(),
        List.of(
            of(firstPart, key, splitPoints.subList(0, middle)),
            of(firstPart + middle + 1, key, splitPoints.subList(middle + 1, splitPoints.size()))));
  }
}
