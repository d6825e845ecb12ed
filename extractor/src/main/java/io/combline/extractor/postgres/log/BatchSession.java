package io.combline.extractor.postgres.log;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.server.CopyProtocol;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A session that reads batches of the log, one at a time, from its own temporary slot. The server
 * decodes a whole batch, and moves that slot to its end, before it sends the first row.
 */
final class BatchSession implements AutoCloseable {
  /** COPY's binary format has a header in front of its first row. */
  private static final int FILE_HEADER_BYTES = 19;

  /** A row starts with its number of fields and the length of the first. */
  private static final int ROW_HEADER_BYTES = Short.BYTES + Integer.BYTES;

  private final SourceServer server;
  private final SqlSession session;
  private final String slot;
  private final WalStream stream;
  private final CopyProtocol protocol;
  private final PluginMessages messages;
  private final byte[] publications;
  private final byte[] header = new byte[FILE_HEADER_BYTES + ROW_HEADER_BYTES];

  private long end;
  private long bytes;
  private long startedNanos;

  /** Takes over the session. The slot is made by the first batch. */
  BatchSession(SourceServer server, SqlSession session, String slot, WalStream stream)
      throws IOException, SQLException {
    this.server = server;
    this.session = session;
    this.slot = slot;
    this.stream = stream;
    this.protocol = new CopyProtocol(session.connection());
    this.messages = new PluginMessages(protocol, server.converter(session));
    this.publications = PluginMessages.encode(session, stream.publications());
    // If we freeze or stop reading, this session must not hold a snapshot and a slot for ever.
    session.execute("SET tcp_user_timeout = '5min'; SET idle_session_timeout = '5min'");
    messages.requestUnconverted();
  }

  /** Starts a batch where the stream starts. It fails if the stream's slot is further on. */
  void startAtStream(long end) throws IOException {
    start(
        copyOf(server.slot())
            + "SELECT pg_replication_slot_advance(%s, '%s');"
                .formatted(SqlSession.literal(slot), WalPosition.print(stream.received())),
        end);
  }

  /** Starts the batch that follows the last one of a session, which must have sent a row of it. */
  void startAfter(BatchSession previous, long end) throws IOException {
    start(previous.slot.equals(slot) ? "" : copyOf(previous.slot), end);
  }

  /** The reader's id shows that this session has reached the stream's server. */
  private String copyOf(String original) {
    return """
        SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots
        WHERE slot_name = %1$s AND active_pid = pg_backend_pid();
        SELECT pg_copy_logical_replication_slot(%2$s, %1$s, true) FROM pg_replication_slots
        WHERE slot_name = %3$s AND active_pid = %4$d;
        """
        .formatted(
            SqlSession.literal(slot),
            SqlSession.literal(original),
            SqlSession.literal(server.slot()),
            stream.reader());
  }

  private void start(String preparation, long batchEnd) throws IOException {
    end = batchEnd;
    bytes = 0;
    startedNanos = System.nanoTime();
    ByteArrayOutputStream sql = new ByteArrayOutputStream();
    sql.writeBytes(
        "%sCOPY (SELECT data FROM pg_logical_slot_get_binary_changes(%s, '%s', NULL, 'proto_version', '1', 'publication_names', "
            .formatted(preparation, SqlSession.literal(slot), WalPosition.print(end))
            .getBytes(US_ASCII));
    sql.writeBytes(publications);
    sql.writeBytes(")) TO STDOUT (FORMAT binary)".getBytes(US_ASCII));
    protocol.setReadTimeout(server.silenceSeconds() * 1000);
    protocol.start(sql.toByteArray());
  }

  /** Returns the session, which takes a statement only between two batches. */
  SqlSession session() {
    return session;
  }

  String slot() {
    return slot;
  }

  /** Returns the position in the log at which the batch ends. */
  long end() {
    return end;
  }

  /** Returns how much of the batch has been read. */
  long bytes() {
    return bytes;
  }

  Duration age() {
    return Duration.ofNanos(System.nanoTime() - startedNanos);
  }

  /** Once a result has begun, its rest follows at once, so only the start is polled for. */
  boolean isDecoding() throws IOException {
    return bytes == 0 && !protocol.hasMessage();
  }

  /** Gives the length of the next row, or one of the other results of {@link CopyProtocol#next}. */
  int next() throws IOException, SQLException {
    return protocol.next();
  }

  /** Returns null for the mark at the end of a result. */
  @Nullable ByteBuffer readRow(int length) throws IOException {
    int headerBytes = Math.min(length, bytes == 0 ? header.length : ROW_HEADER_BYTES);
    protocol.read(header, 0, headerBytes);
    bytes += length;
    return length == headerBytes ? null : messages.read(length - headerBytes);
  }

  /** The server drops the slot with the session. Any thread may call it. */
  @Override
  public void close() {
    session.close();
  }
}
