package io.combline.core.model;

import io.combline.core.ComblineException;
import org.jspecify.annotations.Nullable;

/**
 * How far a target was last seen to be, for status and clean-up. The target itself has the position
 * that counts.
 *
 * @param completeThroughMillis its current tables have every transaction before this time; zero
 *     before the first batch
 * @param intervalMillis how long it is meant to wait between batches
 * @param error why the last batch failed; null if it did not
 * @param ownFault whether that was a bug of ours
 */
public record TargetMark(
    TargetProgress progress,
    long completeThroughMillis,
    long intervalMillis,
    @Nullable String error,
    boolean ownFault) {
  /** Of a target that has had no batch. */
  public static TargetMark none(long commit) {
    return new TargetMark(TargetProgress.none(commit), 0, 0, null, false);
  }

  /** The time before which a table has every transaction; zero if unknown. */
  public long completeThroughMillis(long tableId) {
    return progress
        .table(tableId)
        .map(
            row ->
                row.state() == Table.State.CURRENT ? completeThroughMillis : row.frozenAtMillis())
        .orElse(0L);
  }

  public TargetMark failed(ComblineException failure) {
    return new TargetMark(
        progress,
        completeThroughMillis,
        intervalMillis,
        failure.getMessage(),
        failure.fault() == ComblineException.Fault.INTERNAL);
  }
}
