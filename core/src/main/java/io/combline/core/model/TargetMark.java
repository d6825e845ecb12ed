package io.combline.core.model;

import io.combline.core.ComblineException;
import org.jspecify.annotations.Nullable;

/**
 * Records how far a target was last seen to be, for the status and for clean-up. The position that
 * counts is the one in the target itself.
 *
 * @param completeThroughMillis its current tables have every transaction before this time; zero
 *     before the first batch
 * @param intervalMillis how long it is meant to wait between batches
 * @param error why the last batch failed; null if it did not
 * @param ownFault whether a bug in Combline caused that failure
 * @param filter the tables that the config selects for it now. It is not stored
 */
public record TargetMark(
    TargetProgress progress,
    long completeThroughMillis,
    long intervalMillis,
    @Nullable String error,
    boolean ownFault,
    TableFilter filter) {

  public TargetMark(
      TargetProgress progress,
      long completeThroughMillis,
      long intervalMillis,
      @Nullable String error,
      boolean ownFault) {
    this(progress, completeThroughMillis, intervalMillis, error, ownFault, TableFilter.ALL);
  }

  /** Returns the mark of a target that has had no batch. */
  public static TargetMark none(long commit) {
    return new TargetMark(TargetProgress.none(commit), 0, 0, null, false);
  }

  /** Returns the time before which a table has every transaction, or zero if that is unknown. */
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
        failure.fault() == ComblineException.Fault.INTERNAL,
        filter);
  }

  public TargetMark withFilter(TableFilter selected) {
    return new TargetMark(
        progress, completeThroughMillis, intervalMillis, error, ownFault, selected);
  }
}
