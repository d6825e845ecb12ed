package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.jdbc.Drivers;
import io.combline.core.jdbc.KeepAliveSockets;
import io.combline.core.jdbc.MySqlTls;
import io.combline.core.jdbc.PostgresUrls;
import io.combline.core.model.TargetSettings;
import io.combline.core.util.Secrets;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Opens connections to one target, through a built-in driver or the user's. */
final class Connector {
  private static final int CONNECT_SECONDS = 20;

  private final TargetSettings settings;
  private final Dialect dialect;
  private final String url;
  private final @Nullable MySqlUrl mySqlUrl;
  private final Driver driver;

  /** Throws if the settings do not go together. */
  Connector(TargetSettings settings) {
    this.settings = settings;
    this.dialect = Dialect.named(settings.dialect());
    if (!settings.driver().isEmpty() && !dialect.postgres()) {
      url = settings.url();
      mySqlUrl = dialect.mysql() ? MySqlUrl.forUsersDriver(url) : null;
      driver = Drivers.load(settings.name(), settings.driver(), url);
    } else if (dialect == Dialect.VERTICA) {
      throw invalid("Vertica's driver is not bundled.", "Name its jar: driver: vertica-jdbc.jar");
    } else if (!settings.driver().isEmpty()) {
      throw invalid("PostgreSQL's driver is built in.", "Remove `driver`.");
    } else {
      // Its own log would repeat our errors, with the rows in them.
      System.setProperty("mariadb.logging.disable", "true");
      mySqlUrl =
          dialect.mysql()
              ? MySqlUrl.forBuiltInDriver(
                  settings.url(),
                  cause ->
                      invalid(
                          "its url is refused, since " + cause + ".",
                          "Write it like jdbc:singlestore://s2:3306/?sslMode=VERIFY_IDENTITY"))
              : null;
      url =
          mySqlUrl == null
              ? PostgresUrls.checked(settings.name(), settings.url())
              : mySqlUrl.text();
      driver = dialect.mysql() ? new org.mariadb.jdbc.Driver() : new org.postgresql.Driver();
      if (!url.matches(dialect.mysql() ? "jdbc:mariadb:.*" : "jdbc:postgresql://[^@/]*/.*")) {
        throw invalid(
            "its url is not one of " + dialect + ".",
            "Write it like "
                + (dialect.mysql()
                    ? "jdbc:singlestore://s2:3306/"
                    : "jdbc:postgresql://dwh:5432/dwh"));
      }
    }
  }

  private ComblineException invalid(String cause, String fix) {
    return ComblineException.user("Invalid target " + settings.name() + ": " + cause + "\n" + fix);
  }

  Dialect dialect() {
    return dialect;
  }

  Connection connect() {
    Properties options = new Properties();
    options.setProperty("user", settings.user());
    options.setProperty("password", settings.password());
    if (dialect.mysql()) {
      options.setProperty("allowLocalInfile", "true");
      options.setProperty("connectTimeout", Integer.toString(CONNECT_SECONDS * 1000));
      options.setProperty("tcpKeepIdle", Integer.toString(KeepAliveSockets.IDLE_SECONDS));
      options.setProperty("tcpKeepInterval", Integer.toString(KeepAliveSockets.INTERVAL_SECONDS));
      options.setProperty("tcpKeepCount", Integer.toString(KeepAliveSockets.PROBES));
    } else if (dialect.postgres()) {
      options.setProperty("ApplicationName", "combline");
      options.setProperty("loginTimeout", Integer.toString(CONNECT_SECONDS));
      options.setProperty("tcpKeepAlive", "true");
      options.setProperty("socketFactory", KeepAliveSockets.class.getName());
      options.setProperty("binaryTransfer", "false");
    } else {
      options.setProperty("LoginTimeout", Integer.toString(CONNECT_SECONDS));
    }
    try {
      Connection connection = logIn(options);
      if (connection == null) {
        throw new SQLException("The driver does not take the url.");
      }
      return connection;
    } catch (SQLException e) {
      throw new ComblineException(
          String.valueOf(e.getSQLState()).startsWith("28")
              ? ComblineException.Fault.USER
              : ComblineException.Fault.OUTSIDE,
          "Cannot connect to the target %s: %s\nCheck that it is up, and its url, user and password."
              .formatted(settings.name(), describe(e)),
          null);
    }
  }

  private @Nullable Connection logIn(Properties options) throws SQLException {
    if (mySqlUrl == null || mySqlUrl.tlsMode().isEmpty()) {
      return driver.connect(url, options);
    }
    boolean optional = mySqlUrl.tlsMode().equals(MySqlTls.PREFER);
    options.putAll(mySqlUrl.tlsOptions());
    options.setProperty("sslMode", optional ? MySqlTls.TRUST : mySqlUrl.tlsMode());
    try {
      return driver.connect(url, options);
    } catch (SQLException e) {
      if (!optional || !MySqlTls.isLackedByServer(e)) {
        throw e;
      }
      options.setProperty("sslMode", MySqlTls.DISABLE);
      return driver.connect(url, options);
    }
  }

  /** The first line, without passwords. Later ones may quote rows. */
  String describe(SQLException failure) {
    String line = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    return Secrets.hideIn(
        line.replaceFirst("^(ERROR: |\\(conn=\\d+\\) )", ""), url, '&', settings.password());
  }
}
