package io.combline.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import io.combline.core.model.Table;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Live views that read some parts without a join, and skip parts by a filter on the key. */
class ManyPartsIT {
  private static final int ROWS = 1000;
  private static final Pattern PART = Pattern.compile("_base@part=\\d+");

  /** The type of a key's first column, and its value for a number n, with which it rises. */
  private record Key(String type, String value) {
    String of(int n) {
      return value.replace("n", Integer.toString(n));
    }
  }

  private static final Map<String, Key> KEYS =
      Map.of(
          "ints", new Key("INT", "2147483647 - (1000 - n) * 4000000"),
          "huge", new Key("BIGINT UNSIGNED", "9223372036854775307 + CAST(n AS DECIMAL(20))"),
          "amounts", new Key("DECIMAL(3,2)", "CAST((n * 1.99 - 991) / 100 AS DECIMAL(3,2))"));

  @TempDir Path folder;

  private Schema shop;
  private Project project;
  private String source;

  @Test
  void aFilterOnTheKeyReadsFewPartsAndAChangeToAnyPartShows() {
    split(TestServers.cluster().hiveUrl());
    change(ROWS - 1);
    try (Hive hive = new Hive()) {
      for (String table : KEYS.keySet()) {
        String query = "SELECT * FROM " + project.view(table);
        assertThat(partsRead(hive, query)).isEqualTo(parts(table).size()).isGreaterThan(6);
        assertThat(partsRead(hive, query + " WHERE id = " + key(table, 400)))
            .as(table)
            .isLessThan(4);
      }
      assertStatistics(hive);
      assertJoinsByKey(hive);
      assertRight(hive);
      change(3);
      assertRight(hive);
    }
  }

  @Tag("long")
  @Test
  void hive3AndSparkGetTheSameRows() {
    split(TestServers.hive3().url());
    try (Hive hive = new Hive(TestServers.hive3().url());
        Spark spark = new Spark()) {
      assertStatistics(hive);
      for (int n : List.of(ROWS - 1, 600, 3)) {
        change(n);
        assertRight(hive);
        assertRight(spark);
      }
    }
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"PRIMARY KEY", "UNIQUE"})
  void manyChangesDoNotMakeHiveShuffleTheBase(String key) {
    shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id BIGINT %s, n INT, note TEXT)".formatted(key));
    shop.execute("INSERT INTO t SELECT seq, 0, md5(seq) FROM seq_1_to_1000000");
    project = new Project(folder, TestServers.cluster().hiveUrl()).set("merge", "{rows: 10000000}");
    project.source(shop);
    project.run("sync");
    shop.execute("UPDATE t SET n = 1 WHERE id % 2 = 0");
    project.run("sync");
    String query = "SELECT count(*), sum(n) FROM " + project.view("t");
    try (Hive hive = new Hive()) {
      assertThat(hive.query("EXPLAIN " + query).toString())
          .contains("Map Join")
          .doesNotContain("Merge Join");
      assertThat(hive.query(query)).containsExactly(List.of("1000000", "500000"));
    }
  }

  /** Makes tables of several parts, one without a key, and one whose key has a zero date. */
  private void split(String hiveUrl) {
    shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE bag (n INT, note TEXT)",
            "CREATE TABLE days (day DATE, n INT, note TEXT, PRIMARY KEY (day, n))");
    KEYS.forEach(
        (table, key) ->
            shop.execute(
                "CREATE TABLE %s (id %s PRIMARY KEY, n INT, note TEXT)"
                    .formatted(table, key.type())));
    project = new Project(folder, hiveUrl).set("merge", "{part_size: 8KiB}");
    source = project.source(shop);
    project.run("sync");
    String numbers = Schema.numbers(ROWS);
    KEYS.forEach(
        (table, key) ->
            shop.execute(
                "INSERT INTO %s SELECT %s, n, 'new' FROM %s"
                    .formatted(table, key.value(), numbers)));
    shop.execute(
        "INSERT INTO bag SELECT nullif(n DIV 2, 1), if(n > 2, 'new', NULL) FROM " + numbers,
        "SET sql_mode = ''",
        "INSERT INTO days SELECT if(n = 1, '0000-00-00', '2020-01-01'), n, 'new' FROM " + numbers);
    project.run("sync");
    project.run("merge");
  }

  /** Updates one row and deletes its neighbour. The table without a key gets no delete at first. */
  private void change(int n) {
    for (String table : KEYS.keySet()) {
      shop.execute(
          "UPDATE %s SET note = 'changed' WHERE n = %d".formatted(table, n),
          "DELETE FROM %s WHERE n = %d".formatted(table, n - 1));
    }
    shop.execute(
        "UPDATE days SET note = 'changed at %d' WHERE n %% 3 = %1$d %% 3".formatted(n),
        n == ROWS - 1
            ? "INSERT INTO bag VALUES (7, 'new'), (0, 'zero')"
            : "DELETE FROM bag WHERE n IS NULL OR n = 7 ORDER BY n LIMIT 3");
    project.run("sync");
  }

  /**
   * The views have the source's rows, and filters on the key find the rows that they find there.
   */
  private void assertRight(Copies.Engine engine) {
    Copies.assertEqual(engine, project.pairs());
    String query = KEYS.keySet().stream().map(this::filters).collect(joining(" UNION ALL "));
    assertThat(engine.query(query.replace("@", project.view("bag").replace("bag", ""))))
        .containsExactlyInAnyOrderElementsOf(shop.query(query.replace("@", "")))
        .isNotEmpty();
  }

  /** Hive tries to prune one side's partitions by the keys that the other side has left. */
  private void assertJoinsByKey(Hive hive) {
    String query =
        KEYS.keySet().stream()
            .map(
                "SELECT a.n, b.note FROM @%1$s a JOIN @%1$s b ON a.id = b.id WHERE b.n IN (5, 999)"
                    ::formatted)
            .collect(joining(" UNION ALL "));
    assertThat(hive.query(query.replace("@", project.view("bag").replace("bag", ""))))
        .containsExactlyInAnyOrderElementsOf(shop.query(query.replace("@", "")))
        .isNotEmpty();
  }

  private String filters(String table) {
    String firstOfPart = parts(table).get(3).lowest().get(0);
    String lastOfPart = parts(table).get(4).highest().get(0);
    return List.of(
            "id = " + firstOfPart,
            "id >= %s AND id < %s".formatted(lastOfPart, key(table, 900)),
            "(id IN (%s, %s) OR id > %s)".formatted(key(table, 2), key(table, 3), key(table, 996)))
        .stream()
        .map(filter -> "SELECT n, note FROM @%s WHERE %s".formatted(table, filter))
        .collect(joining(" UNION ALL "));
  }

  private String key(String table, int n) {
    return shop.query("SELECT " + KEYS.get(table).of(n)).get(0).get(0);
  }

  private void assertStatistics(Hive hive) {
    Part part = parts("ints").get(0);
    List<String> described =
        hive
            .query(
                "DESCRIBE FORMATTED %s.t%d_v%d_base PARTITION (part = %d)"
                    .formatted(
                        NameRule.internalDatabase(source),
                        table("ints").id(),
                        part.version(),
                        part.id()))
            .stream()
            .map(row -> String.join(" ", row).strip().replaceAll(" +", " "))
            .toList();
    assertThat(described).contains("numRows " + part.rows(), "rawDataSize " + part.rows() * 24);
  }

  private static long partsRead(Hive hive, String query) {
    String plan = hive.query("EXPLAIN DEPENDENCY " + query).toString();
    return PART.matcher(plan).results().map(found -> found.group()).distinct().count();
  }

  private List<Part> parts(String table) {
    return table(table).served().parts();
  }

  private Table table(String name) {
    return project.table(source, name);
  }
}
