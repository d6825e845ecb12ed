package io.combline.cli.check;

import io.combline.core.model.TableName;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds the table that a mistyped pattern was most likely meant for. */
final class NearestName {
  private static final DamerauLevenshteinDistance EDITS = new DamerauLevenshteinDistance();

  private NearestName() {}

  /**
   * Returns the table that the pattern would match after the fewest edits. Letter case only breaks
   * ties.
   *
   * @param pattern {@code schema.table}, where {@code *} stands for any text
   */
  static Optional<TableName> to(String pattern, Collection<TableName> tables) {
    String[] parts = pattern.split("\\.", 2);
    return tables.stream()
        .min(
            Comparator.<TableName>comparingInt(
                    name ->
                        distance(lower(parts[0]), lower(name.schema()))
                            + distance(lower(parts[1]), lower(name.table())))
                .thenComparingInt(name -> EDITS.apply(pattern, name.toString()))
                .thenComparing(Comparator.naturalOrder()));
  }

  /** Each piece between wildcards is compared with the substring of the name that fits it best. */
  private static int distance(String glob, String name) {
    String[] pieces = glob.split("\\*+", -1);
    if (pieces.length == 1) {
      return EDITS.apply(glob, name);
    }
    int sum = 0;
    for (int i = 0; i < pieces.length; i++) {
      String piece = pieces[i];
      int length = Math.min(piece.length(), name.length());
      int lastStart = name.length() - length;
      sum +=
          IntStream.rangeClosed(i == pieces.length - 1 ? lastStart : 0, i == 0 ? 0 : lastStart)
              .map(start -> EDITS.apply(piece, name.substring(start, start + length)))
              .min()
              .orElseThrow();
    }
    return sum;
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
