package io.combline.extractor.postgres.server;

import io.combline.core.ComblineException;
import io.combline.core.model.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;

/** One connection, with methods that run SQL on it and quote names for it. */
public final class SqlSession implements AutoCloseable {
  /** One row of a result, as text. */
  public record Row(Map<String, String> values) {
    /** Returns "" for NULL. */
    public String text(String column) {
      return values.getOrDefault(column, "");
    }

    public long number(String column) {
      return Long.parseLong(text(column));
    }

    public boolean is(String column) {
      return text(column).equals("t");
    }
  }

  /**
   * These settings make each value print the same way on every server. They also make a read fail
   * if a row security policy would filter it.
   */
  private static final String SETTINGS =
      """
      SET search_path = pg_catalog; SET timezone = 'UTC'; SET intervalstyle = postgres;
      SET extra_float_digits = 3; SET bytea_output = hex; SET standard_conforming_strings = on;
      SET row_security = off; SET jit = off; SET synchronous_commit = local; SET client_min_messages = error;
      SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET lock_timeout = '10s';
      SET default_transaction_isolation = 'read committed'; SET default_transaction_read_only = off
      """;

  /** The SQLSTATE of a statement that gave up waiting for a lock. */
  public static final String LOCK_TIMEOUT = "55P03";

  private static final int IDLE_TIMEOUT_VERSION = 14;
  private static final int TRANSACTION_TIMEOUT_VERSION = 17;
  private static final int PING_SECONDS = 5;

  private final Connection connection;
  private final int version;
  private final int answerMillis;

  /** Wraps a connection, and leaves its settings as they are. */
  public SqlSession(Connection connection, int answerMillis) throws SQLException {
    this.connection = connection;
    this.version = connection.getMetaData().getDatabaseMajorVersion();
    this.answerMillis = answerMillis;
  }

  void applySettings() throws SQLException {
    execute(
        SETTINGS
            + (version >= IDLE_TIMEOUT_VERSION ? "; SET idle_session_timeout = 0" : "")
            + (version >= TRANSACTION_TIMEOUT_VERSION ? "; SET transaction_timeout = 0" : ""));
  }

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String quote(TableName name) {
    return quote(name.schema()) + "." + quote(name.table());
  }

  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  public static String oids(Collection<Long> oids) {
    return oids.stream().map(String::valueOf).collect(Collectors.joining(",", "'{", "}'::oid[]"));
  }

  /** Returns the server's major version. */
  public int version() {
    return version;
  }

  public Connection connection() {
    return connection;
  }

  public PGConnection driver() throws SQLException {
    return connection.unwrap(PGConnection.class);
  }

  public void execute(String sql) throws SQLException {
    run(sql, answerMillis);
  }

  public List<Row> query(String sql) throws SQLException {
    return run(sql, answerMillis);
  }

  /** Runs a query without a timeout, since it reads a table and may take any time. */
  public List<Row> scan(String sql) throws SQLException {
    return run(sql, 0);
  }

  public Row row(String sql) throws SQLException {
    return query(sql).get(0);
  }

  public String value(String expression) throws SQLException {
    return row("SELECT " + expression + " AS value").text("value");
  }

  private List<Row> run(String sql, int timeoutMillis) throws SQLException {
    List<Row> rows = new ArrayList<>();
    connection.setNetworkTimeout(Runnable::run, timeoutMillis);
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        ResultSetMetaData columns = result.getMetaData();
        while (result.next()) {
          Map<String, String> values = new HashMap<>();
          for (int i = 1; i <= columns.getColumnCount(); i++) {
            values.put(
                columns.getColumnLabel(i), Objects.requireNonNullElse(result.getString(i), ""));
          }
          rows.add(new Row(values));
        }
      }
    }
    connection.setNetworkTimeout(Runnable::run, 0);
    return rows;
  }

  /** Begins a transaction in which all reads see the state as of the first read. */
  public void beginReading() throws SQLException {
    execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  }

  public void commit() throws SQLException {
    execute("COMMIT");
  }

  boolean isAlive() throws SQLException {
    return connection.isValid(PING_SECONDS);
  }

  /** Waits between two polls of the server. */
  public static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ComblineException.outside("Interrupted while waiting for PostgreSQL.", e);
    }
  }

  /** Closes the connection, and the server rolls back what is open. Any thread may call it. */
  @Override
  public void close() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      throw new IllegalStateException("The driver refused to close a socket", e);
    }
  }
}
