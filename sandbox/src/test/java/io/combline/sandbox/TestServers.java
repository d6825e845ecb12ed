package io.combline.sandbox;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Servers that all tests of one JVM share. Each starts at first use and stops when the JVM exits,
 * so tests do not close them, and keep to databases and folders with names of their own.
 *
 * <p>Hive, the databases and the test JVM each run in a different odd time zone.
 *
 * <p>What Maven does not bring is found in a folder that a system property names. If that is not
 * set, a test that needs it is aborted, or fails in CI.
 */
public final class TestServers {
  private static final ZoneId HIVE_ZONE = ZoneId.of("America/New_York");
  private static final String DATABASE_ZONE = "--default-time-zone=+05:45";
  private static final String MYSQL_HOME = "combline.mysql.home";
  private static final String POSTGRES_HOME = "combline.postgres.home";

  /** Each prints some values in another way than the defaults do. */
  private static final String[] POSTGRES_STYLES = {
    "--timezone=Asia/Kathmandu",
    "--intervalstyle=sql_standard",
    "--bytea_output=escape",
    "--extra_float_digits=-3"
  };

  private static final String JAVA8_HOME = "combline.java8.home";
  private static final String MINIO_HOME = "combline.minio.home";
  private static final String SAMPLES = "combline.samples";
  private static final String DUCKDB_HOME = "combline.duckdb.home";
  private static final String TRINO_HOME = "combline.trino.home";
  private static final String PYICEBERG_HOME = "combline.pyiceberg.home";
  private static final String CLUSTER_DIR = "combline.cluster.dir";

  private static final Deque<Runnable> CLEAN_UP = new ConcurrentLinkedDeque<>();

  private static Cluster cluster;
  private static Oozie oozie;
  private static Minio minio;
  private static KuduCluster kudu;
  private static Cluster clusterWithMinio;
  private static Hive3 hive3;
  private static Database mariaDb;
  private static Database mysql;
  private static Database oldPostgres;
  private static Database newPostgres;
  private static List<Database> warehouses;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> CLEAN_UP.forEach(Runnable::run)));
  }

  private TestServers() {}

  /** HDFS and Hive: the running sandbox in {@code combline.cluster.dir} if set, else a new one. */
  public static synchronized Cluster cluster() {
    if (cluster == null) {
      cluster =
          property(CLUSTER_DIR)
              .map(TestServers::attach)
              .orElseGet(() -> Cluster.start(newFolder("cluster"), HIVE_ZONE));
      CLEAN_UP.push(cluster::close);
    }
    return cluster;
  }

  /** Oozie and YARN, on {@link #cluster}. The module must depend on combline-sandbox-oozie. */
  public static synchronized Oozie oozie() {
    if (oozie == null) {
      oozie = Oozie.start(cluster(), "oozie.service.coord.input.check.requeue.interval=1000");
      CLEAN_UP.push(oozie::close);
    }
    return oozie;
  }

  /** On {@link #cluster}'s HDFS. The module must depend on combline-sandbox-hive3. */
  public static synchronized Hive3 hive3() {
    if (hive3 == null) {
      hive3 = Hive3.on(newFolder("hive3"), cluster().hdfsUri());
      CLEAN_UP.push(hive3::close);
    }
    return hive3;
  }

  static Path java8Home() {
    return property(JAVA8_HOME).orElseGet(() -> missing(JAVA8_HOME, "holds Java 8's bin/java"));
  }

  /** An S3 server. */
  public static synchronized Minio minio() {
    if (minio == null) {
      Path home = property(MINIO_HOME).orElseGet(() -> missing(MINIO_HOME, "holds bin/minio"));
      minio = new Minio(home, newFolder("minio"));
      CLEAN_UP.push(minio::close);
    }
    return minio;
  }

  /** A second cluster, whose Hive has the settings for {@link #minio}. */
  public static synchronized Cluster clusterWithMinio() {
    if (clusterWithMinio == null) {
      Map<String, String> settings = new HashMap<>(Minio.settings(minio().port()));
      // By default Hive hides the keys from its tasks.
      settings.put("hive.conf.hidden.list", "javax.jdo.option.ConnectionPassword");
      Launch launch = new Launch(HIVE_ZONE, 2, settings);
      clusterWithMinio =
          Cluster.start(new ClusterFolder(newFolder("cluster")), OptionalInt.empty(), launch);
      CLEAN_UP.push(clusterWithMinio::close);
    }
    return clusterWithMinio;
  }

  /** The module must depend on kudu-binary. */
  public static synchronized KuduCluster kudu() {
    if (kudu == null) {
      kudu = new KuduCluster(newFolder("kudu"));
      CLEAN_UP.push(kudu::close);
    }
    return kudu;
  }

  public static synchronized Database mariaDb() {
    if (mariaDb == null) {
      mariaDb = Database.mariaDb(newFolder("mariadb"), DATABASE_ZONE);
      CLEAN_UP.push(mariaDb::close);
    }
    return mariaDb;
  }

  public static synchronized Database mysql() {
    if (mysql == null) {
      mysql = Database.mysql(mysqlHome(), newFolder("mysql"), DATABASE_ZONE);
      CLEAN_UP.push(mysql::close);
    }
    return mysql;
  }

  /** MariaDB and MySQL. Only outside CI may MySQL be left out. */
  public static List<Database> databases() {
    return property(MYSQL_HOME).isPresent() || isCi()
        ? List.of(mariaDb(), mysql())
        : List.of(mariaDb());
  }

  /** The embedded PostgreSQL 14. */
  public static synchronized Database oldPostgres() {
    if (oldPostgres == null) {
      oldPostgres = Database.postgres(newFolder("postgres"), POSTGRES_STYLES);
      CLEAN_UP.push(oldPostgres::close);
    }
    return oldPostgres;
  }

  /** PostgreSQL 18. */
  public static synchronized Database newPostgres() {
    if (newPostgres == null) {
      newPostgres = Database.postgres(postgresHome(), newFolder("postgres"), POSTGRES_STYLES);
      CLEAN_UP.push(newPostgres::close);
    }
    return newPostgres;
  }

  /** A PostgreSQL and a MariaDB that are no test's source. */
  public static synchronized List<Database> warehouses() {
    if (warehouses == null) {
      warehouses =
          List.of(
              Database.postgres(newFolder("postgres"), POSTGRES_STYLES),
              Database.mariaDb(newFolder("mariadb"), DATABASE_ZONE, "--skip-log-bin"));
      warehouses.forEach(server -> CLEAN_UP.push(server::close));
    }
    return warehouses;
  }

  /** PostgreSQL 14 and 18. Only outside CI may 18 be left out. */
  public static List<Database> postgresServers() {
    return property(POSTGRES_HOME).isPresent() || isCi()
        ? List.of(oldPostgres(), newPostgres())
        : List.of(oldPostgres());
  }

  public static Path postgresHome() {
    return property(POSTGRES_HOME).orElseGet(() -> missing(POSTGRES_HOME, "holds bin/postgres"));
  }

  /** For tests that start a MySQL of their own. */
  public static Path mysqlHome() {
    return property(MYSQL_HOME).orElseGet(() -> missing(MYSQL_HOME, "holds bin/mysqld"));
  }

  /** A Python that has DuckDB. */
  public static Path duckDbHome() {
    return property(DUCKDB_HOME).orElseGet(() -> missing(DUCKDB_HOME, "holds bin/python3"));
  }

  /** Java 25 and the list of Trino's jars. */
  public static Path trinoHome() {
    return property(TRINO_HOME).orElseGet(() -> missing(TRINO_HOME, "holds server.classpath"));
  }

  /** A Python that has PyIceberg. */
  public static Path pyIcebergHome() {
    return property(PYICEBERG_HOME).orElseGet(() -> missing(PYICEBERG_HOME, "holds bin/python3"));
  }

  /** The sample databases. */
  public static Path samples() {
    return property(SAMPLES)
        .filter(Files::isDirectory)
        .orElseGet(() -> missing(SAMPLES, "holds sakila-mysql"));
  }

  private static Cluster attach(Path dir) {
    return Cluster.running(dir)
        .orElseThrow(
            () -> new AssertionError(CLUSTER_DIR + " is " + dir + ", where no sandbox runs"));
  }

  private static Optional<Path> property(String name) {
    return Optional.ofNullable(System.getProperty(name))
        .filter(value -> !value.isBlank())
        .map(Path::of);
  }

  private static Path missing(String property, String content) {
    String message = "Set -D" + property + " to the folder that " + content;
    if (isCi()) {
      throw new AssertionError(message);
    }
    return abort(message);
  }

  private static boolean isCi() {
    return Boolean.parseBoolean(System.getenv("CI"));
  }

  /** A folder in the module's build output. Only its logs outlast the JVM. */
  public static Path newFolder(String name) {
    try {
      Path parent = Files.createDirectories(Path.of("target", "servers"));
      Path folder = Files.createTempDirectory(parent, name + "-");
      CLEAN_UP.push(() -> deleteData(folder));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void deleteData(Path folder) {
    try {
      for (Path child : Folders.children(folder)) {
        if (!child.toString().endsWith(".log")) {
          Folders.delete(child);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
