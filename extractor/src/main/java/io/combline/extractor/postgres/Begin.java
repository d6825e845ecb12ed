package io.combline.extractor.postgres;

import java.nio.ByteBuffer;

/** The message that starts a committed transaction. */
record Begin(long commitLsn, long epochMicros, int xid) {
  /** The server counts time from the year 2000. */
  static final long EPOCH_MICROS = 946_684_800_000_000L;

  static Begin parse(ByteBuffer message) {
    return new Begin(message.getLong(), message.getLong() + EPOCH_MICROS, message.getInt());
  }
}
