package io.combline.cli.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds what a user meant by a word that may be mistyped. */
public final class Typos {
  private static final DamerauLevenshteinDistance EDITS = new DamerauLevenshteinDistance();
  private static final int MAX_EDITS = 2;

  private Typos() {}

  /** Returns a question with a space after it, or nothing if no known word is near. */
  public static String didYouMean(String typed, Collection<String> known) {
    Function<String, Integer> distance =
        word -> EDITS.apply(typed.toLowerCase(Locale.ROOT), word.toLowerCase(Locale.ROOT));
    return known.stream()
        .min(Comparator.comparing(distance))
        .filter(nearest -> distance.apply(nearest) <= MAX_EDITS)
        .map(nearest -> "Did you mean " + nearest + "? ")
        .orElse("");
  }

  /** Returns the things that have the typed name. Letter case counts only if one has it exactly. */
  public static <T> List<T> named(String typed, List<T> things, Function<T, Stream<String>> names) {
    List<T> exact =
        things.stream().filter(one -> names.apply(one).anyMatch(typed::equals)).toList();
    return exact.isEmpty()
        ? things.stream().filter(one -> names.apply(one).anyMatch(typed::equalsIgnoreCase)).toList()
        : exact;
  }
}
