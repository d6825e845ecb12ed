package io.combline.changes;

import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.TableProgress;
import io.combline.core.model.TargetProgress.Wait;
import io.combline.core.model.TargetSettings;
import io.combline.core.util.TemporaryFiles;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notes how one table fares in a target's batch, and turns that into the table's progress. */
public final class TableDelivery {
  private final SourceState state;
  private final Table table;
  private final @Nullable DroppedTable dropped;
  private Wait waitsFor = Wait.NOTHING;
  private @Nullable String failure;

  private TableDelivery(SourceState state, Table table) {
    this.state = state;
    this.table = table;
    this.dropped = state.dropped().get(table.id());
    TableFileSet fileSet = table.served();
    if (fileSet != null && fileSet.damage() != null) {
      failure = "Its files in storage are damaged: " + fileSet.damage();
    }
  }

  /** Returns a delivery for each table that a target selects, with the dropped tables first. */
  public static List<TableDelivery> select(TargetSettings target, SourceState state) {
    return state.droppedAndSourceTables().stream()
        .filter(table -> table.publishedName() != null && target.filter().selects(table.name()))
        .map(table -> new TableDelivery(state, table))
        .toList();
  }

  /**
   * Whether a failure is an outage, which ends the batch, and not one table's. A full temporary
   * folder is none, since the file that filled it was that table's, and is gone by now.
   */
  public static boolean isOutage(ComblineException failure) {
    return failure.fault() == ComblineException.Fault.OUTSIDE && !TemporaryFiles.caused(failure);
  }

  public Table table() {
    return table;
  }

  /** Whether the table has not been dropped. */
  public boolean isLive() {
    return dropped == null;
  }

  /** Whether the table has files in storage, and nothing has failed. */
  public boolean canStart() {
    return table.served() != null && failure == null;
  }

  /** Whether storage has all of the table's rows. If not, the table waits for a new copy. */
  public boolean mayLoad() {
    if (table.requireServed().lacksRows()) {
      waitsFor = Wait.NEW_COPY;
    }
    return waitsFor == Wait.NOTHING;
  }

  /** Works like {@link #mayLoad()}, and also has the table wait if the batch is long enough. */
  public boolean mayLoad(LoadBudget budget) {
    // A dropped table never waits, since the engine would start no batch for its sake.
    if (mayLoad() && isLive() && !budget.tryStartLoad()) {
      waitsFor = Wait.NEXT_BATCH;
    }
    return waitsFor == Wait.NOTHING;
  }

  public void fail(String cause) {
    failure = cause;
  }

  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Returns the table's state in the target. */
  public Table.State state() {
    if (failure != null || dropped != null) {
      return Table.State.STALE;
    }
    return waitsFor == Wait.NOTHING ? table.state() : Table.State.COPYING;
  }

  /** Explains the {@link #state}, if that needs it. */
  public @Nullable String reason() {
    if (failure != null) {
      return failure;
    }
    if (dropped != null) {
      return dropped.reason();
    }
    return switch (waitsFor) {
      case NEW_COPY -> TargetProgress.LACKS_ROWS;
      case NEXT_BATCH -> table.reason();
      case NOTHING -> table.explanation().orElse(null);
    };
  }

  /**
   * Returns since when the table has failed or waited for a new copy, or zero if it does neither.
   *
   * @param earlierMillis what this returned in the last batch
   */
  public long behindSinceMillis(long earlierMillis, long nowMillis) {
    if (failure == null && waitsFor != Wait.NEW_COPY) {
      return 0;
    }
    return earlierMillis == 0 ? nowMillis : earlierMillis;
  }

  /**
   * @param name the table's name in the target
   * @param version the newest version that the target has of it, or zero if it has none
   * @param commit the target has its changes up to this one, if it has a version
   */
  public TableProgress progress(String name, int version, long commit, long behindSinceMillis) {
    // A table that will be loaded whole needs none of the lines that are staged by now.
    boolean needsOldLines = version > 0 && waitsFor != Wait.NEW_COPY;
    boolean caughtUp = canStart() && waitsFor == Wait.NOTHING;
    return new TableProgress(
        name,
        state(),
        reason(),
        needsOldLines ? version : 0,
        needsOldLines ? commit : state.commit(),
        caughtUp ? table.frozenAtMillis() : 0,
        behindSinceMillis,
        waitsFor);
  }
}
