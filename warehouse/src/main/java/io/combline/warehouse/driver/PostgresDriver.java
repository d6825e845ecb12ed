package io.combline.warehouse.driver;

import io.combline.core.jdbc.KeepAliveSockets;
import io.combline.core.jdbc.PostgresUrls;
import io.combline.warehouse.model.WarehouseSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** PostgreSQL's own driver, which also serves Greenplum. */
public final class PostgresDriver implements WarehouseDriver {
  private static final String LOCK_NOT_AVAILABLE = "55P03";

  private final String url;

  public PostgresDriver(WarehouseSettings settings, String dialect) {
    if (!settings.driver().isEmpty()) {
      throw WarehouseDriver.invalid(
          settings, "PostgreSQL's driver is built in.", "Remove `driver`.");
    }
    url = PostgresUrls.checked(settings.name(), settings.url());
    if (!url.matches("jdbc:postgresql://[^@/]*/.*")) {
      throw WarehouseDriver.invalid(
          settings,
          "its url is not one of " + dialect + ".",
          "Write it like jdbc:postgresql://dwh:5432/dwh");
    }
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public @Nullable Connection connect(Properties options) throws SQLException {
    options.setProperty("ApplicationName", "combline");
    options.setProperty("loginTimeout", Integer.toString(CONNECT_SECONDS));
    options.setProperty("tcpKeepAlive", "true");
    options.setProperty("socketFactory", KeepAliveSockets.class.getName());
    options.setProperty("binaryTransfer", "false");
    return new org.postgresql.Driver().connect(url, options);
  }

  @Override
  public BulkLoad startLoad(Connection connection, String sql) {
    return rows -> connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql, rows);
  }

  /** Runs a {@code COPY TO STDOUT}. */
  public static void copyOut(Connection connection, String sql, OutputStream rows)
      throws SQLException, IOException {
    connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql, rows);
  }

  @Override
  public boolean isLockTimeout(SQLException failure) {
    return LOCK_NOT_AVAILABLE.equals(failure.getSQLState());
  }
}
