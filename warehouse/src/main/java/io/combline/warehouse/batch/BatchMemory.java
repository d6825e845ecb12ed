package io.combline.warehouse.batch;

import io.combline.core.util.Clock;
import io.combline.warehouse.offsets.BatchCache;
import io.combline.warehouse.offsets.TableRecord;

/**
 * What one source's batches remember of each other. It only saves time, so a restart may lose it.
 */
public final class BatchMemory {
  final LoadBudget budget;

  /** The tables' records, by their JSON. */
  final BatchCache<String, TableRecord> parsedRecords = new BatchCache<>();

  /** By table id, the columns that were last found to need no change. */
  final BatchCache<Long, MatchedColumns> matchedColumns = new BatchCache<>();

  public BatchMemory(Clock clock) {
    this.budget = new LoadBudget(clock);
  }

  public void startBatch(boolean retryFailedTables) {
    budget.startBatch(retryFailedTables);
    parsedRecords.startBatch();
    matchedColumns.startBatch();
  }
}
