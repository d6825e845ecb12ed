package io.combline.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.Map;

/** A sandbox whose metastore is an empty database on MariaDB. Its text has that one's charset. */
public final class MariaDbHive implements AutoCloseable {
  private static final String DRIVER = "org.mariadb.jdbc.Driver";

  /** This is the user and its password. Hive would replace an empty one with its default. */
  private static final String LOGIN = "hive";

  /**
   * DROP DATABASE deletes from these tables, which Hive's object mapping lacks. Each has a prefix
   * for its columns.
   */
  private static final Map<String, String> ACID_TABLES =
      Map.of(
          "TXN_COMPONENTS",
          "TC",
          "COMPLETED_TXN_COMPONENTS",
          "CTC",
          "COMPACTION_QUEUE",
          "CQ",
          "COMPLETED_COMPACTIONS",
          "CC",
          "TXN_TO_WRITE_ID",
          "T2W",
          "NEXT_WRITE_ID",
          "NWI",
          "COMPACTION_METRICS_CACHE",
          "CMC");

  private final ServerProcess process;
  private final Cluster cluster;

  public MariaDbHive(Path folder, Database server, String database)
      throws IOException, ClassNotFoundException, SQLException {
    try (Connection connection =
            DriverManager.getConnection(server.jdbcUrl(), server.user(), server.password());
        Statement statement = connection.createStatement()) {
      statement.execute(
          "GRANT ALL ON %s.* TO %s@localhost IDENTIFIED BY '%2$s'".formatted(database, LOGIN));
      for (Map.Entry<String, String> table : ACID_TABLES.entrySet()) {
        statement.execute(
            "CREATE TABLE %s.%s (%s_DATABASE TEXT, %3$s_TABLE TEXT, %3$s_PARTITION TEXT, %3$s_TXN_ID BIGINT)"
                .formatted(database, table.getKey(), table.getValue()));
      }
    }
    Map<String, String> settings =
        Map.of(
            // By default the driver lets information_schema's PARTITIONS pass for Hive's, and turns
            // strict mode on.
            "javax.jdo.option.ConnectionURL",
            "jdbc:mariadb://%s:%d/%s?nullDatabaseMeansCurrent=true&jdbcCompliantTruncation=false"
                .formatted(Ports.LOOPBACK, server.port(), database),
            "javax.jdo.option.ConnectionDriverName",
            DRIVER,
            "javax.jdo.option.ConnectionUserName",
            LOGIN,
            "javax.jdo.option.ConnectionPassword",
            LOGIN,
            // Hive's pool and its direct SQL would each overwrite the server's sql_mode.
            "datanucleus.connectionPoolingType",
            "NONE",
            "hive.metastore.try.direct.sql",
            "false");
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
