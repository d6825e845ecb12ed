package io.combline.extractor.mysql.server;

import io.combline.core.jdbc.MySqlTls;
import io.combline.core.model.Password;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceSettings;
import io.combline.core.spi.UnknownServerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.util.constants.Capabilities;

/** Opens connections to one address, behind which the server may change at any time. */
public final class SourceServer implements AutoCloseable {
  /** Work that needs a connection. */
  public interface Work<T> {
    T run(SqlSession session) throws SQLException;
  }

  private static final int CONNECT_MILLIS = 10_000;
  private static final int ANSWER_MILLIS = 60_000;
  private static final Duration KEEP_FOR = Duration.ofMinutes(1);

  static {
    // The driver would log each error that it also throws.
    System.setProperty("mariadb.logging.disable", "true");
  }

  private final String name;
  private final ServerUrl url;
  private final String user;
  private final Password password;
  private final SqlFailures failures;
  private volatile boolean lacksTls;
  private volatile boolean foldsNames;
  private volatile String lastIdentity = "";
  private volatile @Nullable SqlSession kept;
  private long keptSince;

  public SourceServer(SourceSettings settings) {
    name = settings.name();
    url = ServerUrl.parse(name, settings.url());
    user = settings.user().isEmpty() ? url.options().getOrDefault("user", "") : settings.user();
    password =
        settings.password().value().isEmpty()
            ? Password.of(url.options().getOrDefault("password", ""))
            : settings.password();
    failures = new SqlFailures(name, url, user);
  }

  public String name() {
    return name;
  }

  public ServerUrl url() {
    return url;
  }

  public SqlFailures failures() {
    return failures;
  }

  /** Returns the identity of the server that a connection has reached. */
  public ServerIdentity identity(SqlSession session) {
    if (!session.isMariaDb()) {
      return new ServerIdentity(url.toString(), "server_uuid " + session.identity());
    }
    // Later releases derive server_uid from the host's network address and the port.
    String uid = session.variable("server_uid");
    return new ServerIdentity(
        url.toString(),
        "server_id %s on %s:%s%s"
            .formatted(
                session.identity(),
                session.variable("hostname"),
                session.variable("port"),
                uid.isEmpty() ? "" : ", server_uid " + uid));
  }

  /**
   * Returns the error for a server that is not the known one.
   *
   * @param known names the server that was read before
   * @param objection says why the server that the connection has reached is not its successor
   */
  public UnknownServerException unknown(SqlSession session, String known, String objection) {
    return new UnknownServerException(
        name,
        "they came from %s, but its url leads to %s, and %s."
            .formatted(known, identity(session), objection));
  }

  /** Returns whether the server ignores the case of table names, as of the last connection. */
  public boolean foldsNames() {
    return foldsNames;
  }

  /**
   * Does some work on a new connection.
   *
   * @param purpose completes "Cannot …" in an error
   */
  public <T> T call(String purpose, Work<T> work) {
    try (SqlSession session = connect()) {
      return work.run(session);
    } catch (SQLException e) {
      throw failures.of(purpose, e);
    }
  }

  /**
   * Does a quick read on a shared connection, which suits reads that are frequent. The connection
   * is renewed every minute, and as soon as another connection has reached a different server.
   */
  public synchronized <T> T poll(String purpose, Work<T> work) {
    SqlSession old = kept;
    if (old != null
        && old.identity().equals(lastIdentity)
        && System.nanoTime() - keptSince < KEEP_FOR.toNanos()) {
      try {
        return work.run(old);
      } catch (SQLException e) {
        // The kept connection may just be stale. A new one shows whether the server is at fault.
      }
    }
    close();
    try {
      SqlSession fresh = connect();
      kept = fresh;
      keptSince = System.nanoTime();
      return work.run(fresh);
    } catch (SQLException e) {
      close();
      throw failures.of(purpose, e);
    }
  }

  @Override
  public void close() {
    SqlSession old = kept;
    kept = null;
    if (old != null) {
      old.close();
    }
  }

  public SqlSession connect() throws SQLException {
    SqlSession session = new SqlSession(logIn());
    lastIdentity = session.identity();
    foldsNames = !session.variable("lower_case_table_names").equals("0");
    return session;
  }

  /**
   * Logs in, with TLS if the server has it. The server logs each failed attempt at TLS, so we
   * remember that it has none until it offers it.
   */
  private Connection logIn() throws SQLException {
    boolean optional = url.tlsMode().equals(MySqlTls.PREFER);
    if (optional && lacksTls) {
      try {
        org.mariadb.jdbc.Connection plain = Driver.connect(configuration(MySqlTls.DISABLE));
        if (!plain.getContext().hasServerCapability(Capabilities.SSL)) {
          return plain;
        }
        plain.close();
      } catch (SQLException e) {
        // A server that has come to require TLS refuses the login.
        if (String.valueOf(e.getSQLState()).startsWith("08") && e.getErrorCode() <= 0) {
          throw e;
        }
      }
      lacksTls = false;
    }
    try {
      return Driver.connect(configuration(optional ? MySqlTls.TRUST : url.tlsMode()));
    } catch (SQLException e) {
      if (optional && MySqlTls.isLackedByServer(e)) {
        lacksTls = true;
        return Driver.connect(configuration(MySqlTls.DISABLE));
      }
      throw e;
    }
  }

  /** Returns the driver's settings, with TLS as the last connection found it. */
  Configuration configuration() throws SQLException {
    return configuration(!lacksTls);
  }

  Configuration configuration(boolean serverOffersTls) throws SQLException {
    if (url.tlsMode().equals(MySqlTls.PREFER)) {
      return configuration(serverOffersTls ? MySqlTls.TRUST : MySqlTls.DISABLE);
    }
    return configuration(url.tlsMode());
  }

  private Configuration configuration(String tlsMode) throws SQLException {
    Properties properties = MySqlTls.forDriver(url.options());
    properties.setProperty("sslMode", tlsMode);
    properties.setProperty("socketFactory", LargeRows.Sockets.class.getName());
    properties.setProperty("user", user);
    properties.setProperty("password", password.value());
    properties.setProperty("allowLocalInfile", "false");
    properties.setProperty("tinyInt1isBit", "false");
    properties.setProperty("yearIsDateType", "false");
    properties.setProperty("connectTimeout", Integer.toString(CONNECT_MILLIS));
    properties.setProperty("socketTimeout", Integer.toString(ANSWER_MILLIS));
    properties.setProperty(
        "maxAllowedPacket", Integer.toString(RowTooLargeException.MAX_ROW_BYTES));
    return Configuration.parse("jdbc:mariadb://" + url + "/", properties);
  }
}
