package io.combline.extractor.postgres.log;

import io.combline.extractor.common.RowSizeLimit;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.follow.FollowedTables;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.server.CopyProtocol;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.server.TextConverter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Speaks the replication protocol: it receives pgoutput's messages, and sends our status. Their
 * text comes in the database's encoding and is converted here, since the server could never get
 * past a character that UTF-8 lacks.
 */
final class WalStream {

  private static final long STATUS_EVERY_NANOS = Duration.ofSeconds(1).toNanos();

  /** A kind, two positions and a time come before each message of pgoutput. */
  private static final int HEADER_BYTES = 1 + 3 * Long.BYTES;

  /** A row's message starts with its kind and its table's id. */
  private static final int ROW_START_BYTES = HEADER_BYTES + 1 + Integer.BYTES;

  private final SourceServer server;
  private final CopyProtocol protocol;
  private final TextConverter text;
  private final byte[] start = new byte[ROW_START_BYTES];
  private long received;
  private long confirmed;
  private long statusSentAt = System.nanoTime();

  /** How many status messages the server has left unanswered. They are at least a second apart. */
  private int unanswered;

  WalStream(SourceServer server, SqlSession link, long from, boolean withInserts)
      throws SQLException {
    this.server = server;
    this.protocol = new CopyProtocol(link.connection());
    this.text = server.converter(link);
    this.received = from;
    String command =
        "START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', publication_names %s)"
            .formatted(
                SqlSession.quote(server.slot()),
                WalPosition.print(from),
                server.publicationNames(withInserts));
    byte[] encoded =
        TextConverter.bytes(link.value(TextConverter.unconverted(SqlSession.literal(command))));
    try {
      protocol.setReadTimeout(server.silenceSeconds() * 1000);
      if (text.needed()) {
        protocol.execute("SET client_encoding = SQL_ASCII");
      }
      protocol.start(encoded);
      // The server's first answer says that the slot is ours.
      protocol.next();
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
  }

  /** Returns how far the server has read its log. */
  long received() {
    return received;
  }

  /** Waits for the next message of a transaction. */
  ByteBuffer next() throws SQLException {
    for (ByteBuffer message = poll(); ; message = poll()) {
      if (message != null) {
        return message;
      }
      SqlSession.pause(1);
    }
  }

  /** Returns the next message if it has begun to arrive, and otherwise null. */
  @Nullable ByteBuffer poll() throws SQLException {
    try {
      keepAlive();
      while (protocol.hasMessage()) {
        unanswered = 0;
        int length = protocol.next();
        if (length == CopyProtocol.END) {
          throw new SQLException("the server ended the stream", "08006");
        }
        ByteBuffer message = length == CopyProtocol.OTHER ? null : read(length);
        if (message != null) {
          return message;
        }
      }
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
    if (unanswered > server.silenceSeconds()) {
      throw new SQLException(
          "the server has sent nothing for " + server.noteSilence() + " s", "08006");
    }
    return null;
  }

  /** Reads one message, and returns null if it is a keepalive. */
  private @Nullable ByteBuffer read(int length) throws IOException, SQLException {
    int known = Math.min(length, start.length);
    protocol.read(start, 0, known);
    received = Math.max(received, ByteBuffer.wrap(start).getLong(1));
    if (start[0] == 'k') {
      if (start[length - 1] != 0) {
        sendStatus();
      }
      return null;
    }
    byte[] whole = allocate(length);
    if (whole == null) {
      protocol.skip(length - known);
      return inPlaceOfRow(FollowedTables.TOO_LARGE);
    }
    protocol.read(whole, known, length - known);
    ByteBuffer message = ByteBuffer.wrap(whole).position(HEADER_BYTES);
    return text.needed() ? converted(message) : message;
  }

  private ByteBuffer converted(ByteBuffer message) {
    try {
      ByteBuffer converted = new MessageConverter(text, message).convert();
      return converted == null ? inPlaceOfRow(FollowedTables.UNCONVERTIBLE) : converted;
    } catch (OutOfMemoryError e) {
      if (!isLargeRow(message.limit())) {
        throw e;
      }
      return inPlaceOfRow(FollowedTables.TOO_LARGE);
    }
  }

  /** Returns a message of our own, with the table's id from the row that it replaces. */
  private ByteBuffer inPlaceOfRow(byte kind) {
    start[HEADER_BYTES] = kind;
    return ByteBuffer.wrap(start).position(HEADER_BYTES);
  }

  private boolean isLargeRow(int length) {
    return length > RowSizeLimit.SMALL_BYTES && "IUD".indexOf(start[HEADER_BYTES]) >= 0;
  }

  private byte @Nullable [] allocate(int length) {
    if (!isLargeRow(length)) {
      return Arrays.copyOf(start, length);
    }
    try {
      return length > RowSizeLimit.BYTES ? null : Arrays.copyOf(start, length);
    } catch (OutOfMemoryError noRoom) {
      return null;
    }
  }

  /**
   * Sends our status now and then, so that the server does not drop us. A dead connection fails
   * here.
   */
  void keepAlive() throws SQLException {
    if (System.nanoTime() - statusSentAt > STATUS_EVERY_NANOS) {
      unanswered++;
      sendStatus();
    }
  }

  void confirm(long lsn) throws SQLException {
    confirmed = lsn;
    sendStatus();
  }

  /** Sends our status. The server answers with how far it has read. */
  private void sendStatus() throws SQLException {
    ByteBuffer status = ByteBuffer.allocate(2 + 4 * Long.BYTES);
    status.put((byte) 'r').putLong(received).putLong(confirmed).putLong(confirmed);
    status.putLong(System.currentTimeMillis() * 1000 - BeginMessage.EPOCH_MICROS).put((byte) 1);
    try {
      protocol.send('d', status.array());
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
    statusSentAt = System.nanoTime();
  }
}
