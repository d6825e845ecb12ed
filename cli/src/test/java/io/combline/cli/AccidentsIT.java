package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A wrong URL, a second installation, a typo or a stray DROP destroys nothing. */
class AccidentsIT {
  private static final String[] ORDERS = {
    "CREATE TABLE orders (id INT PRIMARY KEY)", "INSERT INTO orders VALUES (1), (2)"
  };

  @TempDir Path folder;

  private Project withTarget(String name, Mart mart) throws IOException {
    return Project.withoutHive(Files.createDirectory(folder.resolve(name))).target(mart);
  }

  static Stream<Arguments> twoServers() {
    return Stream.of(
        Arguments.of(TestServers.mariaDb(), TestServers.mysql()),
        Arguments.of(TestServers.oldPostgres(), TestServers.newPostgres()));
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("twoServers")
  void anotherServerIsHeldUntilItIsAccepted(Database known, Database staging) throws Exception {
    Mart mart = Mart.postgres();
    Schema shop = Schema.create(known, "shop", ORDERS);
    shop.execute("CREATE TABLE invoices (id INT PRIMARY KEY)");
    Project project = withTarget("a", mart);
    String source = project.source(shop);
    project.run("sync");
    SourceState before = project.state(source);

    Schema other = new Schema(staging, shop.name());
    project.set(source, "url", "'" + other.serverUrl() + "'").set(source, "user", staging.user());
    assertThat(project.attempt("check").expect(1).out()).contains("is held");
    new Schema(staging, "").execute("CREATE SCHEMA " + shop.name());
    other.execute(ORDERS[0], "INSERT INTO orders VALUES (7)");
    assertThat(project.attempt("sync").expect(1).err())
        .contains("" + known.port(), "" + staging.port(), "`combline accept " + source + "`");
    project.attempt("remove", source, "--yes").expect(1);
    assertThat(project.state(source)).isEqualTo(before);
    int port = Monitored.freePort();
    try (Running run = project.set("monitor", "{port: " + port + "}").start("run")) {
      Monitored.awaitHealth(port, 503, "is held");
      assertThat(project.state(source)).isEqualTo(before);

      project.run("accept", source);
      Monitored.awaitHealth(port, 200, "UP");
    }
    assertThat(mart.query("SELECT id FROM %s_%s.orders".formatted(source, shop.name())))
        .containsExactly(List.of("7"));
    assertThat(project.status().get("dropped").findValuesAsText("table"))
        .containsExactly("invoices");
    assertThat(project.run("accept", source)).contains("is not held");
    project.run("remove", source, "--yes");
  }

  @Test
  void aSecondConfigGetsNoAnswerFromTheRunOfTheFirst() throws Exception {
    Schema shop = Schema.create(TestServers.mariaDb(), "shop", ORDERS);
    Project project = withTarget("a", Mart.postgres()).set("monitor", "{enabled: false}");
    String source = project.source(shop);
    project.run("sync");
    new Schema(TestServers.mysql(), "")
        .execute(
            "CREATE SCHEMA " + shop.name(),
            "CREATE TABLE " + shop.name() + ".orders (id INT PRIMARY KEY)");
    Path second =
        Files.writeString(
            folder.resolve("b.yaml"),
            Files.readString(project.config())
                .replace(shop.serverUrl(), TestServers.mysql().jdbcUrl()));

    try (Spawned run = project.spawn("256m", "run")) {
      run.awaitLog("following the source");
      assertThat(runWith(second, "sync").expect(1).err()).contains("is held");
      assertThat(runWith(second, "accept", source).expect(2).err()).contains("Stop that process");
    }
    assertThat(project.state(source).sourceTables()).map(Table::lastVersion).containsExactly(1);
  }

  private static Outcome runWith(Path config, String... args) {
    return new Running(
            Stream.concat(Stream.of(args), Stream.of("-c", config.toString())).toList(),
            "",
            Map.of())
        .await();
  }

  @Test
  void aSecondInstallationLeavesOurSlotAlone() throws IOException {
    Mart mart = Mart.postgres();
    Schema shop = Schema.create(TestServers.oldPostgres(), "shop", ORDERS);
    Project first = withTarget("a", mart);
    String source = first.source(shop);
    first.run("sync");
    Path second =
        Files.writeString(
            folder.resolve("b.yaml"),
            Files.readString(first.config())
                .replace(first.storageFolder(), folder.resolve("b").toString()));

    for (String command : List.of("check", "sync")) {
      Outcome outcome = runWith(second, command).expect(1);
      assertThat(outcome.out() + outcome.err()).contains("is held", "combline accept");
    }
    runWith(second, "remove", source, "--yes").expect(1);
    shop.execute("INSERT INTO orders VALUES (3)");
    first.run("sync");
    first.assertEqualsSources(mart);
    assertThat(first.state(source).sourceTables()).map(Table::lastVersion).containsExactly(1);
    first.run("remove", source, "--yes");
  }

  @Tag("long")
  @Test
  void removeDropsASlotOnlyWhileStorageShowsThatItIsOurs() throws IOException {
    Mart mart = Mart.postgres();
    Schema shop = Schema.create(TestServers.oldPostgres(), "shop", ORDERS);
    Project first = withTarget("a", mart);
    String source = first.source(shop);
    String slots = "SELECT 1 FROM pg_replication_slots WHERE slot_name = 'combline_" + source + "'";
    first.run("sync");
    Path copy = folder.resolve("b");
    FileUtils.copyDirectory(Path.of(first.storageFolder()).toFile(), copy.toFile());
    shop.execute("INSERT INTO orders VALUES (3)");
    first.run("sync");

    String yaml = Files.readString(first.config()).replace(first.storageFolder(), copy.toString());
    Path with = Files.writeString(folder.resolve("b.yaml"), yaml);
    Path without =
        Files.writeString(folder.resolve("c.yaml"), yaml.replace(source + ":", "other:"));
    assertThat(runWith(with, "remove", source, "--yes").expect(1).err())
        .contains("is held", "take it out of the config");
    runWith(without, "remove", source, "--yes").expect(0);
    assertThat(runWith(with, "remove", source, "--yes").expect(1).err())
        .contains("was removed before");
    assertThat(shop.query(slots)).hasSize(1);

    // A removal that cannot reach the server keeps the state, and so can be finished.
    String unreachable =
        shop.serverUrl()
            .replace(":" + TestServers.oldPostgres().port(), ":" + Monitored.freePort());
    first.set(source, "url", "'" + unreachable + "'").attempt("remove", source, "--yes").expect(3);
    first.set(source, "url", "'" + shop.serverUrl() + "'").run("remove", source, "--yes");
    assertThat(shop.query(slots)).isEmpty();
    first.run("remove", source, "--yes");
  }

  @Test
  void aTableThatGoesKeepsItsLastStateUntilItIsPurgedOrOld() throws Exception {
    Schema shop = Schema.create(TestServers.mariaDb(), "shop", ORDERS);
    shop.execute(
        "CREATE TABLE cards AS SELECT * FROM orders",
        "CREATE TABLE notes AS SELECT *, 1 AS secret FROM orders",
        "CREATE TABLE stays (id INT)");
    Project project = new Project(folder).set("merge", "{grace: 0}");
    String source = project.source(shop);
    project.set(source, "columns", "{" + shop.name() + ".notes: {exclude: secret}}").run("sync");
    shop.execute("INSERT INTO orders VALUES (3)", "DROP TABLE orders", ORDERS[0]);
    project
        .set(source, "exclude", shop.name() + ".cards")
        .set(source, "tables", "[$.orders, $.cards, $.stays, $.nots]".replace("$", shop.name()));
    try (Spawned sync = project.spawn("256m", "sync")) {
      assertThat(
              sync.awaitEnd()
                  .expect(0)
                  .err()
                  .lines()
                  .filter(line -> line.contains("is no longer copied")))
          .hasSize(3)
          .allMatch(line -> line.contains("WARN"));
    }

    assertThat(project.status().get("tables").findValuesAsText("table"))
        .containsExactly("orders", "stays");
    String database = source + "_" + shop.name() + "__dropped";
    assertThat(project.status().get("dropped").findValuesAsText("hive_table"))
        .containsExactly("null", database + ".notes", database + ".orders");
    assertThat(Hive.once("SHOW TABLES IN " + database))
        .containsExactly(List.of("notes"), List.of("orders"));
    assertThat(
            Hive.once(
                "SELECT sum(id) FROM "
                    + database
                    + ".orders UNION ALL SELECT sum(id) FROM "
                    + database
                    + ".notes"))
        .containsExactlyInAnyOrder(List.of("6"), List.of("3"));

    assertThat(project.run("purge", "notes"))
        .contains("Deleted the last state of the dropped table " + shop.name() + ".notes");
    assertThat(project.status().get("dropped").findValuesAsText("table"))
        .containsExactly("cards", "orders");
    project.set(source, "columns", null).set("dropped", "{keep: 1ms}").run("sync");
    project.run("sync");
    project.run("sync");
    assertThat(project.status().get("dropped")).isEmpty();
    assertThat(Hive.once("SHOW TABLES IN " + database)).isEmpty();
    assertThat(Hdfs.files(project.storageFolder()))
        .isNotEmpty()
        .noneMatch(file -> file.endsWith(".parquet"));
  }

  @Test
  void changesThatTheLogLackedAreNeverForgotten(@TempDir Path data) throws Exception {
    Mart mart = Mart.postgres();
    Project project = withTarget("a", mart);
    try (Database server = Database.mariaDb(data, "--binlog-ignore-db=scratch")) {
      Schema shop = Schema.create(server, "shop", ORDERS);
      String source = project.source(shop);
      project.run("sync");
      shop.execute("CREATE SCHEMA scratch", "CREATE TABLE scratch.t (id INT)");
      project
          .set(source, "tables", "[scratch.t, " + shop.name() + ".orders]")
          .attempt("check")
          .expect(1);
      project.set(source, "tables", shop.name() + ".orders").run("sync");
      assertThat(project.state(source).sourceTables())
          .as("after a config that was only checked")
          .map(Table::lastVersion)
          .containsExactly(1);

      // A replica that does not log what it applies. Its connection to a primary is never started.
      shop.execute(
          "CHANGE MASTER TO master_host = '127.0.0.1', master_port = " + Monitored.freePort(),
          "START SLAVE SQL_THREAD",
          "SET sql_log_bin = 0",
          "INSERT INTO orders VALUES (3)");
      assertThat(project.attempt("sync").expect(1).err()).contains("log_slave_updates");
      assertThat(project.status("orders").get("state").asText()).isEqualTo("stale");
      assertThat(
              mart.value("SELECT state FROM %s_%s.combline_tables".formatted(source, shop.name())))
          .isEqualTo("stale");

      shop.execute("STOP SLAVE", "RESET SLAVE ALL");
      project.run("sync");
      project.assertEqualsSources(mart);
    }
  }
}
