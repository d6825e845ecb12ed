package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Finding;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.spi.Source;
import io.combline.extractor.Sources;
import io.combline.extractor.mysql.server.ReplicaConnection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input and unmet prerequisites each get their cause and a fix that works. */
class CheckIT {
  private static final String PASSWORD = "s3cret+ü%&'";

  private static Source open(String url, String user, String password, String... tables) {
    return Sources.open(
        new SourceSettings(
            "main", url, user, password, TableFilter.of(List.of(tables), List.of())));
  }

  private static String createUser(Sql sql) {
    sql.run(
        "CREATE USER %s@'127.0.0.1' IDENTIFIED BY '%s'"
            .formatted(sql.database, PASSWORD.replace("'", "''")));
    return sql.database + "@'127.0.0.1'";
  }

  private static List<Finding> failures(Source source) {
    return source.check().stream()
        .filter(finding -> finding.level() == Finding.Level.FAILED)
        .toList();
  }

  private static Finding lacks(Source source) {
    return source.check().stream()
        .filter(finding -> finding.text().contains(" lacks "))
        .findFirst()
        .orElseThrow();
  }

  @OnEachServer
  void theCheckHasNoOldLogSent(Database server) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB)",
          "INSERT INTO t VALUES (1, REPEAT('x', 1000000))");
      long before = bytesSent(sql);

      assertThat(failures(source)).isEmpty();

      assertThat(bytesSent(sql) - before).isLessThan(100_000);
    }
  }

  @OnEachServer
  void aBacklogIsSentOnce(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB)");
      try (Replica replica = new Replica(sql.source())) {
        // The first position follows no transaction that was read, and the second a large one.
        for (int id = 1; id <= 2; id++) {
          replica.disconnect();
          sql.run("INSERT INTO t VALUES (%d, REPEAT('x', 2000000))".formatted(id));
          long before = bytesSent(sql);

          replica.requireKnown();
          replica.sync();

          assertThat(bytesSent(sql) - before).isBetween(2_000_000L, 2_100_000L);
        }
        replica.verify(server, "");
      }
    }
  }

  private static long bytesSent(Sql sql) {
    return Long.parseLong(sql.query("SHOW GLOBAL STATUS LIKE 'Bytes_sent'").get(0).get(1));
  }

  @OnEachServer
  void thePrintedGrantsAreEnoughForEverything(Database server) {
    try (Sql sql = Sql.fresh(server);
        Sql parents = Sql.fresh(server)) {
      createUser(sql);
      parents.run("CREATE TABLE parent (id INT PRIMARY KEY)", "INSERT INTO parent VALUES (1)");
      sql.run(
          "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES %s.parent (id) ON DELETE CASCADE)"
              .formatted(parents.database),
          "CREATE TABLE keyless (s VARCHAR(3) CHARSET latin2)",
          "CREATE TABLE coded (code INT NOT NULL UNIQUE)",
          "INSERT INTO child VALUES (1)");
      Source source = open(sql.url(), sql.database, PASSWORD);
      assertThat(failures(source))
          .singleElement()
          .extracting(Finding::text)
          .asString()
          .contains("SELECT", "REPLICATION CLIENT", "REPLICATION SLAVE");
      // The parent comes to light only once its child can be read.
      for (int round = 0; round < 2; round++) {
        lacks(source).fix().lines().skip(1).forEach(sql::run);
      }
      assertThat(source.check())
          .allMatch(finding -> finding.level() == Finding.Level.OK)
          .anyMatch(finding -> finding.text().startsWith("Foreign keys cascade to 1 table."));
      try (Replica replica = new Replica(source)) {
        assertThat(replica.sink.tables.get(sql.name("coded")).schema().key()).containsExactly(1);
        sql.run("INSERT INTO keyless VALUES ('ł')");
        parents.run(
            "DELETE FROM parent",
            "SET binlog_format = 'STATEMENT'",
            "INSERT INTO parent VALUES (2)");
        replica.verify(server, "child");
        // This user cannot see the trigger.
        sql.run(
            "SET sql_log_bin = 0",
            "CREATE TRIGGER unseen AFTER INSERT ON keyless FOR EACH ROW INSERT INTO coded VALUES (1)",
            "SET sql_log_bin = 1",
            "SET binlog_format = 'STATEMENT'",
            "INSERT INTO keyless VALUES ('a')");
        replica.verify(server, "child coded keyless");
        try (Sql closed = Sql.fresh(server)) {
          closed.run("CREATE TABLE parent (id INT PRIMARY KEY)");
          sql.run(
              "SET binlog_format = 'ROW'",
              "ALTER TABLE child ADD other INT, ADD FOREIGN KEY (other) REFERENCES %s.parent (id) ON DELETE CASCADE"
                  .formatted(closed.database),
              "INSERT INTO coded VALUES (2)");
          replica.catchUp();
          assertThat(replica.sink.losses)
              .singleElement()
              .asString()
              .contains("child: ", "SELECT privilege");
        }
      }
    }
  }

  @OnEachServer
  void rolesCountAndColumnGrantsDoNot(Database server) {
    try (Sql sql = Sql.fresh(server);
        Source source = open(sql.url(), sql.database, PASSWORD)) {
      String user = createUser(sql);
      String role = sql.database + "_role";
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY, secret INT)",
          "CREATE ROLE " + role,
          "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + role,
          "GRANT SELECT (id), INSERT ON t TO " + user,
          "GRANT " + role + " TO " + user,
          "SET DEFAULT ROLE " + role + (sql.isMariaDb() ? " FOR " : " TO ") + user);
      assertThat(failures(source)).isEmpty();
      assertThat(lacks(source).text())
          .contains("SELECT on the whole of " + sql.name("t"))
          .doesNotContain("REPLICATION");
      Faults.assertFails(Fault.CHECK, "denied", () -> source.describe(sql.name("t")));
      sql.run("GRANT SELECT ON t TO " + role);
      assertThat(source.check()).noneMatch(finding -> finding.text().contains("whole"));
    }
  }

  @OnEachServer
  void loginsAndFilters(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY)", "GRANT SELECT ON t TO " + createUser(sql));
      String address = "//127.0.0.1:" + server.port() + "/" + sql.database;
      for (String url :
          List.of(
              "jdbc:mysql:" + address,
              "jdbc:mariadb:" + address,
              "jdbc:mysql:thin:" + address + "?createDB=true")) {
        assertThat(open(url, sql.database, PASSWORD).tables())
            .singleElement()
            .extracting(Source.Estimate::table)
            .isEqualTo(sql.name("t"));
      }
      assertThat(
              open(sql.url() + "?user=" + sql.database + "&password=s3cret+ü%25%26'", "", "")
                  .tables())
          .hasSize(1);
      assertThat(
              Faults.assertFails(
                      Fault.USER,
                      "Cannot log in",
                      open(sql.url() + "?password=wrong-one", sql.database, "")::check)
                  .getMessage())
          .doesNotContain("wrong-one");
      Faults.assertFails(
          Fault.USER, "matches nowhere.*", open(sql.url(), "root", "", "nowhere.*")::check);
      assertThat(open(server.jdbcUrl(), "root", "").tables())
          .isNotEmpty()
          .noneMatch(table -> table.table().schema().equals("mysql"));
    }
  }

  @OnEachServer
  void eachWrongSettingHasItsFix(Database server) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_metadata = MINIMAL, GLOBAL binlog_expire_logs_seconds = 7200");
      try {
        assertThat(source.retention()).contains(Duration.ofHours(2));
        List<Finding> findings =
            source.check().stream().filter(finding -> finding.level() != Finding.Level.OK).toList();
        assertThat(findings).hasSize(3);
        findings.forEach(
            finding ->
                sql.run(finding.fix().lines().findFirst().orElseThrow().replaceFirst(".*: ", "")));
        assertThat(source.check()).allMatch(finding -> finding.level() == Finding.Level.OK);
      } finally {
        sql.run("SET GLOBAL binlog_format = ROW, GLOBAL binlog_row_metadata = FULL");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--skip-log-bin, log_bin is OFF",
    "--binlog-ignore-db=shop, keeps shop out of the log",
    "--log-slave-updates=OFF, log_slave_updates is OFF"
  })
  void aLogThatLacksChanges(String option, String text, @TempDir Path folder) {
    try (Database server = Database.mariaDb(folder, option);
        Sql sql = Sql.create(server, "shop");
        Source source = sql.source()) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY)");
      if (option.contains("slave")) {
        sql.run("SET GLOBAL read_only = ON", "SET GLOBAL gtid_slave_pos = '1-9-9'");
        assertThat(failures(source)).isEmpty();
        assertThat(source.check()).anyMatch(found -> found.text().contains("a stopped replica"));
        sql.run(
            "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root', MASTER_PORT = "
                + server.port(),
            "START REPLICA SQL_THREAD");
      }
      assertThat(failures(source))
          .singleElement()
          .extracting(Finding::text)
          .asString()
          .contains(text);
      server.stop();
      Faults.assertFails(Fault.OUTSIDE, "127.0.0.1:" + server.port(), source::check);
    }
  }

  @Test
  void tlsOptionsHoldForTheLogToo() {
    try (Sql sql = Sql.fresh(TestServers.mysql())) {
      String user = createUser(sql);
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "ALTER USER " + user + " REQUIRE SSL",
          "GRANT ALL ON *.* TO " + user);
      String authority = sql.value("SELECT @@datadir") + "ca.pem";
      for (String options : List.of("", "useSSL=true", "ssl-mode=REQUIRED", "sslCa=" + authority)) {
        try (Replica replica =
            new Replica(open(sql.url() + "?" + options, sql.database, PASSWORD))) {
          sql.run("INSERT INTO t SELECT COUNT(*) FROM t");
          replica.verify(sql.server, "");
          assertThat(transports(replica.source))
              .hasSize(2)
              .allMatch(text -> text.contains("uses TLSv1."))
              .allMatch(text -> text.contains("no certificate") != options.startsWith("sslCa"));
        }
      }
      for (String options :
          List.of("sslMode=VERIFY_CA", "sslMode=VERIFY_IDENTITY&serverSslCert=" + authority)) {
        SourceSettings settings =
            new SourceSettings(
                "main", sql.url() + "?" + options, sql.database, PASSWORD, TableFilter.ALL);
        Faults.assertFails(Fault.USER, "sslMode", Sources.open(settings)::check);
        assertThatThrownBy(() -> new ReplicaConnection(new SourceServer(settings)))
            .isInstanceOf(IOException.class);
      }
    }
    String withoutTls = TestServers.mariaDb().jdbcUrl();
    Faults.assertFails(
        Fault.USER, "sslMode", open(withoutTls + "?sslMode=REQUIRED", "root", "")::check);
    assertThat(open(withoutTls + "?sslMode=PREFERRED", "root", "").end().text())
        .startsWith("binlog.");
    assertThat(transports(open(withoutTls, "root", "", "mysql.db")))
        .hasSize(2)
        .allMatch(text -> text.contains("does not use TLS"));
  }

  private static List<String> transports(Source source) {
    return source.check().stream()
        .map(Finding::text)
        .filter(text -> text.contains(" connection to "))
        .toList();
  }

  @Test
  void tlsIsTakenUpOnceTheServerOffersIt() throws IOException {
    try (Relay address = new Relay(TestServers.mariaDb().port());
        Source source = open("jdbc:mysql://127.0.0.1:" + address.port(), "root", "", "mysql.db")) {
      assertThat(transports(source)).hasSize(2).noneMatch(text -> text.contains("uses TLS"));
      address.switchTo(TestServers.mysql().port());
      assertThat(transports(source)).hasSize(2).allMatch(text -> text.contains("uses TLS"));
    }
  }

  @Test
  void noConnectionFetchesTheServersKeyIfThatIsForbidden() throws IOException {
    try (Sql sql = Sql.fresh(TestServers.mysql())) {
      sql.run("GRANT ALL ON *.* TO " + createUser(sql));
      String url = sql.url() + "?sslMode=DISABLED&allowPublicKeyRetrieval=";
      Faults.assertFails(
          Fault.USER, "allowPublicKeyRetrieval", open(url + false, sql.database, PASSWORD)::tables);
      assertThatThrownBy(() -> logIn(url + false, sql.database)).hasMessageContaining("public key");
      logIn(url + true, sql.database);
    }
  }

  private static void logIn(String url, String user) throws IOException {
    new ReplicaConnection(
            new SourceServer(new SourceSettings("main", url, user, PASSWORD, TableFilter.ALL)))
        .close();
  }
}
