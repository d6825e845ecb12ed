package io.combline.core.cascade;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The rows and foreign keys that lead from a logged row to an edit. The server follows one row's
 * keys in turn, each to its end. So two paths have a known order if they part at the same row, and
 * the order of those two keys is known. The order of two rows that one key finds is not.
 */
public final class CascadePath {
  /** A path goes on from a row, which has a number, through a key that refers to that row. */
  private record Turn(long row, Reference reference) {}

  private final OrderCheck check;
  private final @Nullable CascadePath from;
  private final @Nullable Turn turn;

  private CascadePath(OrderCheck check, @Nullable CascadePath from, @Nullable Turn turn) {
    this.check = check;
    this.from = from;
    this.turn = turn;
  }

  /** Returns the path of a logged row's own change, or null if no order can matter. */
  public static @Nullable CascadePath start(Overlaps overlaps) {
    return overlaps.contested().isEmpty()
        ? null
        : new CascadePath(new OrderCheck(overlaps), null, null);
  }

  /**
   * Returns the path that goes on from one of this edit's rows, or null if its order cannot matter.
   *
   * @param row any number that tells the edit's rows apart
   */
  public @Nullable CascadePath then(long row, Reference reference) {
    return check.overlaps().concerns(reference.child())
        ? new CascadePath(check, this, new Turn(row, reference))
        : null;
  }

  /** Returns what all paths from the same logged row share. */
  public OrderCheck check() {
    return check;
  }

  /** Whether the server surely changes one of this edit's rows before it takes another path. */
  boolean precedes(long row, CascadePath other) {
    Iterator<Turn> theirs = other.turns().iterator();
    for (Turn own : turns()) {
      Turn next = theirs.hasNext() ? theirs.next() : null;
      if (next == null || next.row != own.row) {
        return false;
      }
      if (!next.reference.equals(own.reference)) {
        return check.overlaps().graph().precedes(own.reference, next.reference);
      }
    }
    return theirs.hasNext() && theirs.next().row == row;
  }

  private Deque<Turn> turns() {
    Deque<Turn> turns = new ArrayDeque<>();
    for (CascadePath at = this; at != null && at.turn != null; at = at.from) {
      turns.push(at.turn);
    }
    return turns;
  }
}
