package io.combline.workflows.merge;

import io.combline.core.model.MergePlan;
import io.combline.core.model.Table;
import io.combline.core.spi.Compactions;
import io.combline.core.util.Backoff;
import io.combline.hdfs.control.MergeFailures;
import io.combline.hdfs.control.MergeFailures.Failure;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stores the causes of failed merges for {@code status}, and delays the next merge of those tables.
 */
final class FailedMerges {
  private static final Backoff.Rule PAUSES =
      new Backoff.Rule(Duration.ofSeconds(5), 4, Duration.ofHours(1));

  private final Compactions compactions;
  private final MergeFailures stored;
  private final Map<Long, Failure> failures = new ConcurrentHashMap<>();
  private boolean loaded;

  FailedMerges(MergeContext context, Compactions compactions) {
    this.compactions = compactions;
    this.stored = new MergeFailures(context.folder());
  }

  /**
   * Loads the failures that earlier owners stored, on the first call. Forgets the failures whose
   * table has been replaced.
   */
  void refresh() throws InterruptedException {
    if (!loaded) {
      failures.putAll(stored.all());
      loaded = true;
    }
    for (Map.Entry<Long, Failure> entry : failures.entrySet()) {
      if (table(entry.getKey()).filter(entry.getValue()::concerns).isEmpty()) {
        clear(entry.getKey());
      }
    }
  }

  /**
   * Whether it is too soon for another automatic merge. Each failure makes the pause four times as
   * long.
   */
  boolean isBackingOff(Table table) {
    Failure failure = failures.get(table.id());
    return failure != null
        && System.currentTimeMillis() - failure.atMillis()
            < PAUSES.pauseAfter(failure.count()).toMillis();
  }

  /**
   * Records a failure, and returns a line that reports it. If the table is gone, the failure does
   * not matter and the result is empty.
   */
  Optional<String> add(MergePlan plan, String cause) throws InterruptedException {
    Failure last = failures.get(plan.tableId());
    Failure failure =
        new Failure(
            plan.input().origin(),
            System.currentTimeMillis(),
            last == null ? 1 : last.count() + 1,
            cause);
    Optional<Table> table = table(plan.tableId()).filter(failure::concerns);
    if (table.isPresent()) {
      failures.put(plan.tableId(), failure);
      stored.put(plan.tableId(), failure);
    }
    return table.map(found -> "Cannot merge " + found.label() + ": " + cause);
  }

  void clear(long tableId) {
    if (failures.containsKey(tableId)) {
      stored.remove(tableId);
      failures.remove(tableId);
    }
  }

  private Optional<Table> table(long id) throws InterruptedException {
    return compactions.pendingState().table(id);
  }
}
