package io.combline.warehouse.batch;

import io.combline.changes.LoadBudget;
import io.combline.core.util.Clock;
import io.combline.warehouse.offsets.BatchCache;
import io.combline.warehouse.offsets.TableRecord;
import java.time.Duration;

/**
 * What one source's batches remember of each other. It only saves time, so a restart may lose it.
 */
public final class BatchMemory {
  final LoadBudget budget;

  /** The tables' records, by their JSON. */
  final BatchCache<String, TableRecord> parsedRecords = new BatchCache<>();

  /** By table id, the columns that were last found to need no change. */
  final BatchCache<Long, MatchedColumns> matchedColumns = new BatchCache<>();

  private long conflictsExpireAtMillis;

  public BatchMemory(Clock clock) {
    this.budget = new LoadBudget(clock);
  }

  /** Whether it is time to look for old conflicts again, which may scan many rows. */
  boolean startExpiringConflicts(Duration keep) {
    long now = budget.batchStartMillis();
    boolean due = now >= conflictsExpireAtMillis;
    if (due) {
      conflictsExpireAtMillis = now + Math.min(keep.toMillis(), Duration.ofHours(1).toMillis());
    }
    return due;
  }

  public void startBatch(boolean retryFailedTables) {
    budget.startBatch(retryFailedTables);
    parsedRecords.startBatch();
    matchedColumns.startBatch();
  }
}
