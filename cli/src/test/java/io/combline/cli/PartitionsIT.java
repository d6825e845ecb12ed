package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Part;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that are partitioned by time. */
class PartitionsIT {
  private static final Pattern PART = Pattern.compile("_base@part=(\\d+)");

  @TempDir Path folder;

  private Schema shop;
  private Project project;
  private String source;

  private void createShop(String hiveUrl) {
    shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "SET sql_mode = 'ALLOW_INVALID_DATES'",
            "CREATE TABLE orders (id INT PRIMARY KEY, created_at DATETIME(6), total INT)",
            "INSERT INTO orders SELECT n, '2026-01-31 23:59:59.999999' + INTERVAL n % 3 MONTH, n FROM "
                + Schema.numbers(30),
            """
            INSERT INTO orders VALUES (-1, NULL, 1), (-2, '0000-00-00', 1), (-3, '2026-02-30', 1),
              (-4, '0001-01-01', 1), (-5, '1582-10-10', 1), (-6, '9999-12-31 23:59:59', 1), (-7, '2026-02-01', 1)
            """,
            "CREATE TABLE visits (seen DATE, seen_day INT)",
            "INSERT INTO visits VALUES ('2026-03-01', 1), ('2026-03-01', 1), ('1582-10-10', 2), ('2011-12-30', 3)",
            "CREATE TABLE founded (id INT PRIMARY KEY, since DATE)",
            "INSERT INTO founded VALUES (1, '0001-05-05')");
    project = new Project(folder, hiveUrl);
    source = project.source(shop);
  }

  private void createShop() {
    createShop(TestServers.cluster().hiveUrl());
  }

  /** Takes rules such as {@code orders: {column: created_at, by: month}}. */
  private void partition(String... rules) {
    project.set(
        source,
        "partition",
        Stream.of(rules)
            .map(rule -> shop.name() + "." + rule)
            .collect(Collectors.joining(", ", "{", "}")));
  }

  private List<Part> parts(String table) {
    return project.state(source).sourceTables().stream()
        .filter(one -> one.name().table().equals(table))
        .flatMap(one -> one.served().parts().stream())
        .toList();
  }

  private static List<String> columns(Hive hive, String view) {
    return hive.query("DESCRIBE " + view).stream().map(row -> row.get(0).strip()).toList();
  }

  /** Returns the periods of the parts that Hive would read for a filter. */
  private List<String> periodsRead(Hive hive, String table, String view, String filter) {
    String plan =
        hive.query("EXPLAIN DEPENDENCY SELECT * FROM %s WHERE %s".formatted(view, filter))
            .toString();
    List<Long> ids =
        PART.matcher(plan).results().map(found -> Long.valueOf(found.group(1))).toList();
    return parts(table).stream().filter(part -> ids.contains(part.id())).map(Part::period).toList();
  }

  @Test
  void aFilterReadsOnlyItsPartitionsAndAMergeRewritesOnlyWhatChanged() {
    readAndMerge(TestServers.cluster().hiveUrl(), () -> {});
  }

  @Tag("long")
  @Test
  void onHive3AndFromSpark() {
    try (Spark spark = new Spark()) {
      readAndMerge(
          TestServers.hive3().url(),
          () -> {
            Copies.assertEqual(spark, project.pairs());
            assertFiltersAreRight(spark);
          });
    }
  }

  private void readAndMerge(String hiveUrl, Runnable further) {
    createShop(hiveUrl);
    partition(
        "orders: {column: created_at, by: month}",
        "visits: {column: seen, by: day}",
        "founded: {column: since, by: year}");
    project.run("sync");
    List<Part> before = parts("orders");
    assertThat(before)
        .map(Part::period)
        .containsExactly(
            "0000-00-00",
            "0001-01-01",
            "1582-10-01",
            "2026-01-01",
            "2026-02-01",
            "2026-03-01",
            "9999-12-01");

    shop.execute(
        "UPDATE orders SET created_at = '2026-04-01' WHERE id = 3",
        "UPDATE orders SET created_at = '2026-01-02' WHERE id = -1",
        "DELETE FROM visits WHERE seen_day = 1 LIMIT 1");
    project.run("sync");
    String orders = project.view("orders");
    String visits = project.view("visits");
    try (Hive hive = new Hive(hiveUrl)) {
      assertThat(columns(hive, orders)).endsWith("total", "created_at__raw", "created_at_month");
      assertThat(periodsRead(hive, "orders", orders, "created_at_month = '2026-03-01'"))
          .containsExactly("2026-03-01");
      assertThat(periodsRead(hive, "orders", orders, "created_at_month IS NULL"))
          .containsExactly("0000-00-00");
      assertThat(
              periodsRead(
                  hive,
                  "orders",
                  orders.replace(".", "__merged."),
                  "created_at_month >= DATE '2026-03-01'"))
          .containsExactly("2026-03-01", "9999-12-01");
      String day = columns(hive, visits).get(2);
      assertThat(day).matches("seen_day_[0-9a-f]{6}");
      assertThat(periodsRead(hive, "visits", visits, day + " = '2026-03-01'"))
          .containsExactly("2026-03-01");
      assertFiltersAreRight(hive);
      List<Copies.Pair> pairs = new ArrayList<>(project.pairs());
      pairs.add(
          new Copies.Pair(shop, "founded", project.view("founded").replace(".", "__merged.")));
      Copies.assertEqual(hive, pairs);
    }
    further.run();

    shop.execute(
        "SET binlog_row_image = MINIMAL",
        "UPDATE orders SET created_at = '1999-09-09' WHERE id = 6");
    project.run("sync");
    project.assertViewsEqualSources();
    project.run("merge");
    assertThat(parts("orders").stream().filter(part -> !before.contains(part)))
        .map(Part::period)
        .containsExactly("0000-00-00", "1999-09-01", "2026-01-01", "2026-04-01");
    project.assertViewsEqualSources();
    further.run();
  }

  private void assertFiltersAreRight(Copies.Engine engine) {
    String view = project.view("orders");
    assertThat(
            engine.query(
                "SELECT id FROM %s WHERE created_at_month IN ('0001-01-01', '1582-10-01', '2026-04-01', '9999-12-01') OR created_at_month IS NULL"
                    .formatted(view)))
        .map(row -> row.get(0))
        .containsExactlyInAnyOrder("-2", "-3", "-4", "-5", "-6", "3");
  }

  @Test
  void aWrongColumnIsRefusedBeforeAnythingIsCopied() {
    createShop();
    partition("orders: {column: made_at, by: month}");
    assertThat(project.attempt("sync").expect(2).err())
        .contains("its column made_at does not exist", "(created_at)");
    partition("orders: {column: total, by: month}");
    assertThat(project.attempt("sync").expect(2).err())
        .contains("its column total is a int", "not a date");
    partition("orders: created_at");
    assertThat(project.attempt("sync").expect(2).err()).contains("Write it like shop.orders: {");
    partition("orders: {column: created_at, by: week}");
    assertThat(project.attempt("sync").expect(2).err())
        .contains("'week' is not a period", "day, month or year");
    partition("orders: {column: created_at, by: month}");
    project.set(source, "hash_key", "0123456789abcdef0123");
    for (String rule : List.of("hash", "exclude")) {
      project.set(
          source, "columns", "{%s.orders: {%s: [created_at]}}".formatted(shop.name(), rule));
      assertThat(project.attempt("sync").expect(2).err())
          .contains("created_at is hashed or left out");
    }
  }

  @Tag("long")
  @Test
  void theRuleAndTheColumnMayChangeWithoutANewCopy() {
    createShop();
    project.set("history", "true");
    Mart mart = Mart.both().get(0);
    project.target(mart).run("sync");
    partition("orders: {column: created_at, by: year}");
    syncAndExpect("created_at_year", 5);
    partition("orders: {column: created_at, by: month}");
    syncAndExpect("created_at_month", 7);

    List<Part> before = parts("orders");
    shop.execute("ALTER TABLE orders RENAME COLUMN created_at TO placed_at");
    syncAndExpect("placed_at_month", 7);
    assertThat(project.run("check"))
        .contains("has no column created_at, and stays partitioned by placed_at");
    partition("orders: {column: placed_at, by: month}");
    syncAndExpect("placed_at_month", 7);
    assertThat(parts("orders")).isEqualTo(before);

    project.set(source, "partition", null);
    syncAndExpect("placed_at__raw", 1);
    partition("orders: {column: placed_at, by: day}");
    syncAndExpect("placed_at_day", 8);
    shop.execute("ALTER TABLE orders DROP COLUMN placed_at", "DELETE FROM orders WHERE id = 1");
    syncAndExpect("total", 1);
    assertThat(project.run("check")).contains("its column placed_at does not exist");
    assertThat(project.copiedAgain(source)).isEmpty();
    project.assertEqualsSources(mart);

    shop.execute("ALTER TABLE orders ADD placed_at DATE DEFAULT '2020-02-02'");
    syncAndExpect("placed_at_day", 1);
    shop.execute("TRUNCATE orders", "INSERT INTO orders VALUES (1, 1, '2021-01-01')");
    syncAndExpect("placed_at_day", 0);
    project.run("verify");
  }

  @Tag("long")
  @Test
  void cascadesShardsAndDroppedTablesKeepThePeriod() {
    String[] tables = {
      "CREATE TABLE customers (id INT PRIMARY KEY)",
      "CREATE TABLE orders (id INT PRIMARY KEY, created_at DATE, customer INT, FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE)",
      "INSERT INTO customers VALUES (1), (2)",
      "INSERT INTO orders VALUES (1, '2026-01-05', 1), (2, '2026-02-05', 1), (3, '2026-02-06', 2)"
    };
    shop = Schema.create(TestServers.mariaDb(), "east", tables);
    Schema west = Schema.create(TestServers.mariaDb(), "west", tables);
    project = new Project(folder);
    source = project.source(shop);
    String other = project.source(west);
    String all = Project.uniqueName("all");
    String rule = "{\"*.*\": {column: created_at, by: month}}";
    project.set(
        "shards", "{%s: [%s.%s, %s.%s]}".formatted(all, source, shop.name(), other, west.name()));
    project.set(source, "partition", rule).run("sync");
    try (Hive hive = new Hive()) {
      assertThat(columns(hive, all + ".orders")).endsWith("combline_source");
      shop.execute("DELETE FROM customers WHERE id = 1");
      project.set(other, "partition", rule).run("sync");
      String february = "SELECT id FROM %s.orders WHERE created_at_month = '2026-02-01'";
      assertThat(hive.query(february.formatted(all)))
          .map(row -> row.get(0))
          .containsExactlyInAnyOrder("2", "3", "3");

      project.set("shards", null);
      shop.execute("DROP TABLE orders");
      project.run("sync");
      assertThat(hive.query(february.formatted(source + "_" + shop.name() + "__dropped")))
          .containsExactly(List.of("3"));
    }
  }

  private void syncAndExpect(String lastColumn, int partCount) {
    project.run("sync");
    assertThat(parts("orders")).hasSize(partCount);
    try (Hive hive = new Hive()) {
      assertThat(columns(hive, project.view("orders"))).endsWith(lastColumn);
      Copies.assertEqual(hive, List.of(new Copies.Pair(shop, "orders", project.view("orders"))));
    }
  }

  /** {@code -Dcombline.days=7305} tries twenty years. */
  @Tag("long")
  @Test
  void manyPeriods() {
    int days = Integer.getInteger("combline.days", 1100);
    createShop();
    shop.execute(
        "TRUNCATE orders",
        "INSERT INTO orders SELECT n, '2006-01-01' + INTERVAL n - 1 DAY, n FROM "
            + Schema.numbers(days));
    partition("orders: {column: created_at, by: day}");
    project.run("sync");
    shop.execute("UPDATE orders SET total = 0 WHERE id = 100");
    project.run("sync");
    project.run("merge");

    assertThat(parts("orders")).hasSize(days);
    try (Hive hive = new Hive()) {
      assertThat(
              periodsRead(hive, "orders", project.view("orders"), "created_at_day = '2006-04-10'"))
          .containsExactly("2006-04-10");
    }
    project.assertViewsEqualSources();
  }

  @Tag("long")
  @Test
  void checkSuggestsPartitionsForALargeTable() {
    Schema large =
        Schema.create(
            TestServers.mariaDb(),
            "large",
            "CREATE TABLE events (updated_at DATE, created_at DATE) ENGINE = MyISAM",
            "INSERT INTO events SELECT NULL, NULL FROM " + Schema.numbers(1_000_000),
            "CREATE TABLE small (created_at DATE)");
    Project suggested = new Project(folder);
    suggested.source(large);
    assertThat(suggested.run("check"))
        .contains("partition: {%s.events: {column: created_at, by: month}}".formatted(large.name()))
        .doesNotContain(".small is large");
  }
}
