package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.cli.config.ConfigTemplate;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands do on PostgreSQL alone. */
class PostgresIT {
  @TempDir Path folder;

  private static String slot(Schema schema, String source, String expression) {
    return schema
        .query(
            "SELECT max((%s)::text) FROM pg_replication_slots WHERE slot_name = 'combline_%s'"
                .formatted(expression, source))
        .get(0)
        .get(0);
  }

  @Test
  void theSlotFollowsTheCommitsAndGoesWithTheSource() {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE item (id int PRIMARY KEY, price numeric(6,2))",
            "CREATE TABLE visit (page text)",
            "INSERT INTO item VALUES (1, 'NaN')",
            "INSERT INTO visit VALUES ('home')");
    Project project = new Project(folder).set("block", "{interval: 300ms}");
    String source = project.source(shop);
    assertThat(project.run("check")).contains("\"visit\" REPLICA IDENTITY FULL;");
    assertThat(slot(shop, source, "1")).isNull();

    project.run("sync");
    assertThat(project.status("item").get("state").asText()).isEqualTo("current");
    assertThat(project.status("visit").get("state").asText()).isEqualTo("snapshot");
    assertThat(project.status("visit").get("reason").asText()).contains("replica identity");
    assertThat(project.status().at("/sources/0/log_held_bytes").asLong()).isPositive();
    String committed = project.state(source).position().text().split("@", -1)[0];
    assertThat(slot(shop, source, "confirmed_flush_lsn <= '" + committed + "'")).isEqualTo("true");

    await().until(() -> slot(shop, source, "active").equals("false"));
    shop.execute(
        "UPDATE visit SET page = 'cart'",
        "INSERT INTO item VALUES (2, 2)",
        "SELECT pg_drop_replication_slot('combline_" + source + "')");
    try (Running run = project.start("run")) {
      project.run("sync");
      shop.execute(
          "ALTER TABLE item ADD tax numeric(3,1) DEFAULT 7.5",
          "INSERT INTO item VALUES (3, 'NaN', 0)",
          "INSERT INTO visit VALUES ('exit')");
      String end = shop.query("SELECT pg_current_wal_lsn()").get(0).get(0);
      project.run("wait", "--until", "now", "--timeout", "3m", "item");
      await()
          .atMost(Duration.ofMinutes(3))
          .until(() -> Hive.once("SELECT * FROM " + project.view("visit")).size() == 2);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> slot(shop, source, "confirmed_flush_lsn >= '" + end + "'").equals("true"));
    }
    project.assertViewsEqualSources();
    assertThat(project.run("verify")).contains("item is equal (3 rows", "visit is equal (2 rows");

    project.run("remove", source, "--yes");
    assertThat(slot(shop, source, "1")).isNull();
    assertThat(shop.query("SELECT 1 FROM pg_publication WHERE pubname = 'combline_" + source + "'"))
        .isEmpty();
  }

  @Test
  void aHugeRowOrAnUnreadableTableMakesOnlyItsOwnTableStale() throws Exception {
    String user = Project.uniqueName("reader");
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE item (id int PRIMARY KEY)",
            "CREATE TABLE scan (id int PRIMARY KEY, page text)",
            "CREATE TABLE wage (id int PRIMARY KEY)",
            "ALTER TABLE wage ENABLE ROW LEVEL SECURITY",
            "CREATE ROLE " + user + " LOGIN REPLICATION IN ROLE pg_read_all_data",
            "CREATE PUBLICATION " + user + " FOR TABLE item, scan, wage");
    Mart mart = Mart.postgres();
    Project project = Project.withoutHive(folder).target(mart);
    String source = project.source(shop);
    project.set(source, "user", user);
    project.set(source, "url", ConfigTemplate.quoted(shop.serverUrl() + "?publication=" + user));
    assertThat(project.run("check")).contains("may not read all rows of " + shop.name() + ".wage");
    project.attempt("sync").expect(1);
    assertThat(project.status("wage").get("reason").asText()).contains("row-level security");

    shop.execute(
        "ALTER TABLE wage DISABLE ROW LEVEL SECURITY",
        "BEGIN; INSERT INTO scan VALUES (1, repeat('x', 200000000)); INSERT INTO item VALUES (1); COMMIT");
    try (Spawned sync = project.spawn("128m", "sync")) {
      sync.awaitEnd().expect(1);
    }
    assertThat(project.status("scan").get("reason").asText()).contains("-Xmx");
    assertThat(project.status("item").get("state").asText()).isEqualTo("current");

    shop.execute("UPDATE scan SET page = 'short'");
    project.run("sync");
    project.assertEqualsSources(mart);
    project.run("remove", source, "--yes");
  }

  @Test
  void aSecondInstallationOnTheSlotChangesNothingUntilItIsAccepted() throws Exception {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE item (id int PRIMARY KEY)",
            "CREATE TABLE other (id int PRIMARY KEY)");
    Mart mart = Mart.postgres();
    Project first = Project.withoutHive(Files.createDirectory(folder.resolve("a"))).target(mart);
    Project second = Project.withoutHive(Files.createDirectory(folder.resolve("b"))).target(mart);
    String one = first.source(shop);
    String two = second.source(shop);
    second.set(two, "url", ConfigTemplate.quoted(shop.serverUrl() + "?slot=combline_" + one));
    second.set(two, "exclude", "[\"*.item\"]");
    first.run("sync");

    for (String command : List.of("check", "sync")) {
      Outcome held = second.attempt(command).expect(1);
      assertThat(held.out() + held.err())
          .contains("another installation", "combline accept " + two);
    }
    shop.execute("INSERT INTO item VALUES (1)");
    first.run("sync");
    first.assertEqualsSources(mart);

    second.run("accept", two);
    second.run("sync");
    assertThat(first.attempt("sync").expect(1).err()).contains("ahead of our position");
    second.run("remove", two, "--yes");
  }

  @Test
  void initAndDdlscanTakeItsUrl() {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE item (id int PRIMARY KEY, price numeric(6,2), tags varchar(9)[], sold bool)");
    String config = folder.resolve("new.yaml").toString();
    Map<String, String> environment = Map.of("MAIN_PASSWORD", "");
    new Running(
            List.of("init", shop.serverUrl(), "--user", "postgres", "-c", config), "", environment)
        .await()
        .expect(0);
    new Running(List.of("check", "-c", config), "", environment).await().expect(0);

    List<String> scan =
        List.of(
            "ddlscan",
            "-url",
            shop.serverUrl(),
            "-user",
            "postgres",
            "-pass",
            "",
            "-db",
            shop.name(),
            "-template",
            "ddl-mysql-hive-0.10.vm");
    assertThat(new Running(scan, "", environment).await().expect(0).out())
        .containsSubsequence(
            "item", "id", "INT", "price", "DECIMAL(6,2)", "tags", "STRING", "sold", "BOOLEAN");
  }

  @Tag("long")
  @Test
  void pagilaIsCopiedUnderWrites() throws Exception {
    try (Database server = Database.postgres(TestServers.postgresHome(), folder)) {
      Schema pagila = loadPagila(server);
      Project project = new Project(folder);
      String source = project.source(pagila);
      try (Load load = Load.of(pagila, PostgresIT::trade)) {
        project.run("sync");
      }
      assertThat(project.run("sync")).contains("15 of 15 tables are current");
      assertThat(project.status("payment").get("unmerged").asLong()).isPositive();
      project.assertFollowedAndMerged(source);
    }
  }

  static Schema loadPagila(Database server) {
    Path sample = TestServers.samples().resolve("pagila");
    server.runScript("", sample.resolve("pagila-schema.sql"));
    server.runScript("", sample.resolve("pagila-data.sql"));
    return new Schema(server, "public");
  }

  static List<String> trade(Random random) {
    return List.of(
        "UPDATE payment SET payment_date = '2022-03-05 12:00:00Z', amount = 1.5 WHERE payment_id = "
            + (16_050 + random.nextInt(16_000)),
        "UPDATE rental SET return_date = now() WHERE rental_id = " + random.nextInt(16_000),
        "UPDATE film SET title = 'Été', rating = 'R', special_features = '{a,NULL}' WHERE film_id = "
            + random.nextInt(1000),
        "DELETE FROM film_actor WHERE film_id = " + random.nextInt(1000));
  }

  @Tag("long")
  @Test
  void pgbenchBalancesAgreeAfterTenMinutesOfKills() throws Exception {
    Schema bank = Schema.create(TestServers.newPostgres(), "pgbench");
    assertThat(pgbench(bank, "--initialize", "--scale=2").waitFor()).isZero();
    Project project =
        new Project(folder)
            .set("block", "{interval: 2s}")
            .set("merge", "{interval: 2m, grace: 1m}");
    project.source(bank);
    Random random = new Random(5);
    int kills = 0;
    Process load = pgbench(bank, "--client=4", "--rate=100", "--time=600");
    try {
      for (; load.isAlive(); kills++) {
        try (Spawned run = project.spawn("512m", "run")) {
          run.awaitLog("following the source");
          Thread.sleep(random.nextInt(30_000));
          run.signal("KILL");
          run.awaitEnd();
        }
      }
    } finally {
      load.destroy();
    }
    assertThat(load.exitValue()).as(Files.readString(folder.resolve("pgbench.log"))).isZero();
    assertThat(kills).isGreaterThan(5);

    assertThat(project.run("verify"))
        .contains("pgbench_accounts is equal (200,000 rows compared)")
        .doesNotContain("left out");
    String sums =
        "SELECT sum(abalance) FROM %s UNION ALL SELECT sum(tbalance) FROM %s UNION ALL SELECT sum(bbalance) FROM %s";
    List<String> total = bank.query("SELECT sum(delta) FROM pgbench_history").get(0);
    assertThat(
            Hive.once(
                sums.formatted(
                    project.view("pgbench_accounts"),
                    project.view("pgbench_tellers"),
                    project.view("pgbench_branches"))))
        .containsExactly(total, total, total);
  }

  private Process pgbench(Schema schema, String... options) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(TestServers.postgresHome().resolve("bin/pgbench").toString()));
    command.addAll(List.of(options));
    command.addAll(
        List.of(
            "--host=127.0.0.1",
            "--port=" + schema.server().port(),
            "--username=postgres",
            "postgres"));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("pgbench.log").toFile());
    builder.environment().put("PGOPTIONS", "-c search_path=" + schema.name());
    return builder.start();
  }
}
