package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.TargetProgress;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One table's trouble in a target stays its own. */
class TargetFaultsIT {
  @TempDir Path folder;
  private Schema shop;
  private Project project;
  private String source;

  private void start(Mart mart, List<String> tables) {
    shop = Schema.create(TestServers.mariaDb(), "shop");
    for (String table : tables) {
      shop.execute(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, bytes LONGBLOB, note LONGTEXT)",
          "INSERT INTO " + table + " (id) VALUES (1)");
    }
    project = Project.withoutHive(folder).target(mart);
    source = project.source(shop);
    project.run("sync");
  }

  private String copy(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private String count(Mart mart, String table) {
    return mart.value("SELECT count(*) FROM " + copy(table));
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void twelveLockedTablesCostOneTimeoutAndNoRepetition(Mart mart) throws Exception {
    List<String> locked = IntStream.range(0, 12).mapToObj(i -> "locked" + i).toList();
    List<String> all = Stream.concat(Stream.of("a", "z"), locked.stream()).toList();
    start(mart, all);
    all.forEach(table -> shop.execute("INSERT INTO " + table + " (id) VALUES (2)"));
    AbstractTargetIT.captureOnly(project, mart);
    List<String> sent = new CopyOnWriteArrayList<>();
    try (Relay relay = new Relay(mart.server().port());
        Connection holder = mart.connect();
        Statement statement = holder.createStatement()) {
      holder.setAutoCommit(false);
      for (String table : locked) {
        statement.execute(
            mart.server().isPostgres()
                ? "LOCK TABLE " + copy(table)
                : "SELECT * FROM " + copy(table) + " FOR UPDATE");
      }
      relay.observe(sent::add);
      project.target(mart.through(relay));
      Map<String, TargetProgress.TableProgress> rows =
          AbstractTargetIT.deliver(project, source, project.state(source));
      assertThat(locked).allMatch(table -> rows.get(table).reason().contains("timeout"));
    }
    assertThat(Stream.of("a", "z").map(table -> count(mart, table))).containsOnly("2");
    String batch = String.join("\n", sent);
    assertThat(Pattern.compile("INSERT INTO \\S+\\.[`\"]a[`\"]").matcher(batch).results())
        .hasSize(1);
    assertThat(batch.substring(batch.indexOf("combline_position WHERE source_name")))
        .as("the tables are listed after the position is read")
        .containsPattern("(nspname|table_schema) LIKE");
    String[] patientAndNot = batch.split("lock_timeout = '50ms'|SET lock_wait_timeout = 0", 2);
    assertThat(patientAndNot[0]).contains("locked0").doesNotContainPattern("locked[1-9]");
    assertThat(patientAndNot[1]).contains("locked9").doesNotContainPattern("timeout = '?5\\b");
    project.target(mart).run("sync");
    project.assertEqualsSources(mart);
  }

  @Test
  void constraintsAndFullDisksStopOnlyTheirTable() {
    Mart mart = Mart.postgres();
    List<String> all = List.of("parent", "child", "deferred", "lenient", "filled");
    start(mart, all);
    String key = "ALTER TABLE %s ADD CONSTRAINT mine FOREIGN KEY (id) REFERENCES %s %s";
    mart.execute(
        key.formatted(copy("child"), copy("parent"), "ON DELETE CASCADE"),
        key.formatted(copy("deferred"), copy("lenient"), "DEFERRABLE INITIALLY DEFERRED"),
        "CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'"
            .formatted(copy("fail")),
        "CREATE TRIGGER mine BEFORE INSERT ON %s EXECUTE FUNCTION %s()"
            .formatted(copy("filled"), copy("fail")));
    shop.execute(
        "UPDATE parent SET note = 'changed'",
        "UPDATE lenient SET note = 'changed'",
        "INSERT INTO deferred (id) VALUES (2)",
        "INSERT INTO filled (id) VALUES (2)");
    assertThat(project.attempt("sync").expect(1).out())
        .contains(
            "2 of 5 tables are current in pg",
            "through the foreign key mine",
            "violates foreign key",
            "disk_full");
    assertThat(count(mart, "child")).isEqualTo("1");
    assertThat(mart.value("SELECT note FROM " + copy("lenient"))).isEqualTo("changed");
  }

  @Test
  void noDeleteCascadesOnMariaDb() {
    Mart mart = Mart.singleStore();
    start(mart, List.of("parent", "child"));
    mart.execute(
        "ALTER TABLE %s ADD FOREIGN KEY (id) REFERENCES %s (id) ON DELETE CASCADE"
            .formatted(copy("child"), copy("parent")));
    shop.execute("UPDATE parent SET note = 'changed'");
    project.run("sync");
    project.assertEqualsSources(mart);
  }

  @Test
  void aTableThatCannotBeHiddenIsReportedAndTriedAgain() {
    Mart mart = Mart.greenplum();
    start(mart, List.of("secret", "other"));
    mart.execute(
        "CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN IF current_query() LIKE '%secret%' THEN RAISE lock_not_available; END IF; END $$",
        "CREATE EVENT TRIGGER refuse ON ddl_command_start WHEN TAG IN ('ALTER TABLE') EXECUTE FUNCTION refuse()");
    project.set(source, "exclude", "[" + shop.name() + ".secret]").target(mart, "interval: 1s");
    String report = "secret\" can still be read in gp";
    assertThat(project.attempt("sync").expect(1).out()).contains(report, "lock_not_available");
    assertThat(project.attempt("status").out()).contains(report);
    assertThat(mart.status(project).get(0).get("leftovers")).hasSize(1);

    mart.execute(
        "CREATE SEQUENCE tries",
        "CREATE OR REPLACE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN IF nextval('tries') < 3 THEN RAISE lock_not_available; END IF; END $$");
    try (Running run = project.start("run")) {
      await().atMost(Duration.ofMinutes(3)).until(() -> mart.tables(source).size() == 1);
    }
    project.run("sync");
  }

  @Test
  void noTransactionDropsManyTables() {
    Mart mart = Mart.greenplum();
    start(mart, List.of("a", "b", "c"));
    shop.execute("DROP TABLE a, b");
    project.run("sync");
    mart.execute(
        "CREATE TABLE drops (transaction BIGINT, temporary BOOLEAN)",
        """
        CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO drops SELECT txid_current(), is_temporary FROM pg_event_trigger_dropped_objects() WHERE original;
        END $$
        """,
        "CREATE EVENT TRIGGER note ON sql_drop EXECUTE FUNCTION note()");
    shop.execute("INSERT INTO c (id) VALUES (2)");
    project.run("sync");
    project.run("purge");
    assertThat(mart.value("SELECT count(DISTINCT transaction) FROM drops WHERE NOT temporary"))
        .isEqualTo("2");
    assertThat(mart.value("SELECT count(*) FROM drops WHERE temporary")).isEqualTo("1");
  }

  /** The limit of a heap of 128 MiB is over 5,000,000 bytes. */
  @Test
  void aRowOverTheLimitStopsOnlyItsTable() throws Exception {
    Mart mart = Mart.postgres();
    start(mart, List.of("fits", "large", "huge"));
    shop.execute(
        "INSERT INTO fits VALUES (2, REPEAT('12345', 1000000), NULL), (3, REPEAT('54321', 1000000), NULL)",
        "INSERT INTO fits VALUES (4, NULL, REPEAT('\\n', 5000000)), (5, NULL, CONCAT('a', REPEAT('😀', 1200000)))",
        "INSERT INTO large VALUES (2, REPEAT('123456', 1000000), NULL)",
        "INSERT INTO huge VALUES (2, REPEAT('12345678', 6000000), NULL)");
    AbstractTargetIT.captureOnly(project, mart);
    try (Spawned sync = project.spawn("128m", "sync")) {
      assertThat(sync.awaitEnd().expect(1).out())
          .contains(
              "large is stale in pg: It has a row of over",
              "huge is stale in pg: It has a row of over",
              "run `combline recopy` for the table");
    }
    String digests = "SELECT id, md5(bytes), md5(note) FROM ";
    assertThat(mart.query(digests + copy("fits")))
        .containsExactlyInAnyOrderElementsOf(shop.query(digests + "fits"));
  }
}
