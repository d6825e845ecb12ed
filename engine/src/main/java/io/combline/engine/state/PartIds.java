package io.combline.engine.state;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Numbers one owner's new parts. The numbers begin at a multiple of the owner's first commit, so
 * that no two owners ever write into one folder.
 */
public final class PartIds {
  private static final long PER_COMMIT = 1_000_000;

  private final long first;
  private final AtomicLong next;

  PartIds(long firstCommit) {
    this.first = firstOf(firstCommit);
    this.next = new AtomicLong(first);
  }

  /**
   * Returns the lowest id of the owner with that first commit. All earlier owners' ids are below
   * it.
   */
  public static long firstOf(long firstCommit) {
    return firstCommit * PER_COMMIT + 1;
  }

  public long first() {
    return first;
  }

  /** Reserves that many ids in a row, and returns the first. */
  public long reserve(int count) {
    return next.getAndAdd(count);
  }
}
