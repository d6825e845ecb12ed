package io.combline.extractor.postgres.log;

import io.combline.extractor.common.RowSizeLimit;
import io.combline.extractor.postgres.follow.FollowedTables;
import io.combline.extractor.postgres.server.CopyProtocol;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.server.TextConverter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads pgoutput's messages from a connection. Their text comes in the database's encoding and is
 * converted here, since the server could never get past a character that UTF-8 lacks.
 */
final class PluginMessages {
  /** A row's message starts with its kind and its table's id. */
  private static final int ROW_START_BYTES = 1 + Integer.BYTES;

  private final CopyProtocol protocol;
  private final TextConverter text;
  private final byte[] start = new byte[ROW_START_BYTES];

  PluginMessages(CopyProtocol protocol, TextConverter text) {
    this.protocol = protocol;
    this.text = text;
  }

  /** Has the server leave its text as it is, for the rest of the session. */
  void requestUnconverted() throws IOException, SQLException {
    if (text.needed()) {
      protocol.execute("SET client_encoding = SQL_ASCII");
    }
  }

  /** Returns some SQL in the database's encoding. */
  static byte[] encode(SqlSession session, String sql) throws SQLException {
    return TextConverter.bytes(session.value(TextConverter.unconverted(SqlSession.literal(sql))));
  }

  /** Reads a message of that length. */
  ByteBuffer read(int length) throws IOException {
    if (length <= RowSizeLimit.SMALL_BYTES) {
      byte[] whole = new byte[length];
      protocol.read(whole, 0, length);
      return converted(whole);
    }
    protocol.read(start, 0, start.length);
    byte[] whole = allocate(length);
    if (whole == null) {
      protocol.skip(length - start.length);
      return inPlaceOfRow(start, FollowedTables.TOO_LARGE);
    }
    protocol.read(whole, start.length, length - start.length);
    return converted(whole);
  }

  private byte @Nullable [] allocate(int length) {
    if (!isRow(start)) {
      return Arrays.copyOf(start, length);
    }
    try {
      return length > RowSizeLimit.BYTES ? null : Arrays.copyOf(start, length);
    } catch (OutOfMemoryError noRoom) {
      return null;
    }
  }

  private ByteBuffer converted(byte[] message) {
    if (!text.needed()) {
      return ByteBuffer.wrap(message);
    }
    try {
      ByteBuffer converted = new MessageConverter(text, ByteBuffer.wrap(message)).convert();
      return converted == null ? inPlaceOfRow(message, FollowedTables.UNCONVERTIBLE) : converted;
    } catch (OutOfMemoryError e) {
      if (message.length <= RowSizeLimit.SMALL_BYTES || !isRow(message)) {
        throw e;
      }
      return inPlaceOfRow(message, FollowedTables.TOO_LARGE);
    }
  }

  /** Returns a message of our own, with the table's id from the row that it replaces. */
  private static ByteBuffer inPlaceOfRow(byte[] row, byte kind) {
    return ByteBuffer.wrap(Arrays.copyOf(row, ROW_START_BYTES)).put(0, kind);
  }

  private static boolean isRow(byte[] message) {
    return "IUD".indexOf(message[0]) >= 0;
  }
}
