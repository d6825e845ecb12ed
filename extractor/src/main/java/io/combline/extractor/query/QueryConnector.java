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
   * A query that was extended to give some of its columns again, as seconds since the epoch. Those
   * values are negative if the server cannot tell the instant.
   *
   * @param columnIds the ids of the repeated columns, in order
   */
  record WithEpochs(String sql, List<Integer> columnIds) {}

  /** The server's time limit for one query. */
  interface Timeout {
    /** Counts time spent waiting for the server, and throws if the query has used up its limit. */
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

  /** Opens a connection with the server's defaults for that user. The caller closes it. */
  Connection connect() throws SQLException;

  ServerIdentity identity();

  /** Does as {@link #identity}, but first goes back to the known server if the URL has it too. */
  default ServerIdentity identityPreferring(ServerIdentity known) {
    return identity();
  }

  Finding transport(Connection connection) throws SQLException;

  /** Returns the texts to try, in order, to prepare a statement that has the query's columns. */
  default List<String> preparable(String sql) {
    return List.of(sql);
  }

  /** Does the work with a short wait for locks. The caller rolls back afterwards. */
  default <T> T withShortLockWait(Connection connection, Work<T> work) throws SQLException {
    return work.run();
  }

  default boolean isLockTimeout(SQLException e) {
    return false;
  }

  /**
   * Returns a timeout for a server that would otherwise apply its limit to each fetch. It is called
   * just before the query runs.
   */
  default Timeout timeout(Connection connection) throws SQLException {
    return nanos -> {};
  }

  /**
   * Extends a query for a server that prints instants in the session's zone, without the offset.
   */
  default WithEpochs withEpochs(Connection connection, String sql, TableSchema result)
      throws SQLException {
    return new WithEpochs(sql, List.of());
  }

  @Override
  void close();
}
