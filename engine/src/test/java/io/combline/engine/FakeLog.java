package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.RowSink;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A connection to the log of the {@link FakeDatabase}. It may break in the middle of a transaction.
 */
final class FakeLog implements ChangeLog {
  private static final int LATE_BY = 3;

  private final SimulatedProcess process;
  private final FakeDatabase database;
  private final boolean followsLate;

  /** The followed tables, each with the position after which its changes count. */
  private final Map<TableName, Integer> followed = new HashMap<>();

  private int position;
  private boolean closed;

  /** Until the first read, the engine only says which tables it already has. */
  private boolean hasRead;

  FakeLog(SimulatedProcess process, FakeDatabase database, int position, boolean followsLate) {
    this.process = process;
    this.database = database;
    this.position = position;
    this.followsLate = followsLate;
    requireContinuity();
  }

  private void requireContinuity() {
    if (!database.continuesFrom(position)) {
      throw new LogGapException("The log was purged.");
    }
  }

  @Override
  public void follow(TableSchema table, Position from) {
    if (FakeSource.number(from) < position) {
      throw new IllegalArgumentException("The log is at " + position + ", past " + from);
    }
    followed.put(table.name(), FakeSource.number(from) + (followsLate && hasRead ? LATE_BY : 0));
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    process.call(Hazard.SOURCE_ERROR);
    hasRead = true;
    if (closed) {
      throw ComblineException.outside("The log is closed.", null);
    }
    requireContinuity();
    if (position == database.end() || process.logIsSlow()) {
      process.spend(wait);
      return false;
    }
    FakeDatabase.Transaction next = database.transaction(position + 1);
    for (FakeDatabase.Event event : next.events()) {
      give(event, sink);
      process.call(Hazard.SOURCE_ERROR);
    }
    byte[] id = Integer.toString(position + 1).getBytes(StandardCharsets.US_ASCII);
    sink.commit(next.millis() * 1000, id, id.length);
    position++;
    return true;
  }

  private void give(FakeDatabase.Event event, ChangeSink sink) {
    if (event instanceof FakeDatabase.Change change && isFollowed(change.table())) {
      begin(change.op(), sink.rows(change.table()));
      push(change.values(), sink.rows(change.table()));
    } else if (event instanceof FakeDatabase.Truncated truncated && isFollowed(truncated.table())) {
      sink.truncated(truncated.table());
    } else if (event instanceof FakeDatabase.Created created && !isAhead(created.table().name())) {
      sink.created(created.table());
      followed.put(created.table().name(), position);
    } else if (event instanceof FakeDatabase.Altered altered) {
      alter(altered.before(), altered.after(), sink);
    } else if (event instanceof FakeDatabase.Dropped dropped) {
      drop(dropped.table(), sink);
    } else if (event instanceof FakeDatabase.Unlogged unlogged) {
      lose(unlogged.table(), sink);
    } else if (event instanceof FakeDatabase.ParentChanged parent) {
      FakeCascades.give(parent, this::isFollowed, sink).forEach(table -> lose(table, sink));
    } else if (event instanceof FakeDatabase.PartitionDropped drop && isFollowed(drop.table())) {
      RowFilter rows = new RowFilter(List.of(1), values -> (Long) values.get(0) < drop.bound());
      sink.deleteWhere(drop.table(), rows, "a partition was dropped");
    }
  }

  private void alter(TableName before, TableSchema after, ChangeSink sink) {
    if (isFollowed(before) && !isAhead(after.name())) {
      sink.altered(before, after);
      followed.put(after.name(), followed.remove(before));
    } else if (!before.equals(after.name())) {
      drop(before, sink);
      lose(after.name(), sink);
    }
  }

  private void drop(TableName table, ChangeSink sink) {
    if (!isAhead(table)) {
      sink.dropped(table);
      followed.remove(table);
    }
  }

  private void lose(TableName table, ChangeSink sink) {
    if (!isAhead(table)) {
      sink.lost(table, "the log lacks its changes");
      followed.remove(table);
    }
  }

  private boolean isFollowed(TableName table) {
    return followed.containsKey(table) && !isAhead(table);
  }

  /** The log says nothing of a table until it has reached the position that it is followed from. */
  private boolean isAhead(TableName table) {
    return followed.getOrDefault(table, 0) > position;
  }

  private static void begin(String op, RowSink sink) {
    if (op.equals("I")) {
      sink.beginInsert();
    } else if (op.equals("D")) {
      sink.beginDelete();
    } else {
      boolean[] set = new boolean[op.length() - 1];
      IntStream.range(0, set.length).forEach(i -> set[i] = op.charAt(i + 1) == '1');
      sink.beginUpdate(set);
    }
  }

  static void push(List<String> values, RowSink sink) {
    for (String value : values) {
      if (value.equals(Rows.NULL)) {
        sink.nullValue();
      } else {
        sink.integer(Long.parseLong(value));
      }
    }
    sink.endRow();
  }

  @Override
  public Position position() {
    return FakeSource.position(position);
  }

  @Override
  public void close() {
    closed = true;
  }
}
