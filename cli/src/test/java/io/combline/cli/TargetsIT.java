package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Table;
import io.combline.core.model.TargetSettings;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import io.combline.warehouse.Warehouse;
import io.combline.warehouse.model.WarehouseSettings;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What is particular to SQL warehouses. {@link AbstractTargetIT} has what every target must do. */
class TargetsIT {
  @TempDir Path folder;
  private Schema shop;
  private Project project;
  private String source;

  private void create(Project chosen, Database server, String... statements) {
    shop = Schema.create(server, "shop", statements);
    project = chosen;
    source = project.source(shop);
  }

  private void start(Mart mart, String... statements) {
    create(Project.withoutHive(folder).target(mart), TestServers.mariaDb(), statements);
    project.run("sync");
  }

  private String copy(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private void assertSyncs(Mart mart) {
    project.run("sync");
    project.assertEqualsSources(mart);
  }

  private List<Integer> copiesMade() {
    return project.state(source).sourceTables().stream().map(Table::lastVersion).toList();
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void conflictsAreRecordedAndCountedAndVerifyMendsTheRest(Mart mart) throws Exception {
    start(
        mart,
        "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)",
        "CREATE TABLE bag (a INT)",
        "INSERT INTO t VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3), (4, 4, 4), (6, 6, 6)",
        "INSERT INTO bag VALUES (1), (1), (NULL)",
        "CREATE TABLE few (id INT PRIMARY KEY, a INT)",
        "INSERT INTO few VALUES (1, 1), (2, 2)");
    mart.execute(
        "DELETE FROM " + copy("few") + " WHERE id = 1",
        "DELETE FROM " + copy("t") + " WHERE id <= 3",
        "INSERT INTO " + copy("t") + " VALUES (5, 0, 0)",
        "DELETE FROM " + copy("bag") + " WHERE a IS NULL");
    shop.execute(
        "DELETE FROM t WHERE id = 1",
        "UPDATE t SET a = 0 WHERE id IN (2, 6)",
        "INSERT INTO t VALUES (5, 5, 5)",
        "DELETE FROM bag ORDER BY a LIMIT 2",
        "UPDATE few SET a = 0",
        "SET binlog_row_image = MINIMAL",
        "UPDATE t SET a = NULL WHERE id IN (3, 4)");
    Instant began = Instant.now();
    project.run("sync");

    assertThat(
            mart
                .query(
                    "SELECT concat(table_name, ' ', operation, ' ', row_key) FROM "
                        + copy("combline_conflicts"))
                .stream()
                .map(row -> row.get(0)))
        .containsExactlyInAnyOrder(
            "t delete 1",
            "t update 2",
            "t update 3",
            "t insert 5",
            "bag delete NULL",
            "few update 1");
    assertThat(project.attempt("verify").expect(1).out())
        .contains(
            "t in %s DIFFERS in 1 row (".formatted(mart.name()),
            "id=3: missing from the copy",
            "bag in %s is equal".formatted(mart.name()));
    try (Spawned run = project.spawn("256m", "run")) {
      run.awaitLog("following the source");
      URL metrics =
          new URL(run.log().replaceFirst("(?s).*status page is at (\\S+).*", "$1") + "metrics");
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(IOUtils.toString(metrics, StandardCharsets.UTF_8))
                      .contains(
                          "combline_target_conflicts_total{source=\"%s\",target=\"%s\"} 6.0"
                              .formatted(source, mart.name()),
                          "combline_healthy 1.0"));
      project.run("verify", "--repair");
      project.run("wait", "--until", began.toString(), "--timeout", "1m");
      run.signal("TERM");
      run.awaitEnd().expect(0);
    }
    project.assertEqualsSources(mart);
  }

  @Test
  void aValueThatDoesNotFitStopsOnlyItsTableUntilTheSourceChangesIt() {
    Mart postgres = Mart.postgres();
    Mart singleStore = Mart.singleStore();
    project = Project.withoutHive(folder).target(postgres).target(singleStore);
    create(
        project,
        TestServers.mariaDb(),
        "CREATE TABLE t (id VARBINARY(3000) PRIMARY KEY, note TEXT)",
        "CREATE TABLE other (id INT PRIMARY KEY, note TEXT)",
        "INSERT INTO t VALUES ('a', 'short')");
    project.run("sync");
    singleStore.execute("ALTER TABLE " + copy("t") + " MODIFY note VARCHAR(5)");
    shop.execute(
        "INSERT INTO t VALUES (CONCAT(RANDOM_BYTES(1000), RANDOM_BYTES(1000), RANDOM_BYTES(1000)), 'too long'), ('b', 'fits')",
        "INSERT INTO other VALUES (1, CONCAT('a', CHAR(0), 'b'))");

    assertThat(project.attempt("sync").expect(1).out())
        .contains(
            "t is stale in pg: The target says: index row size",
            "t is stale in maria: The target says: Data too long");
    assertThat(project.attempt("status").expect(1).out()).contains("t is stale in pg");
    for (Mart mart : Mart.both()) {
      assertThat(mart.query("SELECT note FROM " + copy("t"))).containsExactly(List.of("short"));
      assertThat(
              mart.value(
                  "SELECT state FROM " + copy("combline_tables") + " WHERE table_name = 't'"))
          .isEqualTo("stale");
    }
    assertThat(postgres.query("SELECT note, encode(note__raw, 'hex') FROM " + copy("other")))
        .containsExactly(Arrays.asList(null, "610062"));
    assertThat(singleStore.value("SELECT HEX(note) FROM " + copy("other"))).isEqualTo("610062");

    shop.execute("DELETE FROM t WHERE note = 'too long'");
    Mart.both().forEach(this::assertSyncs);
    assertThat(copiesMade()).containsOnly(1);
  }

  @Test
  void usersViewsAndGrantsOutlastACopyAndOtherTablesAreLeftAlone() {
    Mart mart = Mart.postgres();
    start(
        mart,
        "CREATE TABLE t (id INT PRIMARY KEY)",
        "CREATE TABLE plain (id INT PRIMARY KEY)",
        "INSERT INTO t VALUES (1)");
    String plain = mart.identityOf(copy("plain"));
    mart.execute(
        "CREATE VIEW " + copy("report") + " AS SELECT id FROM " + copy("t"),
        "GRANT SELECT ON " + copy("plain") + " TO PUBLIC",
        "CREATE TABLE " + copy("mine") + " AS SELECT 42 AS n");
    shop.execute("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD first INT FIRST");
    project.run("sync");
    project.run("recopy", "t", "plain");
    assertThat(mart.value("SELECT sum(id) FROM " + copy("report"))).isEqualTo("3");
    assertThat(mart.identityOf(copy("plain"))).as("the same table").isEqualTo(plain);
    assertThat(
            mart.value("SELECT relacl FROM pg_class WHERE oid = '" + copy("plain") + "'::regclass"))
        .contains(",=r/");

    shop.execute(
        "CREATE TABLE mine (id INT PRIMARY KEY)", "DROP TABLE t", "INSERT INTO plain VALUES (1)");
    assertThat(project.attempt("sync").expect(1).out())
        .contains("mine is stale in pg", "that is not ours");
    assertThat(mart.value("SELECT n FROM " + copy("mine"))).isEqualTo("42");
    assertThat(mart.value("SELECT count(*) FROM " + copy("plain"))).isEqualTo("1");
    assertThat(mart.value("SELECT sum(id) FROM " + copy("report"))).isEqualTo("3");

    mart.execute(
        "DROP VIEW " + copy("report"), "DROP TABLE " + copy("mine") + ", " + copy("plain"));
    assertSyncs(mart);
  }

  @Test
  void anAbsentTargetHoldsUpNothingAndCatchesUpFromMergedLines() throws Exception {
    Mart mart = Mart.postgres();
    try (Relay relay = new Relay(mart.server().port())) {
      create(
          new Project(folder).set("merge", "{grace: 0s}").target(mart.through(relay)),
          TestServers.mariaDb(),
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "INSERT INTO t VALUES (1)");
      project.run("sync");
      String versionOfRow = "SELECT xmin FROM " + copy("t") + " WHERE id = 1";
      String loaded = mart.value(versionOfRow);
      relay.down();
      shop.execute("INSERT INTO t VALUES (2)");
      assertThat(project.attempt("sync").expect(3).err())
          .contains("pg is behind", "Cannot connect");
      project.run("merge");
      assertThat(project.attempt("verify").expect(1).out())
          .contains("t is equal (2 rows", "t in pg cannot be compared: Cannot connect");
      assertThat(Hdfs.files(project.storageFolder() + "/" + source + "/tables/1"))
          .anyMatch(file -> file.endsWith(".csv"));

      relay.up();
      assertSyncs(mart);
      assertThat(mart.value(versionOfRow)).as("not loaded again").isEqualTo(loaded);
      assertThat(Hdfs.files(project.storageFolder() + "/" + source + "/tables/1"))
          .noneMatch(file -> file.endsWith(".csv"));
    }
  }

  /** A cut network closes nothing, and Linux would wait two hours before it asked. */
  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void aSilentTargetIsProbedWithinAMinute(Mart mart) throws Exception {
    try (Relay relay = new Relay(mart.server().port())) {
      List<Duration> waits = new CopyOnWriteArrayList<>();
      relay.observe(
          sent -> {
            if (sent.contains("CREATE SCHEMA") || sent.contains("CREATE DATABASE")) {
              waits.add(await().until(relay::untilNextProbe, Optional::isPresent).orElseThrow());
            }
          });
      start(mart.through(relay), "CREATE TABLE t (id INT PRIMARY KEY)");
      assertThat(waits).isNotEmpty().allMatch(wait -> wait.toSeconds() <= 60);
    }
  }

  @Test
  void withoutHiveATargetPastItsBoundLoadsFromStorage() throws Exception {
    Mart late = Mart.postgres();
    Mart prompt = Mart.singleStore();
    try (Relay relay = new Relay(late.server().port())) {
      create(
          Project.withoutHive(folder)
              .set("merge", "{grace: 0s}")
              .target(late.through(relay), "interval: 1ms", "keep: 2ms")
              .target(prompt),
          TestServers.mariaDb(),
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "INSERT INTO t VALUES (1)");
      project.run("sync");
      relay.down();
      shop.execute("INSERT INTO t VALUES (2)");
      project.attempt("sync").expect(3);
      project.assertEqualsSources(prompt);
      project.run("merge");
      project.attempt("sync").expect(3);
      try (Stream<Path> files = Files.walk(Path.of(project.storageFolder(), source, "tables"))) {
        assertThat(files.filter(Files::isRegularFile))
            .singleElement()
            .asString()
            .endsWith(".parquet");
      }

      relay.up();
      shop.execute("INSERT INTO t VALUES (3)");
      Mart.both().forEach(this::assertSyncs);
      assertThat(copiesMade()).containsExactly(1);
    }
    assertThat(project.attempt("sql", "-e", "SELECT 1").expect(2).err()).contains("needs Hive");
  }

  @Test
  void aRestoredStorageIsLoadedAgainEvenIfItHasOvertakenTheTarget() throws IOException {
    Mart mart = Mart.postgres();
    start(mart, "CREATE TABLE bag (n INT)");
    File storage = new File(project.storageFolder());
    File backup = folder.resolve("backup").toFile();
    FileUtils.copyDirectory(storage, backup);
    for (int n = 0; n < 3; n++) {
      shop.execute("INSERT INTO bag VALUES (" + n + ")");
      project.run("sync");
    }
    FileUtils.deleteDirectory(storage);
    FileUtils.moveDirectory(backup, storage);
    shop.execute("INSERT INTO bag VALUES (9)");
    project.set(
        "targets",
        "{pg: {url: 'jdbc:postgresql://127.0.0.1:%d/missing', dialect: postgresql, user: postgres}}"
            .formatted(mart.port()));
    long applied =
        Long.parseLong(mart.value("SELECT last_commit FROM " + copy("combline_position")));
    while (project.state(source).commit() < applied) {
      project.attempt("sync").expect(3);
    }
    project.target(mart);
    assertSyncs(mart);
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void aLongReaderHoldsUpOnlyTheTableThatMustBeAltered(Mart mart) throws SQLException {
    start(mart, "CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE other (id INT PRIMARY KEY)");
    shop.execute("INSERT INTO t VALUES (1)");
    project.run("sync");
    project.run("merge");
    try (Connection reader = mart.connect()) {
      reader.setAutoCommit(false);
      reader.createStatement().executeQuery("SELECT * FROM " + copy("t"));
      shop.execute("ALTER TABLE t ADD n INT", "INSERT INTO other VALUES (1)");
      assertThat(project.attempt("sync").expect(1).out()).contains("t is stale in", "timeout");
      assertThat(mart.value("SELECT count(*) FROM " + copy("other"))).isEqualTo("1");
    }
    try (SpoiledBase unreadable = new SpoiledBase(project)) {
      assertSyncs(mart);
    }
    assertThat(project.state(source).sourceTables())
        .allMatch(table -> table.served().origin() == 1);
  }

  @Test
  void aPrivateColumnLeavesTheTableAndItsConflicts() {
    Mart mart = Mart.singleStore();
    start(
        mart,
        "CREATE TABLE bag (n INT, secret TEXT)",
        "INSERT INTO bag VALUES (1, 'hidden'), (2, 'hidden')");
    mart.execute("DELETE FROM " + copy("bag") + " WHERE n = 1");
    shop.execute("DELETE FROM bag WHERE n = 1");
    project.run("sync");
    assertThat(mart.value("SELECT row_key FROM " + copy("combline_conflicts")))
        .isEqualTo("1, hidden");
    project.set(source, "columns", "{" + shop.name() + ".bag: {exclude: [secret]}}").run("sync");
    assertThat(mart.query("SELECT * FROM " + copy("bag"))).containsExactly(List.of("2"));
    assertThat(mart.value("SELECT row_key FROM " + copy("combline_conflicts"))).isNull();
  }

  @Test
  void checkNamesWhatIsMissingAndNoPasswordShows() throws Exception {
    String user = Project.uniqueName("etl");
    Mart postgres = Mart.postgres();
    postgres.execute("CREATE USER " + user);
    create(
        Project.withoutHive(folder), TestServers.mariaDb(), "CREATE TABLE t (id INT PRIMARY KEY)");
    project.set(
        "targets",
        "{gp: {url: '%spostgres', dialect: Greenplum, user: %s}}"
            .formatted(postgres.server().jdbcUrl(), user));
    assertThat(project.attempt("check").expect(1).out())
        .contains(
            "only greenplum has are left out",
            "The connection does not use TLS.",
            "GRANT CREATE ON DATABASE postgres TO " + user);

    project.set(
        "targets",
        "{s2: {url: '%s?password=s3cret&connectTimeout=s3cret', dialect: singlestore, user: nobody, password: s3cret}}"
            .formatted(Mart.singleStore().server().jdbcUrl()));
    Outcome outcome = project.attempt("sync", "--verbose").expect(3);
    assertThat(outcome.err() + project.status())
        .contains("Cannot connect to the target s2")
        .doesNotContain("s3cret");
  }

  /** MySQL is the test server that has a certificate. */
  @Test
  void tlsIsUsedWhereItIsOfferedAndNoOptionOfItIsIgnored() {
    Schema secure = Schema.create(TestServers.mysql(), "secure");
    String authority = "sslCa=" + secure.query("SELECT @@datadir").get(0).get(0) + "ca.pem";
    String offers = "jdbc:mysql://127.0.0.1:" + TestServers.mysql().port() + "/";
    String lacks = "jdbc:singlestore://127.0.0.1:" + Mart.singleStore().port() + "/";
    for (String url : List.of(offers, offers + "?ssl-mode=VERIFY_CA&" + authority)) {
      assertThat(check("singlestore", url)).contains("The connection uses TLSv1.");
    }
    for (String url : List.of(lacks, offers + "?sslMode=DISABLED&allowPublicKeyRetrieval=true")) {
      assertThat(check("singlestore", url)).contains("The connection does not use TLS.");
    }
    for (String url :
        List.of(
            lacks + "?requireSSL=true",
            offers + "?verifyServerCertificate=true",
            offers + "?useSSL=true",
            offers + "?sslMode=VERIFY_IDENTITY&" + authority)) {
      assertThatThrownBy(() -> check("singlestore", url), url)
          .hasMessageContaining("Cannot connect");
    }
    for (String url : List.of(lacks + "?tls=true", lacks + "db;sslMode=REQUIRED")) {
      assertThatThrownBy(() -> check("singlestore", url), url).hasMessageContaining("is refused");
    }
    String postgres = Mart.postgres().server().jdbcUrl() + "postgres";
    assertThatThrownBy(() -> check("postgresql", postgres + "?useSSL=true"))
        .hasMessageContaining("no option useSSL");
  }

  private static String check(String dialect, String url) {
    Duration minute = Duration.ofMinutes(1);
    return Warehouse.check(
            new WarehouseSettings(new TargetSettings("dwh", minute, minute), url, dialect, "root"))
        .toString();
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void ddlscanDeclaresTheTablesThatThePipelineMakes(Mart mart) {
    start(
        mart,
        "CREATE TABLE t (id INT PRIMARY KEY, a TINYINT, b DECIMAL(60,2), c FLOAT, d DATETIME, e JSON, f BLOB)");
    String ddl =
        new Running(
                List.of(
                    "ddlscan",
                    "-conf",
                    project.config().toString(),
                    "-db",
                    shop.name(),
                    "-template",
                    "ddl-mysql-" + mart.dialect() + ".vm"),
                "",
                Map.of())
            .await()
            .expect(0)
            .out();
    String own = ", SORT KEY (`id`)";
    assertThat(ddl)
        .contains(mart.server().isPostgres() ? "PRIMARY KEY (\"id\")" : "SHARD KEY (`id`)" + own);
    mart.execute(ddl.replace("SHARD KEY", "KEY").replace(own, "").strip().split(";\n"));
    String columns =
        "SELECT column_name, data_type, numeric_precision FROM information_schema.columns WHERE table_name = 't' AND table_schema = '%s' ORDER BY ordinal_position";
    assertThat(mart.query(columns.formatted(shop.name())))
        .hasSize(7)
        .isEqualTo(mart.query(columns.formatted(source + "_" + shop.name())));
  }
}
