package io.combline.extractor.postgres.position;

import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the end of the log by committing a message to it, which makes the server flush and send all
 * that came before. The last marker is reused until another transaction ends, so an idle server
 * stays idle.
 */
public final class LogEndMarker {
  private record Marker(String serverStart, long ended, WalPosition position) {}

  /** The server's present time, as an SQL expression. */
  public static final String NOW_MICROS = "(extract(epoch FROM now()) * 1000000)::bigint";

  private @Nullable Marker last;
  private volatile long statisticsAskedAtNanos = System.nanoTime();

  /** Returns a position past every transaction that a read has seen so far. */
  public synchronized WalPosition end(SqlSession session) throws SQLException {
    SqlSession.Row now =
        session.row(
            "SELECT pg_postmaster_start_time() AS start, " + PgSnapshot.CURRENT + " AS seen");
    long ended = PgSnapshot.parse(now.text("seen")).ended();
    if (last == null || last.ended() != ended || !last.serverStart().equals(now.text("start"))) {
      last = new Marker(now.text("start"), ended + 1, write(session));
    }
    return last.position();
  }

  /**
   * Does as {@link #end}, but the reader reaches the position only once it has also checked the
   * server's statistics up to the present.
   */
  public WalPosition endWithStatistics(SqlSession session) throws SQLException {
    WalPosition end = end(session).countedThrough(Long.parseLong(session.value(NOW_MICROS)));
    statisticsAskedAtNanos = System.nanoTime();
    return end;
  }

  /** Returns when {@link #endWithStatistics} was last called. */
  public long statisticsAskedAtNanos() {
    return statisticsAskedAtNanos;
  }

  public static WalPosition write(SqlSession session) throws SQLException {
    WalPosition.Timeline timeline = WalPosition.Timeline.of(session);
    return WalPosition.at(
        WalPosition.lsn(session.value("pg_logical_emit_message(true, 'combline', '')")), timeline);
  }
}
