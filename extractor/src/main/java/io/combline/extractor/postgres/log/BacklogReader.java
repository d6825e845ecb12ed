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
 * Reads a backlog in batches, through the SQL function of a temporary copy of the slot. The stream
 * costs the server two system calls for each change, which take twice as long as decoding it.
 *
 * <p>The stream is not read meanwhile, but it holds the slot and takes our confirmations. A new
 * stream goes on after the last batch, or after one that fails.
 */
final class BacklogReader implements MessageSource, AutoCloseable {

  /** The server keeps a batch in a temporary file, so batches are sized to stay below this. */
  private static final long BATCH_BYTES = 512L << 20;

  /** The slot holds back all that one reader reads, so a longer backlog takes several. */
  private static final long MOST_BYTES = 4L << 30;

  private static final int GROWTH = 4;
  private static final Duration LONGEST_DECODING = Duration.ofMinutes(2);

  /** COPY's binary format has a header in front of its first row. */
  private static final int FILE_HEADER_BYTES = 19;

  /** A row starts with its number of fields and the length of the first. */
  private static final int ROW_HEADER_BYTES = Short.BYTES + Integer.BYTES;

  private final SourceServer server;
  private final BacklogPolicy policy;
  private final SqlSession session;
  private final WalStream stream;
  private final long limit;
  private final CopyProtocol protocol;
  private final PluginMessages messages;
  private final String copy;
  private final byte[] publications;
  private final byte[] header = new byte[FILE_HEADER_BYTES + ROW_HEADER_BYTES];

  private long received;
  private long batchEnd;
  private boolean isLastBatch;
  private long batchBytes;
  private long batchStartedNanos;
  private boolean over;

  /** Takes over the session, and starts the first batch where the stream starts. */
  BacklogReader(SourceServer server, BacklogPolicy policy, SqlSession session, WalStream stream)
      throws SQLException {
    this.server = server;
    this.policy = policy;
    this.session = session;
    this.stream = stream;
    this.received = stream.received();
    this.limit = received + MOST_BYTES;
    this.protocol = new CopyProtocol(session.connection());
    this.messages = new PluginMessages(protocol, server.converter(session));
    this.copy = SqlSession.literal(server.slotCopy());
    this.publications = PluginMessages.encode(session, stream.publications());
    // If we freeze or stop reading, this session must not hold a snapshot and a slot for ever.
    session.execute("SET tcp_user_timeout = '5min'; SET idle_session_timeout = '5min'");
    try {
      messages.requestUnconverted();
      // The reader's id shows that this session has reached the stream's server. Advancing fails
      // if the slot is already further on.
      startBatch(
          """
          SELECT pg_copy_logical_replication_slot(slot_name, %1$s, true) FROM pg_replication_slots
          WHERE slot_name = %2$s AND active_pid = %3$d;
          SELECT pg_replication_slot_advance(%1$s, '%4$s');
          """
              .formatted(
                  copy,
                  SqlSession.literal(server.slot()),
                  stream.reader(),
                  WalPosition.print(received)),
          policy.firstBatchBytes());
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
  }

  private void startBatch(String preparation, long logBytes) throws IOException {
    batchEnd = received + logBytes;
    batchBytes = 0;
    batchStartedNanos = System.nanoTime();
    ByteArrayOutputStream sql = new ByteArrayOutputStream();
    sql.writeBytes(
        "%sCOPY (SELECT data FROM pg_logical_slot_get_binary_changes(%s, '%s', NULL, 'proto_version', '1', 'publication_names', "
            .formatted(preparation, copy, WalPosition.print(batchEnd))
            .getBytes(US_ASCII));
    sql.writeBytes(publications);
    sql.writeBytes(")) TO STDOUT (FORMAT binary)".getBytes(US_ASCII));
    protocol.setReadTimeout(server.silenceSeconds() * 1000);
    protocol.start(sql.toByteArray());
  }

  @Override
  public long received() {
    return received;
  }

  /** Returns whether a new stream has to go on. That is so only between two transactions. */
  boolean isOver() {
    return over;
  }

  @Override
  public @Nullable ByteBuffer poll() throws SQLException {
    stream.keepAlive();
    try {
      return readMessage();
    } catch (IOException e) {
      policy.noteFailure();
      throw CopyProtocol.broken(e);
    } catch (SQLException e) {
      if (batchBytes > 0) {
        policy.noteFailure();
        throw e;
      }
      abandon();
      return null;
    }
  }

  /** Once a result has begun, its rest follows at once, so only the start is polled for. */
  private @Nullable ByteBuffer readMessage() throws IOException, SQLException {
    while (!over) {
      if (batchBytes == 0 && !protocol.hasMessage()) {
        if (System.nanoTime() - batchStartedNanos > LONGEST_DECODING.toNanos()) {
          abandon();
        }
        return null;
      }
      int length = protocol.next();
      if (length == CopyProtocol.END) {
        endBatch();
      } else if (length != CopyProtocol.OTHER) {
        ByteBuffer message = readRow(length);
        if (message != null) {
          return message;
        }
      }
    }
    return null;
  }

  /** Returns null for the mark at the end of a result. */
  private @Nullable ByteBuffer readRow(int length) throws IOException {
    int headerBytes = Math.min(length, batchBytes == 0 ? header.length : ROW_HEADER_BYTES);
    protocol.read(header, 0, headerBytes);
    batchBytes += length;
    return length == headerBytes ? null : messages.read(length - headerBytes);
  }

  private void endBatch() throws IOException, SQLException {
    long logBytes = batchEnd - received;
    // Values can be far longer in a message than in the log, where they are compressed.
    double bytesForEachOfLog = Math.max(1.0, (double) batchBytes / logBytes);
    long wanted = Math.min(GROWTH * logBytes, (long) Math.ceil(BATCH_BYTES / bytesForEachOfLog));
    received = batchEnd;
    long left =
        isLastBatch
            ? 0
            : Math.min(
                limit - received, policy.readableBytes(session, server.slotCopy(), received));
    over = left <= 0;
    if (!over) {
      isLastBatch = left <= wanted;
      startBatch("", Math.min(left, wanted));
    }
  }

  private void abandon() {
    over = true;
    policy.noteFailure();
  }

  /** The server drops the copy of the slot with the session. Any thread may call it. */
  @Override
  public void close() {
    session.close();
  }
}
