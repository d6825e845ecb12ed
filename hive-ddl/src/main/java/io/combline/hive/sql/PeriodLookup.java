package io.combline.hive.sql;

import io.combline.core.model.Part;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Finds a part's period by its id: with a binary search, and then in a short list. Hive would take
 * long to compile an expression that had a branch for each of thousands of parts.
 *
 * @param firstPart the lowest id among the parts that are left
 * @param halves the searches among the lower and the higher ids; empty if the lists have the parts
 * @param ids the parts' ids, with commas between them
 * @param periods their periods in the same order, with commas between them
 */
public record PeriodLookup(long firstPart, List<PeriodLookup> halves, String ids, String periods) {
  private static final int MOST_LISTED = 64;

  /**
   * @param parts in the order of their ids; not empty, and all with a time
   */
  public static PeriodLookup of(List<Part> parts) {
    long first = parts.get(0).id();
    if (parts.size() <= MOST_LISTED) {
      return new PeriodLookup(
          first,
          List.of(),
          parts.stream().map(part -> Long.toString(part.id())).collect(Collectors.joining(",")),
          parts.stream().map(Part::period).collect(Collectors.joining(",")));
    }
    int middle = parts.size() / 2;
    return new PeriodLookup(
        first,
        List.of(of(parts.subList(0, middle)), of(parts.subList(middle, parts.size()))),
        "",
        "");
  }
}
