package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Table;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FanInIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private Project project;

  @BeforeEach
  void configure(@TempDir Path folder) {
    project = new Project(folder).set("block", "{interval: 300ms}");
  }

  private static Schema shop(String... more) {
    Schema schema =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE orders (id INT PRIMARY KEY, placed DATE)",
            "INSERT INTO orders VALUES (1, '2020-01-01')");
    schema.execute(more);
    return schema;
  }

  private static List<String> databases() {
    return Hive.once("SHOW DATABASES").stream().map(row -> row.get(0)).toList();
  }

  @Test
  void shardsAreReadAsOneViewWhileTheirColumnsAgree() throws Exception {
    Schema east = shop();
    Schema west = shop("ALTER TABLE orders ADD COLUMN note TEXT FIRST");
    String eastSource = project.source(east);
    String westSource = project.source(west);
    String all = Project.uniqueName("all");
    project.set(
        "shards",
        "{%s: [%s.%s, %s.%s]}".formatted(all, eastSource, east.name(), westSource, west.name()));
    assertThat(project.attempt("sync").expect(1).err())
        .contains("the column note of orders is missing in " + eastSource);
    assertThat(Hdfs.exists(project.storageFolder())).isFalse();

    east.execute("ALTER TABLE orders ADD COLUMN note TEXT");
    west.execute("SET sql_mode = ''", "INSERT INTO orders VALUES ('new', 2, '0000-00-00')");
    project.run("sync");
    String query =
        "SELECT concat_ws(' ', combline_source, string(id), note, placed__raw) FROM "
            + all
            + ".orders";
    List<List<String>> expected =
        List.of(
            List.of(eastSource + " 1"),
            List.of(westSource + " 1"),
            List.of(westSource + " 2 new 0000-00-00"));
    assertThat(Hive.once(query)).containsExactlyInAnyOrderElementsOf(expected);

    east.execute("ALTER TABLE orders ADD COLUMN extra INT");
    assertThat(project.attempt("sync").expect(1).err()).contains("the column extra");
    assertThat(Hive.once(query)).containsExactlyInAnyOrderElementsOf(expected);
    west.execute("ALTER TABLE orders ADD COLUMN extra INT");
    project.run("sync");
    assertThat(Hive.once("DESCRIBE " + all + ".orders"))
        .anyMatch(row -> row.get(0).equals("extra"));
  }

  @Test
  void tablesJoinLeaveAndAreRenamedWhileRunIsUp() throws Exception {
    Schema schema = shop("CREATE TABLE Items (id INT PRIMARY KEY)", "INSERT INTO Items VALUES (7)");
    String source = project.source(schema);
    project.set(source, "exclude", schema.name() + ".Items");
    try (Running run = project.start("run")) {
      project.awaitState("orders", "current");

      project.set(source, "exclude", null);
      project.set(source, "rename", "{%1$s: store, %1$s.Items: goods}".formatted(schema.name()));
      assertThat(project.run("sync")).contains("2 of 2 tables");
      assertThat(project.view("Items")).isEqualTo(source + "_store.goods");
      assertThat(project.view("orders")).isEqualTo(source + "_store.orders");
      project.assertViewsEqualSources();

      project.set(source, "rename", "{%s.Items: ORDERS}".formatted(schema.name()));
      assertThat(project.attempt("sync").expect(2).err()).contains("Items", "name of its own");

      project.set(source, "rename", "{%s: store}".formatted(schema.name()));
      project.set(source, "exclude", schema.name() + ".Items");
      project.run("sync");
      assertThat(Hive.once("SHOW TABLES IN " + source + "_store"))
          .containsExactly(List.of("orders"));
    }
    assertThat(project.state(source).sourceTables()).map(Table::lastVersion).containsExactly(1);
  }

  @Test
  void aSourceIsPausedResumedAndRemovedBesideAnother() throws Exception {
    Schema busy = shop();
    Schema resting = shop();
    String busySource = project.source(busy);
    String restingSource = project.source(resting);
    project.run("sync");
    try (Running run = project.start("run")) {
      project.run("pause", restingSource);
      resting.execute("INSERT INTO orders VALUES (2, NULL)");
      busy.execute("INSERT INTO orders VALUES (2, NULL)");
      Instant written = Instant.now();
      assertThat(project.attempt("sync").expect(0).err()).contains(restingSource + " is paused");
      assertThat(project.state(restingSource).seqno()).isZero();
      project.run("status", "--max-lag", "1m");
      assertThat(
              project.attempt("wait", "--until", "" + written, "--timeout", "1s").expect(1).err())
          .contains(restingSource)
          .doesNotContain(busySource);

      project.run("resume", restingSource);
      project.run("wait", "--until", written.toString(), "--timeout", "3m");
      project.assertViewsEqualSources();
      List<String> row =
          Hive.once(
                  "SELECT source_table, state, reason, string(complete_through) FROM "
                      + busySource
                      + "__combline.table_states")
              .get(0);
      assertThat(row).startsWith("orders", "current", null);
      assertThat(LocalDateTime.parse(row.get(3).replace(' ', 'T')).toInstant(ZoneOffset.UTC))
          .isBetween(written.minusMillis(1), Instant.now());

      assertThat(project.attempt("remove", restingSource).expect(2).err()).contains("--yes");
      project.run("remove", restingSource, "--yes");
      assertThat(databases()).noneMatch(name -> name.startsWith(restingSource));
      assertThat(Hdfs.files(project.storageFolder() + "/" + restingSource))
          .singleElement()
          .asString()
          .endsWith("/removed");
      project.removeSource(restingSource);
      busy.execute("DELETE FROM orders WHERE id = 1");
      project.run("sync");
    }
    project.assertViewsEqualSources();
    assertThat(project.attempt("status", "--max-lag", "1ms").expect(1).err()).contains("behind");
  }

  @Tag("long")
  @Test
  void fiveSourcesOfFortyTablesShareOneGibibyte(@TempDir Path data) throws Exception {
    try (Database flaky = Database.mariaDb(data)) {
      List<Schema> schemas = new ArrayList<>();
      List<String> sources = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        List<Database> shared = TestServers.databases();
        Schema schema = Schema.create(i == 0 ? flaky : shared.get(i % shared.size()), "many");
        for (int table = 0; table < 40; table++) {
          schema.execute(
              "CREATE TABLE t" + table + " (id INT PRIMARY KEY, n INT, text VARCHAR(40))",
              "INSERT INTO t" + table + " SELECT n, 0, MD5(n) FROM " + Schema.numbers(1000));
        }
        schemas.add(schema);
        sources.add(project.source(schema));
      }
      project.set("block", "{interval: 2s}");
      try (Spawned run = project.spawn("1g", "run")) {
        project.run("wait", "--until", "now", "--timeout", "10m");
        flaky.stop();
        run.awaitLog(sources.get(0) + ": reading the source failed");
        schemas.subList(1, 5).forEach(FanInIT::touchEveryTable);
        for (String source : sources.subList(1, 5)) {
          await().atMost(PATIENCE).until(() -> project.state(source).seqno() == 40);
        }
        flaky.restart();
        touchEveryTable(schemas.get(0));

        assertThat(project.run("verify").lines())
            .hasSize(200)
            .allMatch(line -> line.contains("is equal"));
        run.signal("TERM");
        run.awaitEnd().expect(0);
      }
    }
  }

  private static void touchEveryTable(Schema schema) {
    schema.execute(
        schema.tables().stream()
            .map(table -> "UPDATE " + table + " SET n = n + 1 WHERE id <= 100")
            .toArray(String[]::new));
  }
}
