package io.combline.extractor.query;

import io.combline.core.jdbc.Drivers;
import io.combline.core.jdbc.PostgresUrls;
import io.combline.core.model.Finding;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceSettings;
import io.combline.core.util.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Connects through the driver in the jars that the config names. */
public final class DriverConnector implements QueryConnector {
  private static final Pattern OPTIONS = Pattern.compile("[?;,(]|[:/]?[\\w.-]+=");

  /** The options by which some drivers name the host, port or database. */
  private static final Pattern PLACE =
      Pattern.compile(
          "(?i)(?<=[?&;,(:/])(host|serverName|port|portNumber|instanceName|db|database|databaseName|service_name|sid) *= *[^&;,()]+");

  private final SourceSettings settings;
  private final String url;
  private final Driver driver;

  public DriverConnector(SourceSettings settings) {
    this.settings = settings;
    this.url =
        settings.url().startsWith("jdbc:postgresql:")
            ? PostgresUrls.checked("source " + settings.name(), settings.url())
            : settings.url();
    this.driver = Drivers.load(settings.name(), settings.driver(), settings.url());
  }

  @Override
  public Connection connect() throws SQLException {
    Properties login = new Properties();
    login.setProperty("user", settings.user());
    login.setProperty("password", settings.password().value());
    return driver.connect(url, login);
  }

  /** JDBC has no id for a server, so the URL stands for it. */
  @Override
  public ServerIdentity identity() {
    String address = address(settings.url());
    return new ServerIdentity(address, "url " + address);
  }

  /** Returns the URL's host, port and database, without its login and its other options. */
  public static String address(String url) {
    String plain =
        Secrets.hideInUrl(url.replaceFirst("^(jdbc:oracle:\\w+:).*@", "$1@").replace('&', ';'), ';')
            .replaceFirst("//[^/]*:\\*\\*\\*@", "//");
    return OPTIONS.split(plain, 2)[0]
        + PLACE
            .matcher(plain)
            .results()
            .map(MatchResult::group)
            .sorted()
            .map(option -> ";" + option)
            .collect(Collectors.joining());
  }

  @Override
  public Finding transport(Connection connection) {
    return Finding.ok(
        "The snapshots' connection is made by your driver, which does not tell whether it uses TLS.");
  }

  @Override
  public void close() {
    if (driver.getClass().getClassLoader() instanceof URLClassLoader jars) {
      try {
        jars.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
