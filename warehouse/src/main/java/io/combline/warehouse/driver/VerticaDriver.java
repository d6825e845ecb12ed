package io.combline.warehouse.driver;

import io.combline.core.jdbc.Drivers;
import io.combline.warehouse.model.WarehouseSettings;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Vertica's driver. It is not bundled, so its classes are loaded from the user's jar and called by
 * name.
 */
public final class VerticaDriver implements WarehouseDriver {
  private final String url;
  private final Driver driver;

  public VerticaDriver(WarehouseSettings settings) {
    if (settings.driver().isEmpty()) {
      throw WarehouseDriver.invalid(
          settings, "Vertica's driver is not bundled.", "Name its jar: driver: vertica-jdbc.jar");
    }
    url = settings.url();
    driver = Drivers.load(settings.name(), settings.driver(), url);
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public @Nullable Connection connect(Properties options) throws SQLException {
    options.setProperty("LoginTimeout", Integer.toString(CONNECT_SECONDS));
    return driver.connect(url, options);
  }

  @Override
  public BulkLoad startLoad(Connection connection, String sql) throws ReflectiveOperationException {
    return new VerticaCopy(connection, sql);
  }

  /** Combline does not shorten Vertica's lock timeout, so it need not know when one has passed. */
  @Override
  public boolean isLockTimeout(SQLException failure) {
    return false;
  }
}
