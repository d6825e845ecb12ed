package io.combline.hive.session;

import io.combline.core.ComblineException;
import io.combline.hive.sql.HiveServerInfo;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to HiveServer2, for one thread at a time. Failures are ComblineExceptions. */
public final class HiveSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HiveSession.class);

  private static final String CONCURRENCY = "hive.support.concurrency";
  private static final String TRANSACTION_MANAGER = "hive.txn.manager";

  /** After this time a DROP counts as refused, so that publishing goes on. */
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(10);

  /** A connection that was idle for longer than this is tested before it is used. */
  private static final Duration TRUSTED_IDLE_TIME = Duration.ofSeconds(2);

  private static final TimeLimit CLOSING = new TimeLimit(Duration.ofSeconds(5));

  /** Makes a value of a result. */
  @FunctionalInterface
  public interface ResultSetFunction<T> {
    T apply(ResultSet results) throws SQLException;
  }

  /** Reads a result. */
  @FunctionalInterface
  public interface ResultSetConsumer {
    void accept(ResultSet results) throws SQLException;
  }

  private interface StatementFunction<T> {
    T apply(Statement statement) throws SQLException;
  }

  private final HiveSettings settings;
  private final Connection connection;
  private volatile @Nullable Statement running;
  private volatile boolean cancelled;
  private @Nullable HiveServerInfo server;
  private long lastUsedNanos = System.nanoTime();

  private HiveSession(HiveSettings settings, Connection connection) {
    this.settings = settings;
    this.connection = connection;
  }

  public static HiveSession open(HiveSettings settings) {
    return new HiveSession(settings, new HiveConnector(settings).connect());
  }

  public void execute(String sql) {
    Set<String> locks = DropLocks.neededBy(sql);
    if (!locks.isEmpty() && server().hasForcedLocks()) {
      dropUnlessLocked(sql, locks);
    } else {
      run(sql, statement -> statement.execute(sql));
    }
  }

  /**
   * A statement that times out still waits for its lock in the server, where it holds a thread.
   * Repeated attempts would use those up, so this looks first.
   */
  private void dropUnlessLocked(String sql, Set<String> locks) {
    if (show("SHOW LOCKS").stream().anyMatch(lock -> locks.contains(lock.get(0)))) {
      throw HiveErrors.lockedOut(settings, sql);
    }
    run(
        sql,
        statement -> {
          statement.setQueryTimeout((int) LOCK_PATIENCE.toSeconds());
          try {
            return statement.execute(sql);
          } catch (SQLTimeoutException e) {
            throw HiveErrors.lockedOut(settings, sql);
          }
        });
  }

  /**
   * Runs a statement that the user wrote, so that one that does not compile is the user's fault.
   *
   * @return whether it had a result, which the consumer was given
   */
  public boolean execute(String sql, ResultSetConsumer consumer) {
    try {
      return withStatement(
          statement -> {
            if (!statement.execute(sql)) {
              return false;
            }
            try (ResultSet results = statement.getResultSet()) {
              consumer.accept(results);
            }
            return true;
          });
    } catch (SQLException e) {
      throw HiveErrors.userStatementFailed(settings, sql, e);
    }
  }

  /** Runs the statements in order, up to the first that fails. */
  public void runScript(String script) {
    HiveScript.split(script).forEach(this::execute);
  }

  public <T> T query(String sql, ResultSetFunction<T> function) {
    return run(
        sql,
        statement -> {
          try (ResultSet results = statement.executeQuery(sql)) {
            return function.apply(results);
          }
        });
  }

  /** Returns the rows of a small result, such as that of SHOW or SET, with NULL as empty text. */
  public List<List<String>> show(String sql) {
    return query(
        sql,
        results -> {
          int width = results.getMetaData().getColumnCount();
          List<List<String>> rows = new ArrayList<>();
          while (results.next()) {
            List<String> row = new ArrayList<>();
            for (int column = 1; column <= width; column++) {
              row.add(Objects.toString(results.getString(column), ""));
            }
            rows.add(row);
          }
          return rows;
        });
  }

  /** Returns a setting's value, or empty text if it is not set. */
  public String setting(String name) {
    String line = show("SET " + name).get(0).get(0);
    return line.startsWith(name + "=") ? line.substring(name.length() + 1).strip() : "";
  }

  /** Returns the facts about the server. It asks for them only once. */
  public HiveServerInfo server() {
    if (server == null) {
      server = askServer();
    }
    return server;
  }

  private HiveServerInfo askServer() {
    int major = serverVersion().startsWith("3.") ? 3 : 4;
    if (!setting(CONCURRENCY).equalsIgnoreCase("true")) {
      return new HiveServerInfo(major, false, false);
    }
    String manager = setting(TRANSACTION_MANAGER);
    // Hive refuses a setting by its name, so assigning its present value is a harmless test.
    if (trySet(CONCURRENCY, "true") && trySet(TRANSACTION_MANAGER, manager)) {
      return new HiveServerInfo(major, true, true);
    }
    // This manager locks no view, and no external table unless it is told to.
    boolean sparesOurs =
        manager.endsWith(".DbTxnManager")
            && !setting("hive.txn.ext.locking.enabled").equalsIgnoreCase("true");
    return new HiveServerInfo(major, !sparesOurs, false);
  }

  /** Changes a setting for this session, and returns false if Hive refuses. */
  boolean trySet(String name, String value) {
    try {
      execute("SET " + name + "=" + value);
      return true;
    } catch (HiveErrors.Refused e) {
      return false;
    }
  }

  public String serverVersion() {
    return run(
        "the version request", unused -> connection.getMetaData().getDatabaseProductVersion());
  }

  private <T> T run(String sql, StatementFunction<T> function) {
    LOG.debug("{}", sql);
    try {
      return withStatement(function);
    } catch (SQLException e) {
      throw HiveErrors.statementFailed(settings, sql, e);
    }
  }

  private <T> T withStatement(StatementFunction<T> function) throws SQLException {
    if (System.nanoTime() - lastUsedNanos > TRUSTED_IDLE_TIME.toNanos()) {
      ping();
    }
    Statement statement = connection.createStatement();
    running = statement;
    boolean reachable = true;
    try {
      if (cancelled) {
        throw ComblineException.outside("The Hive session was cancelled.", null);
      }
      return function.apply(statement);
    } catch (SQLException e) {
      reachable = !HiveErrors.isConnectionLost(e);
      throw e;
    } finally {
      running = null;
      // Closing would wait for a silent server a second time.
      if (reachable) {
        closeQuietly(statement);
      }
      lastUsedNanos = System.nanoTime();
    }
  }

  /**
   * Notices a silent server much sooner than a statement would. A ping that fails at once is
   * ignored: it has rid the driver of an HTTP connection that the other end had closed, or else the
   * statement fails too.
   */
  private void ping() throws SQLException {
    try {
      HiveConnector.PROMPTLY.call(() -> connection.isValid(0));
    } catch (ExecutionException e) {
      throw new SQLException("Failed to ping", HiveErrors.LINK_FAILURE, TimeLimit.causeOf(e));
    } catch (InterruptedException e) {
      throw HiveErrors.interrupted(e);
    }
  }

  private static void closeQuietly(Statement statement) {
    try {
      statement.close();
    } catch (SQLException e) {
      LOG.debug("The connection was lost after the statement", e);
    }
  }

  /** Makes the running statement fail, and all later ones. Any thread may call it. */
  public void cancel() {
    cancelled = true;
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException | RuntimeException e) {
      LOG.debug("The statement ended before it could be cancelled", e);
    }
  }

  /** Waits only briefly, since the server may be silent. */
  @Override
  public void close() {
    try {
      Runnable closing = () -> HiveConnector.close(connection);
      CLOSING.call(Executors.callable(closing));
    } catch (ExecutionException e) {
      LOG.debug("The session is still being closed", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
