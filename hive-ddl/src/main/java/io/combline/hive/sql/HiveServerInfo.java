package io.combline.hive.sql;

import io.combline.core.model.TimeEncoding;

/**
 * The facts about a HiveServer2 on which statements depend.
 *
 * @param locks whether statements on views and external tables take locks
 * @param mayTurnLocksOff whether a session may turn the lock manager off
 */
public record HiveServerInfo(int major, boolean locks, boolean mayTurnLocksOff) {
  public boolean hasForcedLocks() {
    return locks && !mayTurnLocksOff;
  }

  /**
   * Returns the fastest encoding that it reads and writes exactly. Hive 3 could read days, but a
   * window that is partitioned or ordered by their conversion fails there.
   */
  public TimeEncoding timeEncoding() {
    return major == 3 ? TimeEncoding.TEXT : TimeEncoding.MICROS;
  }
}
