package io.combline.extractor.postgres.event;

import java.nio.ByteBuffer;

/** The message that starts a committed transaction. */
public record BeginMessage(long commitLsn, long epochMicros, int xid) {
  /** The server counts time from the year 2000. */
  public static final long EPOCH_MICROS = 946_684_800_000_000L;

  public static BeginMessage parse(ByteBuffer message) {
    return new BeginMessage(message.getLong(), message.getLong() + EPOCH_MICROS, message.getInt());
  }
}
