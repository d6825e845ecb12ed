package io.combline.sandbox.server;

import io.combline.sandbox.ClusterFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.datanucleus.api.jdo.JDOPersistenceManagerFactory;
import org.datanucleus.store.schema.SchemaAwareStoreManager;

/** The Derby database behind Hive's metastore. */
final class Metastore implements AutoCloseable {
  /** Relative to {@code derby.system.home}, since a URL cannot hold every path. */
  static final String URL = "jdbc:derby:metastore";

  private static final String MAPPING = "package.jdo";
  private static final Pattern MAPPED_CLASS = Pattern.compile("<class\\s+name=\"([^\"]+)\"");
  private static final String CLEAN_SHUTDOWN = "08006";

  private Metastore() {}

  static Metastore open(ClusterFolder folder, boolean create) throws IOException, SQLException {
    System.setProperty("derby.system.home", folder.root().toString());
    System.setProperty("derby.stream.error.field", "java.lang.System.err");
    try (Connection derby = DriverManager.getConnection(URL + ";create=" + create)) {
      if (create) {
        createTables(URL, "org.apache.derby.jdbc.EmbeddedDriver", "APP", "");
        widenViews(derby);
      }
    }
    return new Metastore();
  }

  /** Only on Derby is a view limited to 32,700 characters, which a wide table's would exceed. */
  private static void widenViews(Connection derby) throws SQLException {
    try (Statement statement = derby.createStatement()) {
      for (String column : List.of("VIEW_ORIGINAL_TEXT", "VIEW_EXPANDED_TEXT")) {
        statement.execute("ALTER TABLE TBLS DROP COLUMN " + column);
        statement.execute("ALTER TABLE TBLS ADD COLUMN " + column + " CLOB");
      }
    }
  }

  /** No jar holds Hive's schema scripts, so the tables are derived from its object mapping. */
  static void createTables(String url, String driver, String user, String password)
      throws IOException {
    String mapping;
    try (InputStream file =
        Objects.requireNonNull(ClassLoader.getSystemResourceAsStream(MAPPING))) {
      mapping = new String(file.readAllBytes(), StandardCharsets.UTF_8);
    }
    Set<String> classes =
        MAPPED_CLASS
            .matcher(mapping)
            .results()
            .map(match -> "org.apache.hadoop.hive.metastore.model." + match.group(1))
            .collect(Collectors.toSet());
    JDOPersistenceManagerFactory factory =
        (JDOPersistenceManagerFactory)
            JDOPersistenceManagerFactory.getPersistenceManagerFactory(
                Map.of(
                    "javax.jdo.option.ConnectionURL",
                    url,
                    "javax.jdo.option.ConnectionUserName",
                    user,
                    "javax.jdo.option.ConnectionPassword",
                    password,
                    "javax.jdo.option.ConnectionDriverName",
                    driver,
                    "datanucleus.schema.autoCreateAll",
                    "true",
                    "datanucleus.identifierFactory",
                    "datanucleus1",
                    "datanucleus.rdbms.useLegacyNativeValueStrategy",
                    "true"));
    try {
      ((SchemaAwareStoreManager) factory.getNucleusContext().getStoreManager())
          .createSchemaForClasses(classes, new Properties());
    } finally {
      factory.close();
    }
  }

  @Override
  public void close() throws SQLException {
    try {
      DriverManager.getConnection(URL + ";shutdown=true").close();
    } catch (SQLException e) {
      // Derby reports success with an exception.
      if (!CLEAN_SHUTDOWN.equals(e.getSQLState())) {
        throw e;
      }
    }
  }
}
