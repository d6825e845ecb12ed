package io.combline.cli.commands;

import io.combline.changes.ChangeFeed;
import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.History;
import io.combline.core.model.HistoryColumns;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Checks that a table's history has the rows at both ends of a range of seqnos. */
final class FeedRange {
  private static final String RELOAD = "load the table anew with `--since start`";

  private final SourceState state;
  private final History history;

  FeedRange(SourceState state, Table table) {
    this.state = state;
    // A table has several histories if an earlier one was damaged.
    this.history =
        state.histories().values().stream()
            .filter(one -> one.tableId() == table.id())
            .max(Comparator.comparing(History::attached).thenComparingLong(History::id))
            .orElseThrow(() -> noHistory(state, table));
    String damage = history.stored().damage();
    if (damage != null) {
      throw ComblineException.check(
          "The history of %s is damaged: %s.\nRun `combline sync` to begin a new one, and then %s."
              .formatted(table.name(), PastPoints.withoutFullStop(damage), RELOAD));
    }
    if (history.rowsAt(state.seqno()).isEmpty()) {
      throw ComblineException.check(
          PastPoints.describeGap(history, state.seqno())
              + ".\nTry again when `combline status` shows it as current.");
    }
  }

  private static ComblineException noHistory(SourceState state, Table table) {
    String fix =
        "Add `history: [%s]` to the config, and run `combline sync`. The history begins then."
            .formatted(table.name());
    if (!state.views().published()) {
      fix = "A history needs Hive, and the config has `hive: none`.";
    } else if (table.unlogged().isPresent()) {
      fix = "It cannot have one, since it is replicated by snapshots and no log has its changes.";
    }
    return ComblineException.user(
        "%s has no history, and so no change feed.\n%s".formatted(table.name(), fix));
  }

  History history() {
    return history;
  }

  /** Returns the last seqno at which the history has the table's rows. */
  long last() {
    long from = history.rowsAt(state.seqno()).orElseThrow().from();
    return history.epochs().stream()
        .filter(epoch -> epoch.from() > from)
        .findFirst()
        .map(gap -> gap.from() - 1)
        .orElse(state.seqno());
  }

  /**
   * Whether the history has all that Combline ever had of the table, which at seqno 0 was nothing.
   */
  boolean beginsWithFirstCopy() {
    return history.horizon() == 0 && history.epochs().get(0).kind() == HistoryEpoch.Kind.GAP;
  }

  void requireRowsAt(long seqno, PastPoints points, String requested) {
    HistoryEpoch firstRows =
        history.epochs().stream()
            .filter(epoch -> epoch.kind() == HistoryEpoch.Kind.ROWS)
            .findFirst()
            .orElseThrow();
    long first = Math.max(history.horizon(), firstRows.from());
    String fix = "Choose a later point, or " + RELOAD + ". " + points.hintForSeqnos();
    if (seqno < history.purgedSeqno() && first < history.purgedSeqno()) {
      throw points.refusal(
          requested,
          "`purge` has erased the rows that were deleted up to seqno " + history.purgedSeqno(),
          fix);
    }
    if (seqno < first) {
      throw points.refusal(
          requested, "that is before its retained history, which begins at seqno " + first, fix);
    }
    if (epochAt(seqno).kind() != HistoryEpoch.Kind.ROWS) {
      throw points.gap(history, seqno, requested);
    }
  }

  /** After two tables have swapped names, the user has the rows of the other one. */
  void requireSameTable(long since, long until, PastPoints points, String requested) {
    HistoryEpoch after = epochAt(until);
    boolean taken =
        !epochAt(since).name().equals(after.name())
            && state.histories().values().stream()
                .flatMap(other -> other.epochAt(since).stream())
                .anyMatch(then -> then.schema() != null && then.name().equals(after.name()));
    if (taken) {
      throw points.refusal(
          requested,
          "another table had that name then, and this one was " + epochAt(since).name(),
          "Choose a point after the rename, or " + RELOAD + ".");
    }
  }

  HistoryEpoch epochAt(long seqno) {
    return history.epochAt(seqno).orElseThrow();
  }

  /**
   * Returns the table's columns at a seqno. Under rules for private columns it leaves out those
   * that the table no longer has, since they may have been excluded or hashed since.
   */
  TableSchema columnsAt(long seqno, Table table) {
    TableSchema then = HistoryColumns.of(history, epochAt(seqno));
    if (table.formerNames() == null) {
      return then;
    }
    TableSchema now = history.rowsAt(state.seqno()).orElseThrow().requireSchema();
    return then.reshaped(
        then.columns().stream().filter(column -> now.has(column.id())).toList(),
        then.key().stream().allMatch(now::has) ? then.key() : List.of());
  }

  /** Says what the reader has to change in a copy of the table before it applies the changes. */
  Optional<String> schemaChange(long since, long until) {
    if (since == ChangeFeed.START) {
      return Optional.empty();
    }
    TableSchema before = epochAt(since).requireSchema();
    TableSchema after = epochAt(until).requireSchema();
    if (!before.key().equals(after.key())) {
      return Optional.of(
          "The key of %s has changed, so each row that differs is a delete of the whole old row and an insert."
              .formatted(after.name()));
    }
    return before.storedLike(after) && names(before).equals(names(after))
        ? Optional.empty()
        : Optional.of(
            "The columns of %s have changed. A row that only got the new columns and their defaults is not listed."
                .formatted(after.name()));
  }

  private static List<String> names(TableSchema schema) {
    return schema.columns().stream().map(Column::name).toList();
  }
}
