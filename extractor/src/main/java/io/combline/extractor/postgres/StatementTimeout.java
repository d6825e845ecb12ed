package io.combline.extractor.postgres;

import io.combline.extractor.query.QueryConnector;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;

/**
 * Makes statement_timeout hold for a whole query. The server restarts the timeout for each fetch,
 * so this lowers it to the time that the earlier fetches have left.
 */
final class StatementTimeout implements QueryConnector.Timeout {
  /** Each change costs a round trip, so the setting is lowered in at most this many steps. */
  private static final int STEPS = 100;

  private final Connection connection;

  /** The limit is zero if there is none. */
  private final long limitNanos;

  private long spentNanos;
  private long deductedNanos;

  StatementTimeout(Connection connection) throws SQLException {
    this.connection = connection;
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT setting FROM pg_catalog.pg_settings WHERE name = 'statement_timeout'")) {
      limitNanos = row.next() ? TimeUnit.MILLISECONDS.toNanos(row.getLong(1)) : 0;
    }
  }

  @Override
  public void spend(long nanos) throws SQLException {
    spentNanos += nanos;
    if (limitNanos == 0 || spentNanos - deductedNanos < limitNanos / STEPS) {
      return;
    }
    long leftMillis = TimeUnit.NANOSECONDS.toMillis(limitNanos - spentNanos);
    if (leftMillis <= 0) {
      throw new SQLException(
          "it took longer than the statement timeout of %d ms"
              .formatted(TimeUnit.NANOSECONDS.toMillis(limitNanos)));
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET LOCAL statement_timeout = " + leftMillis);
    }
    deductedNanos = spentNanos;
  }
}
