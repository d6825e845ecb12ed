package io.combline.extractor.postgres.follow;

import io.combline.extractor.postgres.position.WalPosition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Remembers the last transactions that the reader has passed for each relation. A copy begins on
 * another thread, so the reader may pass a transaction after the copy's snapshot and before the
 * table is followed. The copy would then lack it.
 */
final class RecentWriters {
  /** Transactions become visible in nearly the order of the log, so the last few are enough. */
  private static final int KEPT = 64;

  private final Map<Long, Deque<Integer>> byRelation = new HashMap<>();

  void note(Long relation, int xid) {
    Deque<Integer> xids = byRelation.computeIfAbsent(relation, unused -> new ArrayDeque<>());
    if (xids.isEmpty() || xids.getLast() != xid) {
      xids.addLast(xid);
      if (xids.size() > KEPT) {
        xids.removeFirst();
      }
    }
  }

  boolean hasPassed(Long relation) {
    return byRelation.containsKey(relation);
  }

  /**
   * Returns whether a copy with that start lacks one of the transactions. It also forgets them,
   * since transaction ids wrap around.
   */
  boolean passedUnseen(List<Long> relations, WalPosition start) {
    boolean unseen = false;
    for (Long relation : relations) {
      Deque<Integer> xids = byRelation.remove(relation);
      unseen |=
          xids != null
              && start.seen().filter(seen -> !xids.stream().allMatch(seen::sees)).isPresent();
    }
    return unseen;
  }
}
