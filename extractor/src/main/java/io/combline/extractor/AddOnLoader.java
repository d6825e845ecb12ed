package io.combline.extractor;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * Loads the add-on from its folder. Of our class path the add-on sees only the interfaces that it
 * needs and the logger, since it has other versions of some libraries.
 */
final class AddOnLoader extends URLClassLoader {
  private static final String FOLDER_PROPERTY = "combline.addon";
  private static final List<String> SHARED =
      List.of("io.combline.core.", "io.combline.extractor.", "org.slf4j.");
  private static final Map<Path, SourceAddOn> LOADED = new HashMap<>();

  static {
    registerAsParallelCapable();
  }

  private AddOnLoader(URL[] jars) {
    super(jars, getPlatformClassLoader());
  }

  static boolean isNeededFor(String url) {
    return url.startsWith("jdbc:oracle:") || url.startsWith("jdbc:debezium:");
  }

  /**
   * @param source the source's name, for the error
   */
  static synchronized SourceAddOn load(String source) {
    Path folder = Path.of(System.getProperty(FOLDER_PROPERTY, "addon")).toAbsolutePath();
    return LOADED.computeIfAbsent(folder, unused -> load(source, folder));
  }

  private static SourceAddOn load(String source, Path folder) {
    if (!Files.isDirectory(folder)) {
      throw missing(source, "there is no folder " + folder, folder);
    }
    try (Stream<Path> files = Files.list(folder)) {
      List<URL> jars = new ArrayList<>();
      for (Path file : files.sorted().toList()) {
        jars.add(file.toUri().toURL());
      }
      return ServiceLoader.load(SourceAddOn.class, new AddOnLoader(jars.toArray(URL[]::new)))
          .findFirst()
          .orElseThrow(() -> missing(source, folder + " lacks combline-bridge's jar", folder));
    } catch (IOException | ServiceConfigurationError | LinkageError e) {
      throw missing(source, "loading it failed with " + e, folder);
    }
  }

  private static ComblineException missing(String source, String cause, Path folder) {
    return ComblineException.user(
        """
        Cannot read the log of %s: that needs the Oracle add-on, and %s.
        In Combline's sources run `./mvnw -pl bridge -am -Dfast -Dmaven.test.skip package`, and copy bridge/target/addon to %s. \
        A source with `tables: []` and a `driver` serves snapshots without the add-on.\
        """
            .formatted(source, cause, folder));
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return SHARED.stream().anyMatch(name::startsWith)
        ? AddOnLoader.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }
}
