package io.combline.hive.session;

import io.combline.core.ComblineException;
import io.combline.core.util.Threads;
import io.combline.hive.sql.HiveServerInfo;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hive.jdbc.HiveConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to HiveServer2, for one thread at a time. Failures are ComblineExceptions. */
public final class HiveSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HiveSession.class);
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

  /** A running statement is polled every few seconds, so only a dead server is silent this long. */
  private static final Duration SILENCE_TIMEOUT = Duration.ofMinutes(10);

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

  private HiveSession(HiveSettings settings, Connection connection) {
    this.settings = settings;
    this.connection = connection;
  }

  public static HiveSession open(HiveSettings settings) {
    // Without a host the driver would start a Hive of its own in this process.
    if (!settings.url().matches("(?s)jdbc:hive2://[^/;?#].*")) {
      throw HiveErrors.invalidUrl(settings);
    }
    // The driver has one timeout for both connecting and reading, and reading needs a long one. So
    // another thread connects, and this one stops waiting for it.
    CompletableFuture<HiveSession> opening = new CompletableFuture<>();
    Threads.named("hive-connect").newThread(() -> connect(settings, opening)).start();
    try {
      return opening.orTimeout(CONNECT_TIMEOUT.toSeconds(), TimeUnit.SECONDS).get();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw HiveErrors.cannotConnect(
          settings,
          cause instanceof TimeoutException
              ? new TimeoutException("no answer within " + CONNECT_TIMEOUT.toSeconds() + " s")
              : cause);
    } catch (InterruptedException e) {
      opening.cancel(false);
      throw HiveErrors.interrupted(e);
    }
  }

  private static void connect(HiveSettings settings, CompletableFuture<HiveSession> opening) {
    Properties login = new Properties();
    if (settings.user() != null || !settings.url().contains(";user=")) {
      login.put(
          "user", Objects.requireNonNullElse(settings.user(), System.getProperty("user.name")));
    }
    if (settings.password() != null) {
      login.put("password", settings.password().value());
    }
    try {
      HiveSession session =
          new HiveSession(settings, new HiveConnection(withOurDefaults(settings.url()), login));
      if (!opening.complete(session)) {
        session.close();
      }
    } catch (SQLException | RuntimeException | LinkageError e) {
      opening.completeExceptionally(e);
    }
  }

  private static String withOurDefaults(String url) {
    return withOption(
        withOption(url, "socketTimeout", SILENCE_TIMEOUT.toMillis()),
        "thrift.client.max.message.size",
        Integer.MAX_VALUE);
  }

  /** The driver reads its options only from the URL, between the database and any ? or #. */
  private static String withOption(String url, String name, long value) {
    if (url.contains(name + "=")) {
      return url;
    }
    String head = url.split("[?#]", 2)[0];
    String database = head.matches("jdbc:hive2://[^/;]*") ? "/" : "";
    return head + database + ";" + name + "=" + value + url.substring(head.length());
  }

  public void execute(String sql) {
    run(sql, statement -> statement.execute(sql));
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
      server =
          new HiveServerInfo(
              serverVersion().startsWith("3.") ? 3 : 4,
              setting("hive.support.concurrency").equalsIgnoreCase("true"));
    }
    return server;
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
    try (Statement statement = connection.createStatement()) {
      running = statement;
      if (cancelled) {
        throw ComblineException.outside("The Hive session was cancelled.", null);
      }
      return function.apply(statement);
    } finally {
      running = null;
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

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("The connection was already lost", e);
    }
  }
}
