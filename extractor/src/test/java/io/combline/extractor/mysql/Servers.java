package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.spi.Source;
import io.combline.extractor.Sources;
import io.combline.extractor.testing.MySql9;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Steps for tests that have servers of their own, each with a database named shop. */
final class Servers {
  private Servers() {}

  static Database start(String flavor, Path folder, String... options) {
    return flavor.equals("MariaDB")
        ? Database.mariaDb(folder, options)
        : Database.mysql(TestServers.mysqlHome(), folder, options);
  }

  /** Without it the test is aborted, or fails in CI. */
  static Database mysql9(Path folder) {
    return Database.mysql(MySql9.home(), folder);
  }

  static void write(Database server, String... statements) {
    try (Sql sql = new Sql(server, "shop")) {
      sql.run(statements);
    }
  }

  /** Creates shop.t, with the rows 1 to {@code rows} in a transaction each. */
  static void fill(Database server, int rows) {
    try (Sql sql = Sql.create(server, "shop")) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY)");
      for (int id = 1; id <= rows; id++) {
        sql.run("INSERT INTO t VALUES (" + id + ")");
      }
    }
  }

  static Source shop(int port) {
    return shop(port, "root");
  }

  static Source shop(int port, String user) {
    return Sources.open(
        new SourceSettings(
            "main", "jdbc:mysql://127.0.0.1:" + port + "/shop", user, "", TableFilter.ALL));
  }

  static void replicate(Database replica, Database primary) {
    try (Sql sql = new Sql(replica, "")) {
      sql.run(
          (sql.isMariaDb()
                  ? "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_USE_GTID = slave_pos, MASTER_SSL = 0"
                  : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1")
              .formatted(primary.port()),
          "START REPLICA");
    }
  }

  static void awaitRows(Database server, int count) {
    try (Sql sql = new Sql(server, "")) {
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertThat(sql.query("SELECT * FROM shop.t")).hasSize(count));
    }
  }

  static void purge(Database server) {
    try (Sql sql = new Sql(server, "")) {
      sql.run("FLUSH BINARY LOGS");
      // MariaDB holds a file until its checkpoint is written, and both while a reader lingers.
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                List<List<String>> files = sql.query("SHOW BINARY LOGS");
                sql.run("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
                assertThat(sql.query("SHOW BINARY LOGS")).hasSize(1);
              });
    }
  }
}
