package io.combline.extractor.postgres.position;

import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The server's {@code pg_snapshot}, which says which transactions a read sees. */
public record PgSnapshot(String text, long xmax, Set<Long> running) {
  static final String CURRENT = "pg_current_snapshot()";

  public static PgSnapshot parse(String text) {
    String[] parts = text.split(":", -1);
    return new PgSnapshot(
        text,
        Long.parseLong(parts[1]),
        Stream.of(parts[2].split(",", -1))
            .filter(id -> !id.isEmpty())
            .map(Long::valueOf)
            .collect(Collectors.toUnmodifiableSet()));
  }

  public static PgSnapshot of(SqlSession session) throws SQLException {
    return parse(session.value(CURRENT));
  }

  /** Returns whether the transaction with this id, and every older one, has ended. */
  public static boolean allEndedThrough(SqlSession session, String xid) throws SQLException {
    return session.value("pg_snapshot_xmin(%s) > '%s'".formatted(CURRENT, xid)).equals("t");
  }

  /**
   * @param xid the id of a committed transaction, in the 32 bits that the log has
   */
  public boolean sees(int xid) {
    int distance = xid - (int) xmax;
    return distance < 0 && !running.contains(xmax + distance);
  }

  /** Returns a number that grows by at least one whenever a transaction ends. */
  long ended() {
    return xmax - running.size();
  }
}
