package io.combline.extractor.postgres;

import io.combline.core.model.Finding;
import io.combline.core.model.ServerIdentity;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.query.QueryConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Runs users' queries on PostgreSQL as that user's psql would. */
record PostgresConnector(SourceServer server, PostgresSource source) implements QueryConnector {
  /**
   * Restores the user's order of day and month. The driver's DateStyle overrides the role's and the
   * database's. The driver reads only ISO dates, but accepts any order for literals.
   */
  private static final String DATE_ORDER =
      """
      SELECT pg_catalog.set_config('DateStyle',
        CASE WHEN item ~* 'ymd' THEN 'YMD' WHEN item ~* 'mdy|noneuro|us' THEN 'MDY' ELSE 'DMY' END, false)
      FROM (SELECT item FROM pg_catalog.pg_db_role_setting, pg_catalog.unnest(setconfig) item
        WHERE item ~* '^datestyle=.*(ymd|mdy|dmy|euro|us|german)'
          AND setrole IN (0, (SELECT oid FROM pg_catalog.pg_roles WHERE rolname = session_user))
          AND setdatabase IN (0, (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database()))
        ORDER BY setrole = 0, setdatabase = 0 LIMIT 1) chosen
      """;

  @Override
  public Connection connect() throws SQLException {
    // With fewer digits, floats would be rounded on their way to us.
    return QueryConnector.setUp(
        server.openForQuery().connection(), List.of(DATE_ORDER, "SET extra_float_digits = 3"));
  }

  @Override
  public Timeout timeout(Connection connection) throws SQLException {
    return new StatementTimeout(connection);
  }

  @Override
  public ServerIdentity identity() {
    return source.identity();
  }

  @Override
  public Finding transport(Connection connection) throws SQLException {
    return server.transport("snapshots'", connection);
  }

  /**
   * In a prepared statement, the driver takes an operator's question mark only if it is doubled.
   */
  @Override
  public List<String> preparable(String sql) {
    return sql.contains("?") ? List.of(sql, sql.replace("?", "??")) : List.of(sql);
  }

  @Override
  public <T> T withShortLockWait(Connection connection, Work<T> work) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET LOCAL lock_timeout = '" + LOCK_SECONDS + "s'");
    }
    return work.run();
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return SqlSession.LOCK_TIMEOUT.equals(e.getSQLState());
  }

  @Override
  public void close() {
    source.close();
  }
}
