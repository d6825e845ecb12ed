package io.combline.extractor.postgres.log;

import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.server.CopyProtocol;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Speaks the replication protocol: it receives pgoutput's messages, and sends our status. */
final class WalStream implements MessageSource {

  private static final long STATUS_EVERY_NANOS = Duration.ofSeconds(1).toNanos();

  /** A kind, two positions and a time come before each message of pgoutput. */
  private static final int HEADER_BYTES = 1 + 3 * Long.BYTES;

  private final SourceServer server;
  private final CopyProtocol protocol;
  private final PluginMessages messages;
  private final int reader;
  private final String publications;
  private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
  private long received;
  private long confirmed;
  private long statusSentAt = System.nanoTime();

  /** How many status messages the server has left unanswered. They are at least a second apart. */
  private int unanswered;

  WalStream(SourceServer server, SqlSession link, long from, boolean withInserts)
      throws SQLException {
    this.server = server;
    this.protocol = new CopyProtocol(link.connection());
    this.messages = new PluginMessages(protocol, server.converter(link));
    this.reader = link.driver().getBackendPID();
    this.publications = server.publicationNames(withInserts);
    this.received = from;
    String command =
        "START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', publication_names %s)"
            .formatted(SqlSession.quote(server.slot()), WalPosition.print(from), publications);
    byte[] encoded = PluginMessages.encode(link, command);
    try {
      protocol.setReadTimeout(server.silenceSeconds() * 1000);
      messages.requestUnconverted();
      protocol.start(encoded);
      // The server's first answer says that the slot is ours.
      protocol.next();
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
  }

  /** Returns the server's process that reads the slot. */
  int reader() {
    return reader;
  }

  /** Returns the names of the publications that it reads, as an SQL literal. */
  String publications() {
    return publications;
  }

  @Override
  public long received() {
    return received;
  }

  @Override
  public @Nullable ByteBuffer poll() throws SQLException {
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
    protocol.read(header.array(), 0, Math.min(length, HEADER_BYTES));
    received = Math.max(received, header.getLong(1));
    if (header.get(0) != 'k') {
      return messages.read(length - HEADER_BYTES);
    }
    if (header.get(length - 1) != 0) {
      sendStatus();
    }
    return null;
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
