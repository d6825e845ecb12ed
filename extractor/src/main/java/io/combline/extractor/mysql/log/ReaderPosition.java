package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.position.Gtids;
import io.combline.extractor.mysql.position.MariaDbGtids;
import org.jspecify.annotations.Nullable;

/** Where a reader stands. It moves only between transactions. */
final class ReaderPosition {
  private final String server;
  private @Nullable Gtids gtids;
  private final @Nullable MariaDbGtids unlogged;
  private long lastStatementSeconds;
  private String file;
  private long offset;
  private long fileCreated;
  private long markOffset;
  private long markChecksum;

  /** Until the stream gets there, the place that an earlier reader had got to. */
  private @Nullable FileOffset resumed;

  /**
   * @param gtids those before the start, if the reader goes by GTIDs
   * @param reader has read the first event of its first file
   */
  ReaderPosition(String server, BinlogPosition from, @Nullable Gtids gtids, EventReader reader) {
    this.server = server;
    this.gtids = gtids == null ? null : gtids.copy();
    unlogged = from.unlogged();
    lastStatementSeconds = from.lastStatementSeconds();
    BinlogPosition.Mark mark = from.mark();
    if (mark != null && from.server().equals(server)) {
      resumed = from.place();
      file = from.place().file();
      offset = from.place().offset();
      fileCreated = mark.fileCreated();
      markOffset = mark.offset();
      markChecksum = mark.checksum();
    } else {
      file = "";
    }
    moveTo(reader);
  }

  /**
   * @param statementSeconds the time of the transaction's first statement, or zero
   */
  void after(TransactionStart transaction, long statementSeconds, EventReader reader) {
    if (transaction.origin().isEmpty()) {
      gtids = null;
    } else if (gtids != null) {
      gtids.add(transaction.origin(), transaction.number());
      lastStatementSeconds = gtids instanceof MariaDbGtids ? statementSeconds : 0;
    }
    if (moveTo(reader)) {
      // The server cannot be asked for an offset above 4 GiB.
      markOffset = transaction.offset() < 1L << 32 ? transaction.offset() : 0;
      markChecksum = transaction.fingerprint();
    }
  }

  boolean moveTo(EventReader reader) {
    if (reader.fileCreated() < 0
        || (resumed != null && new FileOffset(reader.file(), reader.offset()).isBefore(resumed))) {
      return false;
    }
    resumed = null;
    if (!file.equals(reader.file())) {
      if (!file.isEmpty() && new FileOffset(reader.file(), 0).isBefore(new FileOffset(file, 0))) {
        throw new DamagedLogException("the log goes back to an earlier file");
      }
      file = reader.file();
      fileCreated = reader.fileCreated();
      markOffset = 0;
      markChecksum = 0;
    }
    offset = reader.offset();
    return true;
  }

  /** Its GTIDs move on with the bookmark. */
  BinlogPosition current() {
    return new BinlogPosition(
        server,
        new FileOffset(file, offset),
        gtids,
        new BinlogPosition.Mark(fileCreated, markOffset, markChecksum),
        unlogged,
        lastStatementSeconds);
  }
}
