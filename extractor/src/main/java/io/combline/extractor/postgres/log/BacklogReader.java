package io.combline.extractor.postgres.log;

import io.combline.extractor.postgres.server.CopyProtocol;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a backlog in batches, through the SQL function of a temporary copy of the slot. The stream
 * costs the server two system calls for each change, which take twice as long as decoding it. Two
 * sessions take turns, so that the server decodes the next batch while we read one.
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

  private final BacklogPolicy policy;
  private final WalStream stream;
  private final long limit;
  private final List<BatchSession> sessions = new ArrayList<>();

  private BatchSession current;

  /** The session that has started the batch after the current one. */
  private @Nullable BatchSession ahead;

  private long received;

  /** The most log for one batch. It is zero until a batch has shown how large the messages are. */
  private long mostLogBytes;

  private boolean hasStartedLastBatch;
  private boolean over;

  /** Takes over one or two sessions, and starts the first batch where the stream starts. */
  BacklogReader(SourceServer server, BacklogPolicy policy, List<SqlSession> open, WalStream stream)
      throws SQLException {
    this.policy = policy;
    this.stream = stream;
    this.received = stream.received();
    this.limit = received + MOST_BYTES;
    try {
      for (SqlSession session : open) {
        String slot = server.slotCopies().get(sessions.size());
        sessions.add(new BatchSession(server, session, slot, stream));
      }
      current = sessions.get(0);
      current.startAtStream(received + policy.firstBatchBytes());
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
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
      if (current.bytes() > 0) {
        policy.noteFailure();
        throw e;
      }
      abandon();
      return null;
    }
  }

  private @Nullable ByteBuffer readMessage() throws IOException, SQLException {
    while (!over) {
      if (current.isDecoding()) {
        if (current.age().compareTo(LONGEST_DECODING) > 0) {
          abandon();
        }
        return null;
      }
      int length = current.next();
      if (length == CopyProtocol.END) {
        endBatch();
      } else if (length != CopyProtocol.OTHER) {
        if (current.bytes() == 0 && sessions.size() > 1 && mostLogBytes > 0) {
          ahead = startNextBatch(sessions.get(1 - sessions.indexOf(current)));
        }
        ByteBuffer message = current.readRow(length);
        if (message != null) {
          return message;
        }
      }
    }
    return null;
  }

  private void endBatch() throws IOException, SQLException {
    // Values can be far longer in a message than in the log, where they are compressed.
    double bytesForEachOfLog = Math.max(1.0, (double) current.bytes() / (current.end() - received));
    mostLogBytes = (long) Math.ceil(BATCH_BYTES / bytesForEachOfLog);
    long end = current.end();
    BatchSession next = ahead == null ? startNextBatch(current) : ahead;
    received = end;
    ahead = null;
    if (next == null) {
      over = true;
    } else {
      current = next;
    }
  }

  /** Starts the batch after the current one on an idle session, and returns that if it did. */
  private @Nullable BatchSession startNextBatch(BatchSession idle)
      throws IOException, SQLException {
    long from = current.end();
    long left =
        hasStartedLastBatch
            ? 0
            : Math.min(limit - from, policy.readableBytes(idle.session(), current.slot(), from));
    if (left <= 0) {
      return null;
    }
    long wanted = Math.min(GROWTH * (from - received), mostLogBytes);
    hasStartedLastBatch = left <= wanted;
    idle.startAfter(current, from + Math.min(left, wanted));
    return idle;
  }

  private void abandon() {
    over = true;
    policy.noteFailure();
  }

  /** Any thread may call it. */
  @Override
  public void close() {
    sessions.forEach(BatchSession::close);
  }
}
