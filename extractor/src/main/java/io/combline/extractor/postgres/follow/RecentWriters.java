package io.combline.extractor.postgres.follow;

import io.combline.extractor.postgres.position.WalPosition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The last transactions that the log has passed for each relation. A copy begins on another thread,
 * and would lack one that was passed after its snapshot and before its table was followed.
 */
final class RecentWriters {
  /** Transactions become visible in nearly the order of the log, so the last few tell. */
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

  /** Whether a copy with that start lacks one of them. Forgets them, since ids wrap around. */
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
