package io.combline.hive.publish;

import static java.util.stream.Collectors.toSet;

import io.combline.hive.sql.CutGuard;
import io.combline.hive.views.LiveView;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The definitions that a merge has just replaced. Each stays right while its successor is and its
 * files are there, so the cut lists it a little longer, for the queries that have fetched it.
 */
final class SupersededViews {
  private record Entry(String token, long replacedAtNanos) {}

  /** By the successor's fingerprint. */
  private final Map<String, Entry> entries = new HashMap<>();

  void add(LiveView old, LiveView successor) {
    entries.put(
        successor.fingerprint(), new Entry(CutGuard.tokenOf(old.fingerprint()), System.nanoTime()));
  }

  /** The tokens of the recent ones whose successors are among these tokens. Forgets the others. */
  Set<String> beside(Set<String> tokens) {
    long now = System.nanoTime();
    entries
        .entrySet()
        .removeIf(
            entry ->
                now - entry.getValue().replacedAtNanos() > CutClock.WAIT.toNanos()
                    || !tokens.contains(CutGuard.tokenOf(entry.getKey())));
    return entries.values().stream().map(Entry::token).collect(toSet());
  }

  void clear() {
    entries.clear();
  }
}
