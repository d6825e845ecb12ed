package io.combline.cli.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Suggests the word that a mistyped one was meant to be. */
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
}
