package io.combline.extractor.mysql;

import io.combline.core.model.Column;
import io.combline.core.model.Finding;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.extractor.mysql.server.QueryLogin;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import io.combline.extractor.query.QueryConnector;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs users' queries on MySQL and MariaDB as that user's own client would. */
public record MySqlConnector(SourceServer server, Source source) implements QueryConnector {
  private static final int ANSWER_MILLIS = 3_600_000;

  @Override
  public Connection connect() throws SQLException {
    List<String> statements = new ArrayList<>();
    // The driver adds IGNORE_SPACE to the SQL mode, so we take it out. The timeout is long because
    // we may read the result slowly.
    statements.add(
        "SET SESSION sql_mode = REPLACE(@@sql_mode, 'IGNORE_SPACE', ''), net_write_timeout = 3600");
    statements.add("SET SESSION TRANSACTION READ ONLY");
    if (!server.url().database().isEmpty()) {
      statements.add("USE " + SqlSession.quote(server.url().database()));
    }
    Connection connection = QueryConnector.setUp(QueryLogin.connect(server), statements);
    connection.setNetworkTimeout(Runnable::run, ANSWER_MILLIS);
    return connection;
  }

  @Override
  public ServerIdentity identity() {
    return source.identity();
  }

  @Override
  public ServerIdentity identityPreferring(ServerIdentity known) {
    return source.identityPreferring(known);
  }

  @Override
  public Finding transport(Connection connection) throws SQLException {
    String version = value(connection, "SHOW SESSION STATUS LIKE 'Ssl_version'");
    return Finding.ok(
        "The snapshots' connection to %s %s."
            .formatted(server.url(), version.isEmpty() ? "does not use TLS" : "uses " + version));
  }

  @Override
  public <T> T withShortLockWait(Connection connection, Work<T> work) throws SQLException {
    String usual = value(connection, "SELECT @@lock_wait_timeout");
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET SESSION lock_wait_timeout = " + LOCK_SECONDS);
      try {
        return work.run();
      } finally {
        statement.execute("SET SESSION lock_wait_timeout = " + usual);
      }
    }
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return SqlFailures.lockTimedOut(e);
  }

  /** Has the server convert each TIMESTAMP, since only it knows the rules of its time zone. */
  @Override
  public WithEpochs withEpochs(Connection connection, String sql, TableSchema result)
      throws SQLException {
    List<Column> instants =
        result.columns().stream().filter(one -> one.sourceType().equals("TIMESTAMP")).toList();
    if (instants.isEmpty()
        || value(connection, "SELECT IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)")
            .matches("UTC|\\+00:00")) {
      return new WithEpochs(sql, List.of());
    }
    String select = sql.replaceFirst(";[\\s;]*(--.*\\s*)?$", "");
    boolean mariaDb = value(connection, "SELECT @@version").contains("MariaDB");
    Set<Integer> exact =
        mariaDb
            ? Set.of()
            : withShortLockWait(connection, () -> ExactInstants.prepare(connection, select));
    return new WithEpochs(
        "SELECT %s q.*, %s FROM (\n%s\n) q"
            .formatted(
                exact.isEmpty() ? "" : "/*+ NO_MERGE(q) */",
                instants.stream()
                    .map(
                        one ->
                            epoch(
                                "q." + SqlSession.quote(one.name()),
                                mariaDb || exact.contains(one.id())))
                    .collect(Collectors.joining(", ")),
                select),
        instants.stream().map(Column::id).toList());
  }

  /**
   * Returns SQL that gives a column as seconds since the epoch, or as -1 if the instant is unknown.
   *
   * @param exact false if the subquery may pass the value on as local time, which names two
   *     instants when the clocks go back. MariaDB never does that.
   */
  private static String epoch(String column, boolean exact) {
    String seconds = "UNIX_TIMESTAMP(" + column + ")";
    return exact
        ? seconds
        : "IF(FROM_UNIXTIME(%s) IN (%s), -1, %1$s)"
            .formatted(
                seconds,
                IntStream.of(-7200, -3600, -1800, 1800, 3600, 7200)
                    .mapToObj(shift -> "FROM_UNIXTIME(" + seconds + " + " + shift + ")")
                    .collect(Collectors.joining(", ")));
  }

  /** Returns the last value of a query's first row. */
  private static String value(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      return row.next() ? row.getString(row.getMetaData().getColumnCount()) : "";
    }
  }

  @Override
  public void close() {
    source.close();
  }
}
