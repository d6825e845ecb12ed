package io.combline.core.merge;

import io.combline.core.ComblineException;
import io.combline.core.model.MergeFailure;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Table;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.MergeFailures;
import io.combline.core.util.Backoff;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Stores the causes of failed merges for {@code status}, and delays the next merge of those tables.
 */
public final class FailedMerges {
  private static final Backoff.Rule PAUSES =
      new Backoff.Rule(Duration.ofSeconds(5), 4, Duration.ofHours(1));

  private final Compactions compactions;
  private final MergeFailures stored;
  private final Clock clock;
  private final Map<Long, MergeFailure> failures = new ConcurrentHashMap<>();
  private boolean loaded;

  public FailedMerges(MergeFailures stored, Compactions compactions, Clock clock) {
    this.compactions = compactions;
    this.stored = stored;
    this.clock = clock;
  }

  /**
   * Loads the failures that earlier owners stored, on the first call. Forgets the failures whose
   * table has been replaced.
   */
  public void refresh() throws InterruptedException {
    if (!loaded) {
      failures.putAll(stored.all());
      loaded = true;
    }
    for (Map.Entry<Long, MergeFailure> entry : failures.entrySet()) {
      if (table(entry.getKey()).filter(entry.getValue()::concerns).isEmpty()) {
        clear(entry.getKey());
      }
    }
  }

  /**
   * Whether it is too soon for another automatic merge. Each failure makes the pause four times as
   * long.
   */
  public boolean isBackingOff(Table table) {
    MergeFailure failure = failures.get(table.id());
    return failure != null
        && clock.millis() - failure.atMillis() < PAUSES.pauseAfter(failure.count()).toMillis();
  }

  /**
   * Records a failure, and returns it with its table's name. If the table is gone, the failure does
   * not matter and the result is empty.
   */
  public Optional<ComblineException> add(MergePlan plan, ComblineException cause)
      throws InterruptedException {
    MergeFailure last = failures.get(plan.tableId());
    MergeFailure failure =
        new MergeFailure(
            plan.input().origin(),
            clock.millis(),
            last == null ? 1 : last.count() + 1,
            cause.getMessage());
    Optional<Table> table = table(plan.tableId()).filter(failure::concerns);
    if (table.isPresent()) {
      failures.put(plan.tableId(), failure);
      stored.put(plan.tableId(), failure);
    }
    return table.map(
        found ->
            new ComblineException(
                cause.fault(), "Cannot merge " + found.label() + ": " + cause.getMessage(), cause));
  }

  /** Throws the failures of several merges as one, with the gravest of their faults. */
  public static void throwIfAny(List<ComblineException> failed) {
    if (!failed.isEmpty()) {
      throw new ComblineException(
          failed.stream()
              .map(ComblineException::fault)
              .max(Comparator.naturalOrder())
              .orElseThrow(),
          failed.stream().map(ComblineException::getMessage).collect(Collectors.joining("\n")),
          null);
    }
  }

  public void clear(long tableId) {
    if (failures.containsKey(tableId)) {
      stored.remove(tableId);
      failures.remove(tableId);
    }
  }

  private Optional<Table> table(long id) throws InterruptedException {
    return compactions.pendingState().table(id);
  }
}
