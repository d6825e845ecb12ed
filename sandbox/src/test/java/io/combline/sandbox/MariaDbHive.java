package io.combline.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;

/** A sandbox whose metastore is an empty database on MariaDB. Its text has that one's charset. */
public final class MariaDbHive implements AutoCloseable {
  private static final String DRIVER = "org.mariadb.jdbc.Driver";

  private final ServerProcess process;
  private final Cluster cluster;

  public MariaDbHive(Path folder, Database server, String database)
      throws IOException, ClassNotFoundException {
    Map<String, String> settings =
        Map.of(
            "javax.jdo.option.ConnectionURL",
                "jdbc:mariadb://%s:%d/%s".formatted(Ports.LOOPBACK, server.port(), database),
            "javax.jdo.option.ConnectionDriverName", DRIVER,
            "javax.jdo.option.ConnectionUserName", server.user(),
            "javax.jdo.option.ConnectionPassword", server.password(),
            // Direct SQL overwrites the sql_mode of each pooled connection that it happens to get.
            "hive.metastore.try.direct.sql", "false");
    process =
        new Launch(ZoneId.systemDefault(), 2, settings)
            .start(
                "MariaDbHiveServer",
                new ClusterFolder(folder),
                Ports.freeRange(10),
                ServerJars.codeOf(getClass()),
                ServerJars.codeOf(Class.forName(DRIVER)));
    cluster = Cluster.running(folder).orElseThrow();
  }

  public Cluster cluster() {
    return cluster;
  }

  @Override
  public void close() {
    process.stop();
  }
}
