package io.combline.iceberg.batch;

import io.combline.core.util.Clock;
import io.combline.iceberg.table.KeyIndexes;
import java.util.HashSet;
import java.util.Set;

/** The work on tables, by their ids, and the caches that one batch leaves to the next. */
public final class PendingUpkeep {
  /** These may have files that are due for compaction. */
  final Set<Long> toCompact = new HashSet<>();

  /** These may have files of a commit that failed. */
  final Set<Long> toSweep = new HashSet<>();

  /** A purge has yet to write these again without their deleted rows and dropped columns. */
  final Set<Long> toRewrite = new HashSet<>();

  /** A purge has yet to expire the old snapshots of these. */
  final Set<Long> toErase = new HashSet<>();

  final KeyIndexes indexes = new KeyIndexes(Clock.SYSTEM);

  public void purge(Set<Long> tableIds) {
    indexes.clear();
    toRewrite.addAll(tableIds);
    toErase.addAll(tableIds);
  }
}
