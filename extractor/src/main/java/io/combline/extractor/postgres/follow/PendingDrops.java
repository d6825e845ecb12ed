package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * Holds the followed tables that the catalog no longer has. The log has no position for a drop, so
 * their changes are passed on until it has reached the poll that missed them.
 */
final class PendingDrops {
  private final Map<TableName, Long> dueLsns = new HashMap<>();

  /**
   * Takes the result of a poll.
   *
   * @param gone the tables that it has missed, and whose changes can still be read
   * @param present the names that it has found
   * @param end gives a log position after the poll
   */
  void observe(Set<TableName> gone, Collection<TableName> present, LongSupplier end) {
    dueLsns.keySet().retainAll(gone);
    if (dueLsns.size() == gone.size()) {
      return;
    }
    // A new table that is only spelled differently needs the old one's published name at once.
    Set<String> taken =
        present.stream()
            .filter(name -> !gone.contains(name))
            .map(PendingDrops::letters)
            .collect(Collectors.toSet());
    long lsn = end.getAsLong();
    gone.stream()
        .filter(name -> !taken.contains(letters(name)))
        .forEach(name -> dueLsns.putIfAbsent(name, lsn));
  }

  private static String letters(TableName name) {
    return name.toString().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
  }

  boolean has(TableName table) {
    return dueLsns.containsKey(table);
  }

  boolean isEmpty() {
    return dueLsns.isEmpty();
  }

  void forget(TableName table) {
    dueLsns.remove(table);
  }

  /** Returns the tables that are certainly gone at a position. */
  List<TableName> due(long lsn) {
    return dueLsns.entrySet().stream()
        .filter(entry -> entry.getValue() <= lsn)
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }
}
