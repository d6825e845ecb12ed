package io.combline.extractor.query;

import io.combline.core.model.Finding;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Opens connections for users' queries, and knows what differs between kinds of database. */
public interface QueryConnector extends AutoCloseable {
  /** How long describing a query waits for a lock. */
  int LOCK_SECONDS = 2;

  /** Something to do on a connection. */
  interface Work<T> {
    T run() throws SQLException;
  }

  /**
   * A query that also gives, after its own columns, some of them as seconds since the epoch. They
   * are negative if the server cannot tell the instant.
   *
   * @param columnIds of those columns, in order
   */
  record WithEpochs(String sql, List<Integer> columnIds) {}

  /** The server's time limit for one query. */
  interface Timeout {
    /** Counts a wait for the server. Throws if the query has had all of its time. */
    void spend(long nanos) throws SQLException;
  }

  /** Runs statements on a new connection, and closes it if one fails. */
  static Connection setUp(Connection connection, List<String> statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** The connection has the server's defaults for that user. The caller closes it. */
  Connection connect() throws SQLException;

  ServerIdentity identity();

  Finding transport(Connection connection) throws SQLException;

  /** The texts to try for a prepared statement that has the query's columns. */
  default List<String> preparable(String sql) {
    return List.of(sql);
  }

  /** Does the work with a short wait for locks. The caller rolls back afterwards. */
  default <T> T impatiently(Connection connection, Work<T> work) throws SQLException {
    return work.run();
  }

  default boolean isLockTimeout(SQLException e) {
    return false;
  }

  /** For a server that would apply its limit to each fetch. It comes just before the query. */
  default Timeout timeout(Connection connection) throws SQLException {
    return nanos -> {};
  }

  /** For a server that prints instants in the session's zone, without the offset. */
  default WithEpochs withEpochs(Connection connection, String sql, TableSchema result)
      throws SQLException {
    return new WithEpochs(sql, List.of());
  }

  @Override
  void close();
}
