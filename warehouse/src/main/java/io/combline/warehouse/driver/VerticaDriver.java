package io.combline.warehouse.driver;

import io.combline.core.jdbc.Drivers;
import io.combline.core.model.TargetSettings;
import java.io.InputStream;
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

  public VerticaDriver(TargetSettings settings) {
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
  public long bulkLoad(Connection connection, String sql, InputStream rows)
      throws ReflectiveOperationException {
    ClassLoader jars = connection.getClass().getClassLoader();
    Class<?> type = jars.loadClass("com.vertica.jdbc.VerticaCopyStream");
    Object copy =
        type.getConstructor(jars.loadClass("com.vertica.jdbc.VerticaConnection"), String.class)
            .newInstance(connection, sql);
    type.getMethod("start").invoke(copy);
    type.getMethod("addStream", InputStream.class).invoke(copy, rows);
    type.getMethod("execute").invoke(copy);
    return (Long) type.getMethod("finish").invoke(copy);
  }

  /** Combline does not shorten Vertica's lock timeout, so it need not know when one has passed. */
  @Override
  public boolean isLockTimeout(SQLException failure) {
    return false;
  }
}
