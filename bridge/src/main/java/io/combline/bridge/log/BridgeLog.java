package io.combline.bridge.log;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.bridge.table.PresentTables;
import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a connector's records into whole transactions, and decides which offsets are safe to
 * resume from. {@link BridgedTables} gives their changes to the sink.
 */
public final class BridgeLog implements ChangeLog {
  private final BridgeDialect dialect;
  private final RecordStream stream;
  private final BridgedTables tables;
  private final Deque<SourceRecord> unread = new ArrayDeque<>();
  private BridgePosition at;
  private @Nullable Position text;
  private @Nullable Map<String, ?> heldHeartbeat;
  private long lastMillis;

  public BridgeLog(
      BridgeDialect dialect, PresentTables catalog, BridgePosition from, RecordStream stream) {
    this.dialect = dialect;
    this.stream = stream;
    this.tables = new BridgedTables(dialect, catalog);
    this.at = from;
  }

  @Override
  public void follow(TableSchema table, Position from) {
    long mark = BridgePosition.markOf(from);
    // A transaction that commits after our position may have rows with marks from before it.
    tables.follow(table, mark > at.mark() ? mark : Long.MIN_VALUE);
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    while (true) {
      if (unread.isEmpty()) {
        unread.addAll(stream.poll());
      }
      while (!unread.isEmpty() && RecordKind.of(unread.peek()) == RecordKind.HEARTBEAT) {
        takeHeartbeat(unread.remove().sourceOffset());
      }
      if (!unread.isEmpty()) {
        readTransaction(sink);
        return true;
      }
      if (System.nanoTime() - deadline >= 0) {
        return false;
      }
    }
  }

  /**
   * Oracle's connector notes a commit in its offset before it gives that transaction's rows. A
   * heartbeat's offset is therefore safe only once the connector has gone on to a later commit.
   */
  private void takeHeartbeat(Map<String, ?> offset) {
    if (dialect.resumesAtNextRecord()) {
      moveTo(offset);
      return;
    }
    if (heldHeartbeat != null && dialect.mark(offset) > dialect.mark(heldHeartbeat)) {
      moveTo(heldHeartbeat);
    }
    heldHeartbeat = offset;
  }

  private void readTransaction(ChangeSink sink) {
    heldHeartbeat = null;
    SourceRecord first = unread.remove();
    SourceRecord last = first;
    String id = "ddl " + dialect.markOf(first);
    switch (RecordKind.of(first)) {
      case BEGIN -> {
        id = ((Struct) first.value()).getString("id");
        last = readToEnd(sink);
      }
      case DDL, CHANGE -> readStatement(first, sink);
      // A transaction without a change of a selected table may have only its end.
      case END, HEARTBEAT -> id = "end " + dialect.markOf(first);
    }
    Map<String, ?> offset =
        dialect.resumesAtNextRecord() ? dialect.offsetBefore(peek()) : last.sourceOffset();
    tables.endTransaction();
    byte[] ascii = id.getBytes(StandardCharsets.US_ASCII);
    sink.commit(TimeUnit.MILLISECONDS.toMicros(lastMillis), ascii, ascii.length);
    moveTo(offset);
  }

  /** Reads DDL or a TRUNCATE, which may have a record for each of its tables. */
  private void readStatement(SourceRecord first, ChangeSink sink) {
    if (RecordKind.of(first) == RecordKind.CHANGE
        && !"t".equals(((Struct) first.value()).get("op"))) {
      throw RecordKind.unknown("a row outside a transaction");
    }
    apply(first, sink);
    while (dialect.resumesAtNextRecord()
        && RecordKind.of(peek()) == RecordKind.DDL
        && dialect.markOf(peek()) == dialect.markOf(first)) {
      apply(unread.remove(), sink);
    }
  }

  private SourceRecord readToEnd(ChangeSink sink) {
    while (true) {
      RecordKind kind = RecordKind.of(peek());
      SourceRecord record = unread.remove();
      switch (kind) {
        case END -> {
          return record;
        }
        case CHANGE, DDL -> apply(record, sink);
        case BEGIN -> throw RecordKind.unknown("a transaction within another");
        case HEARTBEAT -> {}
      }
    }
  }

  private void apply(SourceRecord record, ChangeSink sink) {
    lastMillis = ((Struct) record.value()).getStruct("source").getInt64("ts_ms");
    tables.apply(record, sink);
  }

  private SourceRecord peek() {
    while (unread.isEmpty()) {
      unread.addAll(stream.poll());
    }
    return unread.element();
  }

  private void moveTo(Map<String, ?> offset) {
    at = at.at(offset, dialect, stream.history(dialect.mark(offset)));
    text = null;
  }

  @Override
  public Position position() {
    if (text == null) {
      text = at.toPosition();
    }
    return text;
  }

  @Override
  public void close() {
    stream.close();
  }
}
