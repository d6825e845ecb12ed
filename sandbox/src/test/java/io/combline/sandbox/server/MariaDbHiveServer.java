package io.combline.sandbox.server;

import io.combline.sandbox.ClusterFolder;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Makes the metastore's tables in the database that the overrides name, and runs the sandbox. */
public final class MariaDbHiveServer {
  private MariaDbHiveServer() {}

  public static void main(String[] args) throws IOException {
    Properties settings = new Properties();
    try (Reader file = Files.newBufferedReader(new ClusterFolder(Path.of(args[0])).overrides())) {
      settings.load(file);
    }
    Metastore.createTables(
        settings.getProperty("javax.jdo.option.ConnectionURL"),
        settings.getProperty("javax.jdo.option.ConnectionDriverName"),
        settings.getProperty("javax.jdo.option.ConnectionUserName"),
        settings.getProperty("javax.jdo.option.ConnectionPassword"));
    ClusterServer.main(args);
  }
}
