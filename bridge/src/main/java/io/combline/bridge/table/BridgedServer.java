package io.combline.bridge.table;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceSettings;
import io.combline.core.util.Secrets;
import io.combline.extractor.query.DriverConnector;
import io.combline.extractor.query.QueryConnector;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Connects to a bridged database, and keeps one connection for short questions. */
public final class BridgedServer implements QueryConnector {
  /** Something to ask on a connection. */
  public interface Question<T> {
    T ask(Connection connection) throws SQLException;
  }

  private static final int ORACLE_BAD_LOGIN = 1017;

  private final SourceSettings settings;
  private final BridgeDialect dialect;
  private @Nullable Connection shared;

  public BridgedServer(SourceSettings settings, BridgeDialect dialect) {
    this.settings = settings;
    this.dialect = dialect;
  }

  public SourceSettings settings() {
    return settings;
  }

  public String name() {
    return settings.name();
  }

  public BridgeDialect dialect() {
    return dialect;
  }

  @Override
  public Connection connect() throws SQLException {
    Properties login = new Properties();
    login.setProperty("user", settings.user());
    login.setProperty("password", settings.password().value());
    for (Driver driver : ServiceLoader.load(Driver.class, BridgedServer.class.getClassLoader())) {
      if (driver.acceptsURL(dialect.jdbcUrl())) {
        return QueryConnector.setUp(driver.connect(dialect.jdbcUrl(), login), dialect.setUp());
      }
    }
    throw ComblineException.user(
        "Cannot connect to %s: the add-on has no JDBC driver for its url.\nInstall the whole add-on folder."
            .formatted(name()));
  }

  public synchronized <T> T ask(Question<T> question) {
    try {
      if (shared == null) {
        shared = connect();
      }
      return question.ask(shared);
    } catch (SQLException e) {
      close();
      throw failure(e);
    }
  }

  ComblineException failure(SQLException e) {
    String text = "Cannot read from " + name() + ": " + withoutSecrets(e.getMessage());
    return String.valueOf(e.getSQLState()).startsWith("28") || e.getErrorCode() == ORACLE_BAD_LOGIN
        ? ComblineException.user(text + "\nCorrect its user or password.")
        : ComblineException.outside(text, null);
  }

  /** A connector's message may quote its settings. */
  public String withoutSecrets(@Nullable String message) {
    String text = Secrets.hideIn(String.valueOf(message), dialect.jdbcUrl(), '&');
    return settings.password().hideIn(text);
  }

  @Override
  public ServerIdentity identity() {
    return new ServerIdentity(DriverConnector.address(dialect.jdbcUrl()), ask(dialect::serverId));
  }

  @Override
  public Finding transport(Connection connection) {
    return Finding.ok("The add-on's driver does not tell whether its connection uses TLS.");
  }

  @Override
  public synchronized void close() {
    if (shared != null) {
      abort(shared);
      shared = null;
    }
  }

  /** Ends a connection, even while another thread waits on it. */
  static void abort(Connection connection) {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      System.getLogger(BridgedServer.class.getName())
          .log(System.Logger.Level.DEBUG, "The server ends the session by itself", e);
    }
  }
}
