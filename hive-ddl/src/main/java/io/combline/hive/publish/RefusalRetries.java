package io.combline.hive.publish;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Limits how many refused statements a publish tries again, since the cut stands still meanwhile.
 */
final class RefusalRetries {
  static final int RETRIES = 8;

  private RefusalRetries() {}

  /**
   * Tries each new item. Those that were refused before are tried a few at a time, in random order,
   * for as long as some succeed.
   *
   * @param earlier says why an item was refused before, if it was
   * @param attempt tries some items, and returns the reason for each that is refused
   * @return the reason for each item that was refused or not tried
   */
  static <T> Map<T, String> run(
      Collection<T> items,
      Function<T, Optional<String>> earlier,
      Function<List<T>, Map<T, String>> attempt) {
    Map<T, String> refused = new LinkedHashMap<>();
    List<T> fresh = new ArrayList<>();
    for (T item : new LinkedHashSet<>(items)) {
      earlier.apply(item).ifPresentOrElse(why -> refused.put(item, why), () -> fresh.add(item));
    }
    List<T> retries = new ArrayList<>(refused.keySet());
    Collections.shuffle(retries);
    refused.putAll(attempt.apply(fresh));
    for (int first = 0; first < retries.size(); first += RETRIES) {
      List<T> some = retries.subList(first, Math.min(first + RETRIES, retries.size()));
      Map<T, String> again = attempt.apply(some);
      some.forEach(refused::remove);
      refused.putAll(again);
      if (again.size() == some.size()) {
        break;
      }
    }
    return refused;
  }
}
