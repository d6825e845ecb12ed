package io.combline.warehouse.driver;

import io.combline.core.jdbc.Drivers;
import io.combline.core.jdbc.KeepAliveSockets;
import io.combline.core.jdbc.MySqlTls;
import io.combline.warehouse.model.WarehouseSettings;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** MariaDB's built-in driver, or a driver of the user's, for SingleStore and MariaDB. */
public final class MySqlProtocolDriver implements WarehouseDriver {
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  /**
   * MariaDB warns with this code that a statement is unsafe for its own binlog, which harms no row.
   */
  private static final int UNSAFE_FOR_LOG = 1592;

  private final MySqlUrl url;
  private final Driver driver;

  /**
   * @param exampleUrl what an error suggests to the user
   */
  public MySqlProtocolDriver(WarehouseSettings settings, String dialect, String exampleUrl) {
    if (!settings.driver().isEmpty()) {
      url = MySqlUrl.forUsersDriver(settings.url());
      driver = Drivers.load(settings.name(), settings.driver(), settings.url());
      return;
    }
    // The driver's own log would repeat our errors, and quote rows in them.
    System.setProperty("mariadb.logging.disable", "true");
    String fix = "Write it like " + exampleUrl;
    url =
        MySqlUrl.forBuiltInDriver(
            settings.url(),
            cause ->
                WarehouseDriver.invalid(
                    settings,
                    "its url is refused, since " + cause + ".",
                    fix + "?sslMode=VERIFY_IDENTITY"));
    if (!url.text().matches("jdbc:mariadb:.*")) {
      throw WarehouseDriver.invalid(settings, "its url is not one of " + dialect + ".", fix);
    }
    driver = new org.mariadb.jdbc.Driver();
  }

  @Override
  public String url() {
    return url.text();
  }

  @Override
  public @Nullable Connection connect(Properties options) throws SQLException {
    options.setProperty("allowLocalInfile", "true");
    options.setProperty("connectTimeout", Integer.toString(CONNECT_SECONDS * 1000));
    options.setProperty("tcpKeepIdle", Integer.toString(KeepAliveSockets.IDLE_SECONDS));
    options.setProperty("tcpKeepInterval", Integer.toString(KeepAliveSockets.INTERVAL_SECONDS));
    options.setProperty("tcpKeepCount", Integer.toString(KeepAliveSockets.PROBES));
    if (url.tlsMode().isEmpty()) {
      return driver.connect(url.text(), options);
    }
    // These drivers have no mode that prefers TLS, so the login is tried with it and then without.
    boolean tlsIsOptional = url.tlsMode().equals(MySqlTls.PREFER);
    options.putAll(url.tlsOptions());
    options.setProperty("sslMode", tlsIsOptional ? MySqlTls.TRUST : url.tlsMode());
    try {
      return driver.connect(url.text(), options);
    } catch (SQLException e) {
      if (!tlsIsOptional || !MySqlTls.isLackedByServer(e)) {
        throw e;
      }
      options.setProperty("sslMode", MySqlTls.DISABLE);
      return driver.connect(url.text(), options);
    }
  }

  @Override
  public BulkLoad startLoad(Connection connection, String sql) {
    return rows -> loadData(connection, sql, rows);
  }

  private static long loadData(Connection connection, String sql, InputStream rows)
      throws SQLException, ReflectiveOperationException {
    try (Statement statement = connection.createStatement()) {
      // The method is found by name, since SingleStore's driver has it in another class than
      // MariaDB's.
      statement
          .getClass()
          .getMethod("setLocalInfileInputStream", InputStream.class)
          .invoke(statement, rows);
      long count = statement.executeUpdate(sql);
      // LOAD DATA LOCAL does not fail on a value that it cuts short or replaces. It only warns.
      for (SQLWarning warning = statement.getWarnings();
          warning != null;
          warning = warning.getNextWarning()) {
        if (warning.getErrorCode() != UNSAFE_FOR_LOG) {
          throw new SQLException(warning.getMessage(), "22000");
        }
      }
      return count;
    }
  }

  @Override
  public boolean isLockTimeout(SQLException failure) {
    return failure.getErrorCode() == LOCK_WAIT_TIMEOUT;
  }
}
