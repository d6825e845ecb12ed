package io.combline.hive.publish;

import static java.util.stream.Collectors.toSet;

import io.combline.core.util.Clock;
import io.combline.hive.sql.CutGuard;
import io.combline.hive.views.LiveView;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The view definitions that a merge has just replaced. Each stays right while its successor is
 * right and its files are there. So the cut lists it a little longer, for the queries that have
 * already fetched it.
 */
final class SupersededViews {
  private record Replaced(String token, long replacedAtNanos) {}

  private final Clock clock;

  /** The key is the successor's fingerprint. */
  private final Map<String, Replaced> entries = new HashMap<>();

  SupersededViews(Clock clock) {
    this.clock = clock;
  }

  void add(LiveView old, LiveView successor) {
    entries.put(
        successor.fingerprint(), new Replaced(CutGuard.tokenOf(old.fingerprint()), clock.nanos()));
  }

  /**
   * Returns the tokens of the definitions that were replaced lately and whose successors are among
   * these tokens. It forgets the others.
   */
  Set<String> stillRight(Set<String> tokens) {
    long now = clock.nanos();
    entries
        .entrySet()
        .removeIf(
            entry ->
                now - entry.getValue().replacedAtNanos() > CutClock.WAIT.toNanos()
                    || !tokens.contains(CutGuard.tokenOf(entry.getKey())));
    return entries.values().stream().map(Replaced::token).collect(toSet());
  }

  void clear() {
    entries.clear();
  }
}
