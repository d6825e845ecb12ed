package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.Event;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.EventType;
import io.combline.extractor.mysql.event.QueryEvent;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.position.FileOffset;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds prepared XA transactions back until they commit. Small ones wait in memory. Large ones, and
 * those that were prepared before this reader began, are read from the server's log again.
 */
final class XaTransactions {
  static final String START = "XA START ";
  private static final long MOST_BYTES_HELD = 32 << 20;
  private static final int BYTES_PER_EVENT = 80;

  /**
   * A prepared transaction.
   *
   * @param events is empty if the events must be read from the server again
   */
  private record Prepared(FileOffset start, List<Event> events, long bytes) {}

  private final LogFiles files;
  private final TransactionEvents changes;
  private final FollowedTables tables;
  private final Map<String, Prepared> prepared = new HashMap<>();
  private long bytesHeld;

  XaTransactions(LogFiles files, TransactionEvents changes, FollowedTables tables) {
    this.files = files;
    this.changes = changes;
    this.tables = tables;
  }

  /** Reads the rest of a transaction that began with XA START. */
  void hold(EventReader reader, FileOffset start) throws IOException {
    List<Event> events = new ArrayList<>();
    long bytes = 0;
    Event event = reader.next();
    for (; event.type() != EventType.XA_PREPARE; event = reader.next()) {
      if (event.type() == EventType.UNKNOWN || new TransactionStart().read(event, reader)) {
        throw TransactionEvents.unexpected(event);
      }
      bytes += event.size() + BYTES_PER_EVENT;
      if (bytesHeld + bytes <= MOST_BYTES_HELD) {
        events.add(event.copy());
      } else {
        events.clear();
      }
    }
    String xid = xid(event);
    forget(xid);
    Prepared held = new Prepared(start, events, events.isEmpty() ? 0 : bytes);
    prepared.put(xid, held);
    bytesHeld += held.bytes();
    boolean onePhase = event.body().u8() != 0;
    if (onePhase) {
      commit(xid, start, reader.serverVersion());
    }
  }

  /**
   * Applies a prepared transaction.
   *
   * @param xid its id, as the server prints it
   * @param fileOffset the offset of the commit
   */
  void commit(String xid, FileOffset fileOffset, String serverVersion) throws IOException {
    if (!prepared.containsKey(xid)) {
      search(xid, fileOffset);
    }
    Prepared held = forget(xid);
    if (held != null && !held.events().isEmpty()) {
      held.events().forEach(event -> changes.apply(event, serverVersion));
    } else if (held == null || !replay(held.start())) {
      tables.lostAll("an XA transaction committed whose rows are no longer in the log");
    }
  }

  void rollback(String xid) {
    forget(xid);
  }

  private @Nullable Prepared forget(String xid) {
    Prepared held = prepared.remove(xid);
    bytesHeld -= held == null ? 0 : held.bytes();
    return held;
  }

  private boolean replay(FileOffset start) throws IOException {
    if (!files.names().contains(start.file())) {
      return false;
    }
    try (LogFiles.Stream stream = files.read(start)) {
      EventReader reader = stream.events();
      TransactionStart transaction = new TransactionStart();
      boolean inside = false;
      for (Event event = reader.next();
          event.type() != EventType.XA_PREPARE;
          event = reader.next()) {
        if (!inside) {
          inside = transaction.read(event, reader);
        } else if (!event.type().isQuery() || !new QueryEvent(event).opening().startsWith(START)) {
          changes.apply(event, reader.serverVersion());
        }
      }
    }
    return true;
  }

  /**
   * Searches backwards, file by file, for the start of a prepared transaction. Other prepared
   * transactions that it meets are noted too.
   */
  private void search(String xid, FileOffset commit) throws IOException {
    List<String> names = files.names();
    for (int i = names.indexOf(commit.file()); i >= 0 && !prepared.containsKey(xid); i--) {
      FileOffset end =
          names.get(i).equals(commit.file())
              ? commit
              : new FileOffset(names.get(i), Long.MAX_VALUE);
      stillPrepared(end)
          .forEach((id, start) -> prepared.putIfAbsent(id, new Prepared(start, List.of(), 0)));
    }
  }

  /**
   * Returns the transactions that one file prepares before an offset and does not end before it.
   */
  private Map<String, FileOffset> stillPrepared(FileOffset end) throws IOException {
    Map<String, FileOffset> found = new HashMap<>();
    try (LogFiles.Stream stream = files.read(new FileOffset(end.file(), FileOffset.FILE_START))) {
      EventReader reader = stream.events();
      TransactionStart transaction = new TransactionStart();
      for (Event event = reader.next();
          reader.file().equals(end.file()) && reader.offset() <= end.offset();
          event = reader.next()) {
        if (event.type() == EventType.XA_PREPARE && event.body().u8() == 0) {
          found.put(xid(event), transaction.fileOffset());
        } else if (event.type().isQuery() && !found.isEmpty() && !QueryEvent.isBegin(event)) {
          found.remove(new QueryEvent(event).opening().replaceFirst("^XA (COMMIT|ROLLBACK) ", ""));
        } else {
          transaction.read(event, reader);
        }
      }
    }
    return found;
  }

  private static String xid(Event prepare) {
    Bytes body = prepare.body();
    body.skip(1);
    long format = body.number(4);
    long globalLength = body.number(4);
    long branchLength = body.number(4);
    HexFormat hex = HexFormat.of();
    return "X'%s',X'%s',%d"
        .formatted(
            hex.formatHex(body.take(globalLength)), hex.formatHex(body.take(branchLength)), format);
  }
}
