package io.combline.core.jdbc;

import io.combline.core.ComblineException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Loads the JDBC drivers that users supply. */
public final class Drivers {
  private Drivers() {}

  /**
   * Returns the driver in these jars that accepts the URL.
   *
   * @param owner the source or target, for the error
   */
  public static Driver load(String owner, List<Path> files, String url) {
    try {
      List<URL> jars = new ArrayList<>();
      for (Path jar : files) {
        if (!Files.isRegularFile(jar)) {
          throw unusable(owner, "there is no file " + jar);
        }
        jars.add(jar.toUri().toURL());
      }
      // The driver must not see our class path, which may have other versions of its libraries.
      ClassLoader loader =
          new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
        if (driver.acceptsURL(url)) {
          return driver;
        }
      }
      throw unusable(owner, "no JDBC driver in " + files + " takes its url");
    } catch (MalformedURLException | SQLException | ServiceConfigurationError | LinkageError e) {
      throw unusable(owner, e.toString());
    }
  }

  private static ComblineException unusable(String owner, String cause) {
    return ComblineException.user(
        "Cannot load the driver of %s: %s.\nList the driver's jar, and those it needs, under `driver`."
            .formatted(owner, cause));
  }
}
