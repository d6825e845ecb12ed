package io.combline.iceberg.table;

import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** Expires snapshots, and deletes the files that only they used. Tags and branches keep theirs. */
public final class SnapshotExpiry {
  /** Each expiry reads every snapshot, so it waits for this fraction of them to be due. */
  private static final int DUE_FRACTION = 4;

  private SnapshotExpiry() {}

  /** Returns the time of the snapshot that was current at some time, or zero if there was none. */
  public static long timeOfSnapshotAt(Table table, long millis) {
    return table.history().stream()
        .mapToLong(HistoryEntry::timestampMillis)
        .filter(time -> time <= millis)
        .max()
        .orElse(0);
  }

  /** Whether enough snapshots had been replaced by some time to be worth expiring. */
  public static boolean isDue(Table table, long keptFromMillis) {
    long kept = timeOfSnapshotAt(table, keptFromMillis);
    long expired = table.history().stream().filter(entry -> entry.timestampMillis() < kept).count();
    return expired > 0 && expired * DUE_FRACTION >= table.history().size();
  }

  /** Expires the snapshots that had been replaced by some time. */
  public static void expire(Table table, long keptFromMillis) {
    if (PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true)) {
      table
          .expireSnapshots()
          .expireOlderThan(timeOfSnapshotAt(table, keptFromMillis))
          .retainLast(1)
          // Older REST servers refuse this, and only a partitioning without its column does harm.
          .cleanExpiredMetadata(table.specs().size() > 1)
          .commit();
    }
  }
}
