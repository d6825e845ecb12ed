package io.combline.hive.sql;

import io.combline.core.model.ColumnType;
import io.combline.core.model.Part;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A binary search from a part's id to the range of its keys' first column. With it in a view, Hive
 * reads only those parts that a filter on that column can match.
 *
 * @param halves the searches among the parts with lower and with higher keys; empty if this is one
 *     range
 * @param doubledLowerParts twice the id of each of the first half's parts, with commas between them
 * @param above a number below every key of the range; empty text if there is no such bound
 * @param below a number above every key of the range; likewise
 */
public record KeyRanges(
    List<KeyRanges> halves, String doubledLowerParts, String above, String below) {
  /** Each level costs every query that reads the column, so parts share ranges beyond this. */
  private static final int LEVELS = 5;

  /** With more parts, the lists of ids take Hive longer to compile than they save. */
  private static final int MOST_PARTS = 1024;

  /**
   * The result is empty if the parts are too few to be worth it, or too many.
   *
   * @param type that of the key's first column, which is a number
   */
  public static Optional<KeyRanges> of(List<Part> parts, ColumnType type) {
    if (parts.size() < 2
        || parts.size() > MOST_PARTS
        || parts.stream().anyMatch(part -> part.lowest().isEmpty())) {
      return Optional.empty();
    }
    List<Part> sorted = parts.stream().sorted(Comparator.comparing(KeyRanges::lowest)).toList();
    return Optional.of(search(sorted, type, LEVELS, true, true));
  }

  /**
   * The first range is open below and the last above. If Hive could rule out all parts, it would no
   * longer pass the filter on to the changed keys that they are joined to.
   */
  private static KeyRanges search(
      List<Part> parts, ColumnType type, int levels, boolean first, boolean last) {
    if (parts.size() == 1 || levels == 0) {
      BigDecimal highest =
          parts.stream().map(KeyRanges::highest).max(Comparator.naturalOrder()).orElseThrow();
      return new KeyRanges(
          List.of(),
          "",
          first ? "" : bound(lowest(parts.get(0)).subtract(BigDecimal.ONE), type),
          last ? "" : bound(highest.add(BigDecimal.ONE), type));
    }
    List<Part> lower = parts.subList(0, parts.size() / 2);
    return new KeyRanges(
        List.of(
            search(lower, type, levels - 1, first, false),
            search(parts.subList(lower.size(), parts.size()), type, levels - 1, false, last)),
        lower.stream().map(part -> Long.toString(2 * part.id())).collect(Collectors.joining(", ")),
        "",
        "");
  }

  /** Returns the lowest number in the first column of a part's keys, which must be known. */
  private static BigDecimal lowest(Part part) {
    return new BigDecimal(part.lowest().get(0));
  }

  /** Returns the highest number in the first column of a part's keys, which must be known. */
  public static BigDecimal highest(Part part) {
    return new BigDecimal(part.highest().get(0));
  }

  /** A number that the type cannot hold is no bound, since Hive would cast it to NULL. */
  private static String bound(BigDecimal number, ColumnType type) {
    int bits = number.toBigInteger().bitLength();
    boolean fits =
        switch (type.kind()) {
          case TINYINT -> bits < Byte.SIZE;
          case SMALLINT -> bits < Short.SIZE;
          case INT -> bits < Integer.SIZE;
          case BIGINT -> bits < Long.SIZE;
          default ->
              number.abs().compareTo(BigDecimal.TEN.pow(type.precision() - type.scale())) < 0;
        };
    return fits ? number.toPlainString() : "";
  }
}
