package io.combline.extractor.mysql.server;

import java.io.IOException;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.mariadb.jdbc.Statement;
import org.mariadb.jdbc.client.Completion;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.ReadableByteBuf;
import org.mariadb.jdbc.client.socket.Reader;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.client.util.ClosableLock;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.message.ClientMessage;
import org.mariadb.jdbc.message.client.QueryPacket;
import org.mariadb.jdbc.message.server.ErrorPacket;
import org.mariadb.jdbc.message.server.OkPacket;

/**
 * A query whose rows go to a consumer as the server sends them. A {@code ResultSet} would copy each
 * value, and would parse dates that the calendar lacks.
 */
record RowPackets(String sql, Consumer<byte[]> rows) implements ClientMessage, Completion {
  private static final byte END = (byte) 0xFE;
  private static final byte ERROR = (byte) 0xFF;

  /** A row can begin like the last packet, but only if its first value is at least this long. */
  private static final int FULL_PACKET = 0xFFFFFF;

  @Override
  public int encode(Writer writer, Context context) throws IOException {
    return new QueryPacket(sql).encode(writer, context);
  }

  @Override
  public Completion readPacket(
      Statement statement,
      int fetchSize,
      long maxRows,
      int concurrency,
      int resultType,
      boolean closeOnCompletion,
      Reader reader,
      Writer writer,
      Context context,
      ExceptionFactory errors,
      ClosableLock lock,
      boolean trace,
      ClientMessage message,
      Consumer<String> redirect)
      throws IOException, SQLException {
    ReadableByteBuf first = reader.readableBufFromArray(next(reader, context, errors));
    if (first.getByte() == 0) {
      return OkPacket.parse(first, context);
    }
    int columns = first.readIntLengthEncodedNotNull();
    int descriptions = context.isEofDeprecated() ? columns : columns + 1;
    for (int i = 0; i < descriptions; i++) {
      next(reader, context, errors);
    }
    try (LargeRows large = LargeRows.watch()) {
      while (passOn(next(reader, context, errors), context)) {
        large.nextRow();
      }
    }
    return this;
  }

  /** Returns false for the packet that ends the result. */
  private boolean passOn(byte[] packet, Context context) {
    if (packet[0] != END || packet.length >= FULL_PACKET) {
      rows.accept(packet);
      return true;
    }
    // The status tells the driver whether another result follows. Before it stand a count and an
    // id, or in the older protocol the number of warnings.
    ReadableByteBuf end = new ReadableByteBuf(packet);
    end.skip();
    if (context.isEofDeprecated()) {
      end.readLongLengthEncodedNotNull();
      end.readLongLengthEncodedNotNull();
    } else {
      end.skip(Short.BYTES);
    }
    context.setServerStatus(end.readUnsignedShort());
    return false;
  }

  private static byte[] next(Reader reader, Context context, ExceptionFactory errors)
      throws IOException, SQLException {
    byte[] packet = reader.readPacket(false);
    if (packet[0] == ERROR) {
      ErrorPacket error = new ErrorPacket(reader.readableBufFromArray(packet), context);
      throw errors.create(error.getMessage(), error.getSqlState(), error.getErrorCode());
    }
    return packet;
  }
}
