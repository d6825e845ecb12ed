package io.combline.warehouse.jdbc;

import io.combline.core.ComblineException;
import io.combline.core.util.Secrets;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.driver.WarehouseDriver;
import io.combline.warehouse.model.WarehouseSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/** Logs in to one target, and keeps its password out of error messages. */
public final class WarehouseConnector {
  private static final String INVALID_LOGIN_CLASS = "28";

  private final WarehouseSettings settings;
  private final WarehouseDialect dialect;
  private final WarehouseDriver driver;

  /** Throws if the settings do not suit the dialect. */
  public WarehouseConnector(WarehouseSettings settings, WarehouseDialect dialect) {
    this.settings = settings;
    this.dialect = dialect;
    this.driver = dialect.driver(settings);
  }

  WarehouseDialect dialect() {
    return dialect;
  }

  WarehouseDriver driver() {
    return driver;
  }

  Connection connect() {
    Properties options = new Properties();
    options.setProperty("user", settings.user());
    options.setProperty("password", settings.password().value());
    try {
      Connection connection = driver.connect(options);
      if (connection == null) {
        throw new SQLException("The driver does not take the url.");
      }
      return connection;
    } catch (SQLException e) {
      throw new ComblineException(
          String.valueOf(e.getSQLState()).startsWith(INVALID_LOGIN_CLASS)
              ? ComblineException.Fault.USER
              : ComblineException.Fault.OUTSIDE,
          "Cannot connect to the target %s: %s\nCheck that it is up, and its url, user and password."
              .formatted(settings.name(), describe(e)),
          null);
    }
  }

  /**
   * Returns the first line of the server's message, without passwords. The later lines may quote
   * rows.
   */
  String describe(SQLException failure) {
    String line = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    return settings
        .password()
        .hideIn(
            Secrets.hideIn(
                line.replaceFirst("^(ERROR: |\\(conn=\\d+\\) )", ""), driver.url(), '&'));
  }
}
