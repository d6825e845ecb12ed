package io.combline.extractor.postgres.server;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Speaks the COPY protocol on a connection that the driver has opened. The driver's own reader
 * allocates a message of any size, and waits for a silent server for ever. After a failure, the
 * connection must be closed.
 */
public final class CopyProtocol {
  /** The result of {@link #next} for a message without data, such as a notice. */
  public static final int OTHER = -1;

  /** The result of {@link #next} once the statement has ended. */
  public static final int END = -2;

  private static final int SKIP_BYTES = 1 << 16;

  private final PGStream stream;

  public CopyProtocol(Connection connection) throws SQLException {
    try {
      Field field = QueryExecutorBase.class.getDeclaredField("pgStream");
      field.setAccessible(true);
      stream = (PGStream) field.get(connection.unwrap(BaseConnection.class).getQueryExecutor());
    } catch (ReflectiveOperationException e) {
      throw ComblineException.internal(e);
    }
  }

  public static SQLException broken(IOException e) {
    return new SQLException("the connection failed: " + e, "08006", e);
  }

  Socket socket() {
    return stream.getSocket();
  }

  /** Starts a statement that answers with COPY data. */
  public void start(String sql) throws IOException {
    start(sql.getBytes(StandardCharsets.UTF_8));
  }

  /** Does the same for a statement that is in the session's encoding already. */
  public void start(byte[] sql) throws IOException {
    send('Q', Arrays.copyOf(sql, sql.length + 1));
  }

  /** Runs a statement without the driver's knowledge, and ignores its answer. */
  public void execute(String sql) throws IOException, SQLException {
    start(sql);
    for (int length = next(); length != END; length = next()) {
      skip(Math.max(0, length));
    }
  }

  public void send(char kind, byte[] body) throws IOException {
    stream.sendChar(kind);
    stream.sendInteger4(Integer.BYTES + body.length);
    stream.send(body);
    stream.flush();
  }

  /**
   * Limits the wait for the rest of a message, and makes {@link #hasMessage} check the socket on
   * every call.
   */
  public void setReadTimeout(int timeoutMillis) throws IOException {
    stream.setNetworkTimeout(timeoutMillis);
    stream.setMinStreamAvailableCheckDelay(0);
  }

  /** Returns whether a message has begun to arrive. It waits a millisecond at most. */
  public boolean hasMessage() throws IOException {
    return stream.hasMessagePending();
  }

  /** Gives the length of the next message's data, which the caller then reads or skips. */
  public int next() throws IOException, SQLException {
    int kind = stream.receiveChar();
    int length = stream.receiveInteger4() - Integer.BYTES;
    if (kind == 'd') {
      return length;
    }
    if (kind == 'E') {
      throw new PSQLException(new ServerErrorMessage(stream.receiveErrorString(length)), false);
    }
    skip(length);
    return kind == 'Z' ? END : OTHER;
  }

  public void read(byte[] into, int offset, int length) throws IOException {
    stream.receive(into, offset, length);
  }

  public void skip(int length) throws IOException {
    byte[] unwanted = new byte[Math.min(length, SKIP_BYTES)];
    for (int left = length; left > 0; left -= unwanted.length) {
      read(unwanted, 0, Math.min(left, unwanted.length));
    }
  }
}
