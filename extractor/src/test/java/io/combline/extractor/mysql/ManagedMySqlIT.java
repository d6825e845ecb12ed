package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Finding;
import io.combline.core.spi.Source;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A plain server is given what marks each service, and its check must then have that one's fixes.
 */
class ManagedMySqlIT {
  @TempDir Path folder;

  private Database start(String mark) {
    Database server =
        Database.mariaDb(
            folder.resolve("server"),
            mark,
            "--binlog-row-metadata=MINIMAL",
            "--binlog-expire-logs-seconds=0",
            "--skip-show-database");
    Servers.fill(server, 0);
    return server;
  }

  private static Finding finding(Source source, String text) {
    return source.check().stream()
        .filter(found -> found.text().contains(text))
        .findAny()
        .orElseThrow();
  }

  private static void runSqlOf(Finding finding, Database server) {
    finding
        .fix()
        .lines()
        .filter(line -> line.endsWith(";"))
        .forEach(line -> Servers.write(server, line.replaceFirst(".*: ", "")));
  }

  @Test
  void onAzureAnExpiryOfZeroKeepsNothing() {
    try (Database server = start("--version=11.4.5-MariaDB-azure");
        Source source = Servers.shop(server.port())) {
      assertThat(source.retention()).contains(Duration.ZERO);
      Finding retention = finding(source, "Log retention: none");
      assertThat(retention.level()).isEqualTo(Finding.Level.WARNING);
      assertThat(retention.fix()).endsWith("--name binlog_expire_logs_seconds --value 604800");
      assertThat(finding(source, "binlog_row_metadata is").fix())
          .contains("az mysql flexible-server parameter set")
          .endsWith("--name binlog_row_metadata --value FULL");
      Servers.write(server, "SET GLOBAL binlog_expire_logs_seconds = 604800");
      assertThat(finding(source, "Log retention: 168 hours").level()).isEqualTo(Finding.Level.OK);
    }
  }

  @Test
  @Tag("long")
  void onCloudSqlTheLogIsNeverKeptForEver() {
    try (Database server = start("--version=11.4.5-MariaDB-google");
        Source source = Servers.shop(server.port())) {
      assertThat(finding(source, "days of transaction logs").fix())
          .endsWith(
              "--database-flags=binlog_expire_logs_seconds=604800 --retained-transaction-log-days=7");
      assertThat(finding(source, "binlog_row_metadata is").fix())
          .endsWith("--database-flags=binlog_row_metadata=full");
      Servers.write(server, "SET GLOBAL binlog_expire_logs_seconds = 2592000");
      assertThat(finding(source, "Log retention: 720 hours").text()).contains("if those are fewer");
    }
  }

  @ParameterizedTest
  @Tag("long")
  @CsvSource({
    "mariadb-11.4.5.R1, Amazon RDS, modify-db-parameter-group, immediate",
    "oscar-8.0.mysql_aurora.3.05.2, Amazon Aurora, modify-db-cluster-parameter-group, pending-reboot"
  })
  void onAmazonAProcedureSetsTheRetention(
      String home, String service, String command, String method) throws IOException {
    Path link = Files.createDirectory(folder.resolve("rdsdbbin")).resolve(home);
    try (Sql sql = new Sql(TestServers.mariaDb(), "")) {
      Files.createSymbolicLink(link, Path.of(sql.value("SELECT @@basedir")));
    }
    try (Database server = start("--basedir=" + link);
        Source source = Servers.shop(server.port(), "reader")) {
      Servers.write(
          server,
          "CREATE TABLE mysql.rds_configuration (name VARCHAR(100), value VARCHAR(100))",
          "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)",
          "CREATE PROCEDURE mysql.rds_set_configuration(n VARCHAR(30), v INT) UPDATE mysql.rds_configuration SET value = v WHERE name = n",
          "CREATE USER reader@'127.0.0.1'",
          "GRANT SELECT ON shop.* TO reader@'127.0.0.1'");
      runSqlOf(finding(source, "lacks SHOW DATABASES"), server);
      Finding grants = finding(source, "lacks REPLICATION CLIENT");
      assertThat(grants.fix()).contains("\nGRANT SLAVE MONITOR ON");
      runSqlOf(grants, server);
      assertThat(finding(source, "has the least grants").level()).isEqualTo(Finding.Level.OK);
      assertThat(finding(source, ", on " + service).level()).isEqualTo(Finding.Level.OK);
      assertThat(finding(source, "binlog_row_metadata is").fix())
          .contains(command)
          .endsWith("ParameterName=binlog_row_metadata,ParameterValue=FULL,ApplyMethod=" + method);
      try (Source asRoot = Servers.shop(server.port())) {
        assertThat(finding(asRoot, "Log retention: none").fix()).contains("rds_set_configuration");
      }

      runSqlOf(finding(source, "Log retention is hidden"), server);
      assertThat(finding(source, "Log retention: 168 hours").level()).isEqualTo(Finding.Level.OK);
    }
  }
}
