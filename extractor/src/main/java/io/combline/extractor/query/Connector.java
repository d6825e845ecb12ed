package io.combline.extractor.query;

import io.combline.core.Drivers;
import io.combline.core.SourceSettings;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;

/** Opens a connection for a user's query. */
public interface Connector {
  Connection connect() throws SQLException;

  /** Through the driver in the jars that the config names. */
  static Connector ofOwnDriver(SourceSettings settings) {
    Driver driver = Drivers.load(settings.name(), settings.driver(), settings.url());
    Properties login = new Properties();
    login.setProperty("user", settings.user());
    login.setProperty("password", settings.password());
    return () -> driver.connect(settings.url(), login);
  }
}
