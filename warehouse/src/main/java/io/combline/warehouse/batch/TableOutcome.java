package io.combline.warehouse.batch;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.Wait;
import io.combline.warehouse.offsets.LoadedVersion;
import io.combline.warehouse.offsets.TableRecord;
import io.combline.warehouse.table.TargetTable;
import org.jspecify.annotations.Nullable;

/** Notes how a {@link TableJob} has gone, and turns that into the table's state and its reason. */
final class TableOutcome {
  static final String NOT_SELECTED = "the target's tables or exclude leave it out";

  private final BatchContext context;
  private final Table table;
  private final @Nullable DroppedTable dropped;
  private final TargetTable destination;

  /** The destination's record when the batch began. */
  private final TableRecord before;

  private boolean upToDate;
  private boolean paused;
  private Wait waitsFor = Wait.NOTHING;
  private @Nullable String failure;
  private TableRecord status;

  /**
   * @param dropped is null for a live table
   */
  TableOutcome(
      BatchContext context, Table table, @Nullable DroppedTable dropped, TargetTable destination) {
    this.context = context;
    this.table = table;
    this.dropped = dropped;
    this.destination = destination;
    this.before = destination.record();
    this.status = before;
  }

  void fail(String cause) {
    failure = cause;
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** Returns whether it is too soon to try a stale table again. Its last failure then stands. */
  boolean repeatFailureIfPaused() {
    if (before.behindSinceMillis() > 0
        && before.state() == Table.State.STALE
        && context.budget().isPaused(table.id())) {
      failure = before.reason();
      paused = true;
    }
    return paused;
  }

  boolean isPaused() {
    return paused;
  }

  void waitFor(Wait what) {
    waitsFor = what;
  }

  void caughtUp() {
    upToDate = true;
  }

  /** Returns the record that the table with the job's rows should have, and remembers it. */
  TableRecord status(TargetTable actual) {
    TableRecord record = withStatus(actual.record());
    boolean misplaced = !actual.equals(destination) && record.follows();
    status = misplaced ? record.copying() : record;
    return status;
  }

  private TableRecord withStatus(TableRecord old) {
    long commit = context.state().commit();
    long since =
        before.behindSinceMillis() > 0
            ? before.behindSinceMillis()
            : context.budget().batchStartMillis();
    if (failure != null) {
      return old.behind(Table.State.STALE, failure, since);
    }
    if (!context.selects(table)) {
      return old.behind(Table.State.STALE, NOT_SELECTED, since);
    }
    if (dropped != null) {
      String reason = dropped.reason() + (upToDate ? "" : ", and it lacks its last changes");
      return new TableRecord(
          old.name(), old.loaded(), old.commit(), upToDate, Table.State.STALE, reason, 0);
    }
    if (upToDate) {
      return new TableRecord(
          old.name(),
          old.loaded(),
          commit,
          true,
          table.state(),
          table.explanation().orElse(null),
          0);
    }
    if (waitsFor == Wait.NEW_COPY) {
      return old.with(old.loadedVersion().map(LoadedVersion::outdated).orElse(null))
          .at(commit)
          .behind(Table.State.COPYING, TargetProgress.LACKS_ROWS, since);
    }
    // A table whose first copy has not ended needs no earlier commit, so its record need not hold
    // up clean-up.
    boolean awaitsFirstCopy =
        table.served() == null
            && old.loadedVersion().filter(loaded -> loaded.origin() > 0).isEmpty();
    return (awaitsFirstCopy ? old.at(commit) : old)
        .behind(table.served() == null ? table.state() : Table.State.COPYING, table.reason(), 0);
  }

  /** Reports the failure to move a dropped table out of that one. */
  TargetProgress.Leftover leftover(TargetTable filled) {
    return new TargetProgress.Leftover(
        filled.qualified(), "It cannot be moved away. " + failure, status.behindSinceMillis());
  }

  /**
   * @param version the newest version that the target has of the table, or zero
   */
  TargetProgress.TableProgress progress(int version) {
    return new TargetProgress.TableProgress(
        destination.qualified(),
        status.state(),
        status.reason(),
        version,
        status.commit(),
        status.follows() ? table.frozenAtMillis() : 0,
        status.behindSinceMillis(),
        waitsFor);
  }
}
