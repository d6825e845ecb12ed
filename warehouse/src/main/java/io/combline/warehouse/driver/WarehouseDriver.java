package io.combline.warehouse.driver;

import io.combline.core.ComblineException;
import io.combline.warehouse.model.WarehouseSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** A JDBC driver, set up for one target's URL. */
public interface WarehouseDriver {
  int CONNECT_SECONDS = 20;

  /** Returns the URL as the driver gets it. It may hold a password. */
  String url();

  /**
   * Logs in, or returns null if the driver does not take the URL.
   *
   * @param options the user and the password, to which this method adds its own options
   */
  @Nullable Connection connect(Properties options) throws SQLException;

  /** Starts a load by a statement that reads rows from the client. */
  BulkLoad startLoad(Connection connection, String sql) throws ReflectiveOperationException;

  boolean isLockTimeout(SQLException failure);

  /** Returns the error for settings that do not go together. */
  static ComblineException invalid(WarehouseSettings settings, String cause, String fix) {
    return ComblineException.user("Invalid target " + settings.name() + ": " + cause + "\n" + fix);
  }
}
