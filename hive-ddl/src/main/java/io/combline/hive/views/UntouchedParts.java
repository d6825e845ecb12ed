package io.combline.hive.views;

import io.combline.core.model.LineStatistics;
import io.combline.core.model.Part;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.hive.sql.KeyRanges;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;

/**
 * The parts whose keys all lie below every staged key. A live view reads them without a join, and
 * is replaced when a change reaches down to them. To keep that rare, the number of the other parts
 * is rounded up to a power of two.
 *
 * @param lowestKey the parts stay untouched while no staged key is lower than this
 */
record UntouchedParts(List<Part> parts, long lowestKey) {
  private static final UntouchedParts NONE = new UntouchedParts(List.of(), Long.MIN_VALUE);

  /** A smaller table would gain less than its view's replacements cost. */
  private static final int FEWEST_PARTS = 4;

  static UntouchedParts of(TableFileSet fileSet) {
    long lowestStaged = LineStatistics.of(fileSet.segments()).lowestKey();
    if (fileSet.parts().size() < FEWEST_PARTS
        || lowestStaged == Long.MIN_VALUE
        || !SortKey.beginsWithNumber(fileSet)) {
      return NONE;
    }
    List<Part> highestFirst =
        fileSet.parts().stream()
            .filter(part -> !part.highest().isEmpty())
            .sorted(Comparator.comparing(KeyRanges::highest).reversed())
            .toList();
    BigDecimal staged = BigDecimal.valueOf(lowestStaged);
    int touched = 1;
    while (touched < highestFirst.size()
        && KeyRanges.highest(highestFirst.get(touched)).compareTo(staged) >= 0) {
      touched *= 2;
    }
    if (touched >= highestFirst.size()) {
      return NONE;
    }
    List<Part> untouched = highestFirst.subList(touched, highestFirst.size());
    long highestUntouched =
        KeyRanges.highest(untouched.get(0))
            .setScale(0, RoundingMode.FLOOR)
            .max(BigDecimal.valueOf(Long.MIN_VALUE))
            .longValueExact();
    return new UntouchedParts(untouched, highestUntouched + 1);
  }
}
