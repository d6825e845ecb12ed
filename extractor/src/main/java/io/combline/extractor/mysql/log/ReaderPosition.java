package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.position.Gtids;
import io.combline.extractor.mysql.position.MariaDbGtids;
import org.jspecify.annotations.Nullable;

/** The position of a log reader. It moves only between transactions. */
final class ReaderPosition {
  private final String server;
  private @Nullable Gtids gtids;
  private final @Nullable MariaDbGtids unlogged;
  private long lastStatementSeconds;
  private String file;
  private long offset;
  private long fileCreated;
  private long signatureOffset;
  private long signatureChecksum;

  /**
   * The offset that an earlier reader had reached. It is null once this reader has caught up with
   * it.
   */
  private @Nullable FileOffset resumed;

  /**
   * @param gtids the transactions before the start, or null if the reader does not use GTIDs
   * @param reader must have read the first event of its first file
   */
  ReaderPosition(String server, BinlogPosition from, @Nullable Gtids gtids, EventReader reader) {
    this.server = server;
    this.gtids = gtids == null ? null : gtids.copy();
    unlogged = from.unlogged();
    lastStatementSeconds = from.lastStatementSeconds();
    BinlogPosition.FileSignature signature = from.signature();
    if (signature != null && from.server().equals(server)) {
      resumed = from.fileOffset();
      file = from.fileOffset().file();
      offset = from.fileOffset().offset();
      fileCreated = signature.fileCreated();
      signatureOffset = signature.offset();
      signatureChecksum = signature.checksum();
    } else {
      file = "";
    }
    moveTo(reader);
  }

  /**
   * Moves past a transaction.
   *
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
      signatureOffset = transaction.offset() < 1L << 32 ? transaction.offset() : 0;
      signatureChecksum = transaction.fingerprint();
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
      signatureOffset = 0;
      signatureChecksum = 0;
    }
    offset = reader.offset();
    return true;
  }

  /** Returns the position. Its GTID set is not copied, so it grows as the reader moves on. */
  BinlogPosition current() {
    return new BinlogPosition(
        server,
        new FileOffset(file, offset),
        gtids,
        new BinlogPosition.FileSignature(fileCreated, signatureOffset, signatureChecksum),
        unlogged,
        lastStatementSeconds);
  }
}
