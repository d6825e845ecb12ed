package io.combline.extractor.postgres.log;

import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Decides whether a source's backlog is read in batches, by a {@link BacklogReader}. */
public final class BacklogPolicy {
  /** Each batch decodes the log again from the oldest open transaction, up to this far back. */
  private static final long MOST_REREAD_BYTES = 2L << 30;

  /**
   * A backlog of this many first batches is worth more connections: those of changing over from a
   * stream that is running, and a second session.
   */
  private static final int LONG_BACKLOG = 8;

  /** The server's last free slot is left to others, such as a backup. */
  private static final String SPARE_SLOTS =
      "SELECT current_setting('max_replication_slots')::int - count(*) - 1 AS spare FROM pg_replication_slots";

  private static final Duration ASK_EVERY = Duration.ofSeconds(10);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofHours(1);

  private final SourceServer server;
  private final long leastBytes;
  private volatile long pausedUntilNanos = System.nanoTime();
  private volatile long askedAtNanos = System.nanoTime();

  public BacklogPolicy(SourceServer server) {
    this.server = server;
    // The tests lower this, so that their few rows count as a backlog.
    this.leastBytes = Long.getLong("combline.postgres.backlog", 32L << 20);
  }

  /** Returns the size of the first batch, in bytes of the log. */
  long firstBatchBytes() {
    return leastBytes;
  }

  /** Opens the sessions for batches that are worthwhile, as far as the server can spare them. */
  List<SqlSession> connect(SqlSession session, long from) throws SQLException {
    long wanted = worthwhileSessions(session, from);
    List<SqlSession> sessions = new ArrayList<>();
    try {
      while (sessions.size() < wanted) {
        sessions.add(server.openForBacklog());
      }
    } catch (SQLException e) {
      if (sessions.isEmpty()) {
        noteFailure();
      }
    }
    return sessions;
  }

  /** Returns whether a stream has fallen so far behind that it should give way to batches. */
  boolean isDue(long from, long logEnd) {
    return logEnd - from >= LONG_BACKLOG * leastBytes
        && System.nanoTime() - askedAtNanos >= ASK_EVERY.toNanos()
        && server.call("read the log", session -> worthwhileSessions(session, from) > 0);
  }

  private long worthwhileSessions(SqlSession session, long from) throws SQLException {
    askedAtNanos = System.nanoTime();
    long behind =
        askedAtNanos - pausedUntilNanos < 0 ? 0 : readableBytes(session, server.slot(), from);
    if (behind < leastBytes) {
      return 0;
    }
    return Math.min(
        behind < LONG_BACKLOG * leastBytes ? 1 : 2, session.row(SPARE_SLOTS).number("spare"));
  }

  /** Returns how much log follows a position, or zero behind a transaction that is too long. */
  long readableBytes(SqlSession session, String slot, long from) throws SQLException {
    return session
        .query(
            "SELECT pg_current_wal_flush_lsn() - '%1$s' AS bytes FROM pg_replication_slots WHERE slot_name = %2$s AND '%1$s' - restart_lsn <= %3$d"
                .formatted(WalPosition.print(from), SqlSession.literal(slot), MOST_REREAD_BYTES))
        .stream()
        .mapToLong(row -> row.number("bytes"))
        .sum();
  }

  /** Leaves the log to the stream for a while, since the next batch would probably fail too. */
  void noteFailure() {
    pausedUntilNanos = System.nanoTime() + PAUSE_AFTER_FAILURE.toNanos();
  }
}
