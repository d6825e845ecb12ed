package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.Event;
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
   * The transactions that were read earlier all lie before this offset. It is null once the reader
   * has reached it.
   */
  private @Nullable FileOffset alignedAt;

  /**
   * @param end the log's end when the reader connected
   * @param gtids the transactions before the start, or null if the reader does not use GTIDs
   * @param reader must have read the first event of its first file
   */
  ReaderPosition(
      BinlogPosition end, BinlogPosition from, @Nullable Gtids gtids, EventReader reader) {
    this.server = end.server();
    this.gtids = gtids == null ? null : gtids.copy();
    unlogged = from.unlogged();
    lastStatementSeconds = from.lastStatementSeconds();
    BinlogPosition.FileSignature signature = from.signature();
    boolean sameServer = from.server().equals(server);
    if (gtids != null && !(sameServer && signature != null && signature.aligned())) {
      alignedAt = (sameServer && signature == null ? from : end).fileOffset();
    }
    if (signature != null && sameServer) {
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
      // The next connection reads again from the signature's event on, so a late one is best.
      Event commit = reader.lastCommit();
      if (commit != null && reader.startOffset() <= FileOffset.LAST_REQUESTABLE) {
        signatureOffset = reader.startOffset();
        signatureChecksum = commit.fingerprint();
      } else {
        signatureOffset =
            transaction.offset() <= FileOffset.LAST_REQUESTABLE ? transaction.offset() : 0;
        signatureChecksum = transaction.fingerprint();
      }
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
    if (alignedAt != null && !new FileOffset(file, offset).isBefore(alignedAt)) {
      alignedAt = null;
    }
    return true;
  }

  /** Returns the position. Its GTID set is not copied, so it grows as the reader moves on. */
  BinlogPosition current() {
    return new BinlogPosition(
        server,
        new FileOffset(file, offset),
        gtids,
        new BinlogPosition.FileSignature(
            fileCreated, signatureOffset, signatureChecksum, alignedAt == null),
        unlogged,
        lastStatementSeconds);
  }
}
