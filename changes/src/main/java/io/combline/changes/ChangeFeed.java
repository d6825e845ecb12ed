package io.combline.changes;

import io.combline.core.model.History;
import io.combline.core.model.HistoryColumns;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import io.combline.core.util.Spill;
import io.combline.hdfs.SchemaProjection;
import io.combline.hdfs.io.SourceFolder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows in which a table differs between two seqnos of its history. It reads all that it
 * needs before it gives the first change, and keeps what does not fit in memory in temporary files.
 *
 * <p>The table at a seqno is made of the lines from its last copy or TRUNCATE up to that seqno. If
 * both seqnos have the same copy, only the keys with a line between them can differ.
 */
public final class ChangeFeed {
  /** As the earlier seqno, this stands for an empty table, so that every row is an insert. */
  public static final long START = -1;

  private final History history;
  private final StoredHistory stored;
  private final long memoryBytes;
  private final long since;
  private final long until;
  private final HistoryEpoch after;

  /** This is null for {@link #START}. */
  private final @Nullable HistoryEpoch before;

  ChangeFeed(SourceFolder folder, History history, long since, long until, long memoryBytes) {
    this.history = history;
    this.stored = new StoredHistory(folder, history);
    this.memoryBytes = memoryBytes;
    this.since = since;
    this.until = until;
    this.after = history.epochAt(until).orElseThrow();
    this.before = since == START ? null : history.epochAt(since).orElseThrow();
  }

  /**
   * Gives each key's change, in no particular order. Without a key, or with another key than at the
   * earlier seqno, it compares whole rows, and gives all deletes before the inserts.
   *
   * @param columns those in which to compare and give the rows, under the history's ids
   */
  public void read(TableSchema columns, Consumer<RowChange> changes) {
    boolean sameKey = before == null || before.requireSchema().key().equals(columns.key());
    if (before == null && !columns.key().isEmpty()) {
      giveAllRows(columns, changes);
    } else if (sameKey && !columns.key().isEmpty()) {
      compareByKey(columns, changes);
    } else {
      compareWholeRows(columns.reshaped(columns.columns(), List.of()), changes);
    }
  }

  private boolean hasOneCopy() {
    return before != null && before.since() == after.since();
  }

  private void compareByKey(TableSchema columns, Consumer<RowChange> changes) {
    try (LinesByKey lines = new LinesByKey(columns, memoryBytes)) {
      if (hasOneCopy()) {
        readChangedKeys(columns, lines);
      } else {
        stored.read(after.since(), until, columns, row -> true, lines::add);
        stored.read(
            Objects.requireNonNull(before).since(), since, columns, row -> true, lines::add);
      }
      lines.drain(KeyChange::new, change -> change.give(changes));
    }
  }

  /** Most rows are still those of the last copy. Those have one line each, and need no sorting. */
  private void giveAllRows(TableSchema columns, Consumer<RowChange> changes) {
    try (LinesByKey lines = new LinesByKey(columns, memoryBytes);
        Spill<NetChange> unchanged = new Spill<>(new NetChangeFormat(columns), Long.MAX_VALUE)) {
      Predicate<TypedRow> changed =
          readLinesAfter(after.since(), columns, lines).orElse(row -> false);
      stored.read(
          after.since(),
          after.since(),
          columns,
          row -> true,
          line -> {
            if (changed.test(line.row())) {
              lines.add(line);
            } else {
              unchanged.add(new NetChange(RowKey.of(), line.row(), 0));
            }
          });
      unchanged.forEachGroup(
          copied ->
              changes.accept(
                  new RowChange(RowChange.Kind.INSERT, after.since(), copied.row().values())),
          () -> {});
      lines.drain(KeyChange::new, change -> change.give(changes));
    }
  }

  private void readChangedKeys(TableSchema columns, LinesByKey lines) {
    readLinesAfter(since, columns, lines)
        .ifPresent(changed -> stored.read(after.since(), since, columns, changed, lines::add));
  }

  /**
   * Returns a test that passes the keys of those lines and few others, or nothing if there is no
   * line.
   */
  private Optional<Predicate<TypedRow>> readLinesAfter(
      long seqno, TableSchema columns, LinesByKey lines) {
    int[] keyPlaces = ChangeMap.keyPlaces(columns);
    ToIntFunction<TypedRow> hash = row -> RowKey.ofRow(row.values(), keyPlaces).hashCode();
    KeyFilter changed = new KeyFilter(stored.mostLines(seqno + 1, until));
    stored.read(
        seqno + 1,
        until,
        columns,
        row -> true,
        line -> {
          changed.add(hash.applyAsInt(line.row()));
          lines.add(line);
        });
    return changed.isEmpty()
        ? Optional.empty()
        : Optional.of(row -> changed.mayContain(hash.applyAsInt(row)));
  }

  /** One key's row at each of the two seqnos. */
  private final class KeyChange implements Consumer<HistoryLine> {
    private final KeyState earlier = new KeyState();
    private final KeyState later = new KeyState();

    @Override
    public void accept(HistoryLine line) {
      if (line.seqno() <= since) {
        earlier.accept(line);
      }
      if (line.seqno() >= after.since()) {
        later.accept(line);
      }
    }

    void give(Consumer<RowChange> changes) {
      TypedRow old = earlier.row();
      TypedRow row = later.row();
      long seqno = Math.max(later.seqno(), after.since());
      if (row == null) {
        if (old != null) {
          changes.accept(new RowChange(RowChange.Kind.DELETE, seqno, old.values()));
        }
      } else if (old == null) {
        changes.accept(new RowChange(RowChange.Kind.INSERT, seqno, row.values()));
      } else if (!Arrays.equals(old.values(), row.values())) {
        changes.accept(new RowChange(RowChange.Kind.UPDATE, seqno, row.values()));
      }
    }
  }

  private void compareWholeRows(TableSchema columns, Consumer<RowChange> changes) {
    try (LinesByKey lines = new LinesByKey(columns, memoryBytes);
        Spill<NetChange> inserts = new Spill<>(new NetChangeFormat(columns), Long.MAX_VALUE)) {
      if (hasOneCopy() && after.requireSchema().key().isEmpty()) {
        stored.read(since + 1, until, columns, row -> true, lines::add);
      } else {
        readTable(after, until, columns, row -> lines.add(new HistoryLine(row, 0)));
        if (before != null) {
          readTable(before, since, columns, row -> lines.add(new HistoryLine(undone(row), 0)));
        }
      }
      lines.drain(
          RowCount::new,
          count -> {
            NetChange change = count.change();
            if (change.oldRows() < 0) {
              inserts.add(change);
            } else {
              giveCopies(change, changes);
            }
          });
      inserts.forEachGroup(change -> giveCopies(change, changes), () -> {});
    }
  }

  /** Gives inserts and deletes of whole rows that add up to the table at a seqno. */
  private void readTable(
      HistoryEpoch epoch, long seqno, TableSchema columns, Consumer<TypedRow> rows) {
    TableSchema own = HistoryColumns.of(history, epoch);
    if (own.key().isEmpty()) {
      stored.read(epoch.since(), seqno, columns, row -> true, line -> rows.accept(line.row()));
      return;
    }
    SchemaProjection projection = SchemaProjection.acrossCopies(own, columns);
    try (LinesByKey lines = new LinesByKey(own, memoryBytes)) {
      stored.read(epoch.since(), seqno, own, row -> true, lines::add);
      lines.drain(
          KeyState::new,
          state -> {
            TypedRow row = state.row();
            if (row != null) {
              rows.accept(projection.apply(row));
            }
          });
    }
  }

  /** Returns the line that takes back an earlier one, once the later table has begun. */
  private TypedRow undone(TypedRow line) {
    return TypedRow.whole(
        line.operation() == Operation.INSERT ? Operation.DELETE : Operation.INSERT,
        Math.max(since + 1, after.since()),
        line.values());
  }

  private static void giveCopies(NetChange change, Consumer<RowChange> changes) {
    RowChange.Kind kind = change.oldRows() > 0 ? RowChange.Kind.DELETE : RowChange.Kind.INSERT;
    for (long copy = 0; copy < Math.abs(change.oldRows()); copy++) {
      changes.accept(new RowChange(kind, change.row().seqno(), change.row().values()));
    }
  }

  /** Counts how many more of some equal rows were deleted than inserted. */
  private static final class RowCount implements Consumer<HistoryLine> {
    private @Nullable Object[] values = {};
    private long seqno;
    private long deleted;

    @Override
    public void accept(HistoryLine line) {
      values = line.row().values();
      seqno = Math.max(seqno, line.seqno());
      deleted += line.row().operation() == Operation.DELETE ? 1 : -1;
    }

    NetChange change() {
      return new NetChange(
          RowKey.of(values), TypedRow.whole(Operation.INSERT, seqno, values), deleted);
    }
  }
}
