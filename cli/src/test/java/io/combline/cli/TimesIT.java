package io.combline.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Part;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TimeEncoding;
import io.combline.hive.publish.HiveViews;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.TestServers;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Takes the dates and times that engines tend to alter through every encoding. */
@Tag("long")
class TimesIT {
  /** Hive runs in New York, and the test in Tehran. */
  private static final List<String> TIMES =
      List.of(
          "0001-01-01 00:00:00",
          "0001-01-01 00:00:01.000001",
          "1000-03-01 12:00:00.100000",
          "1582-10-04 23:59:59.999999",
          "1582-10-10 12:00:00",
          "1582-10-15 00:00:00",
          "1883-11-18 12:01:00",
          "1899-12-31 23:59:59.000500",
          "1948-05-02 01:30:00",
          "1948-09-12 00:30:00",
          "1969-12-31 23:59:59.999999",
          "1970-01-01 00:00:00",
          "2021-03-22 00:30:00",
          "2024-03-10 02:30:00.123456",
          "2024-03-10 03:30:00.123456",
          "2024-11-03 01:30:00",
          "9999-12-31 23:59:59.999999");

  /**
   * Spark runs in Tokyo, where this time is the same instant as one of the others. Its rows are
   * deleted, which must not delete the other's.
   */
  private static final String SKIPPED_IN_TOKYO = "1948-05-02 00:30:00";

  private static final List<String> TABLES = List.of("by_id", "by_time", "keyless", "partial");

  @TempDir Path folder;

  private Project project;
  private Schema shop;
  private String source;

  @Test
  void hive4ReadsCopiedStagedAndMergedTimes() {
    copyAndChange(TestServers.cluster().hiveUrl());
    try (Hive hive = new Hive()) {
      assertRight(hive);
      mergeInto(TimeEncoding.MICROS);
      assertRight(hive);
      String plan = hive.query("EXPLAIN " + select("by_id", "t > '2024-01-01'")).toString();
      assertThat(plan).as("the filter is on the stored column").contains("(c3 > TIMESTAMP'2024");
    }
  }

  @Test
  void hive3ReadsThemAndSoDoesHive4AfterAnUpgrade() {
    copyAndChange(TestServers.hive3().url());
    try (Hive hive = new Hive(TestServers.hive3().url())) {
      assertRightVectorizedOrNot(hive);
      mergeInto(TimeEncoding.TEXT);
      assertRightVectorizedOrNot(hive);
    }
    project.set("hive", "{url: \"" + TestServers.cluster().hiveUrl() + "\"}");
    shop.execute("DELETE FROM keyless WHERE t < '1583-01-01' LIMIT 3");
    project.run("sync");
    try (Hive hive = new Hive()) {
      assertRightVectorizedOrNot(hive);
      mergeInto(TimeEncoding.MICROS);
      assertRightVectorizedOrNot(hive);
    }
    assertThat(project.copiedAgain(source)).isEmpty();
  }

  @Test
  void sparkReadsWhatEitherHiveHas() {
    try (Spark spark = new Spark()) {
      copyAndChange(TestServers.hive3().url());
      assertRight(spark);
      mergeInto(TimeEncoding.TEXT);
      assertRight(spark);

      copyAndChange(TestServers.cluster().hiveUrl());
      declareInHive3();
      assertRight(spark);
      assertThat(spark.query(selectFromHistory("count(DISTINCT t)")))
          .containsExactly(List.of(Integer.toString(TIMES.size())));
      mergeInto(TimeEncoding.MICROS);
      declareInHive3();
      assertRight(spark);
    }
  }

  @Test
  void aHistoryBeginsWithTheTimesOfTheParts() {
    copyAndChange(TestServers.cluster().hiveUrl());
    String past = Project.uniqueName("past");
    project.run("as-of", project.status().at("/sources/0/seqno").asText(), "--into", past);
    List<Copies.Pair> pairs =
        shop.tables().stream()
            .map(table -> new Copies.Pair(shop, table, past + "." + table))
            .toList();
    try (Hive hive = new Hive()) {
      Copies.assertEqual(hive, pairs);
      project.run("merge");
      Copies.assertEqual(hive, pairs);
    }
  }

  /** Leaves each time in a part that the copy wrote, and in a staged line. */
  private void copyAndChange(String hiveUrl) {
    shop =
        Schema.create(
            TestServers.mariaDb(),
            "times",
            "CREATE TABLE by_id (id INT PRIMARY KEY, d DATE, t DATETIME(6))",
            "CREATE TABLE partial LIKE by_id",
            "CREATE TABLE keyless (id INT, d DATE, t DATETIME(6))",
            "CREATE TABLE by_time (id INT, d DATE, t DATETIME(6), PRIMARY KEY (t, d))",
            "CREATE TABLE zero_key LIKE by_time",
            "CREATE TABLE altered (id INT PRIMARY KEY, d DATE)",
            "SET sql_mode = ''",
            insert(Stream.concat(TIMES.stream(), Stream.of(SKIPPED_IN_TOKYO)).toList()),
            "INSERT INTO partial SELECT * FROM by_id",
            "INSERT INTO keyless SELECT 0, d, t FROM by_id",
            "INSERT INTO by_time SELECT * FROM by_id",
            "INSERT INTO zero_key SELECT * FROM by_id UNION ALL SELECT 0, '0000-00-00', '0000-00-00'",
            "INSERT INTO altered SELECT id, d FROM by_id WHERE d <> '1948-05-02'",
            "INSERT INTO by_id VALUES (100, NULL, NULL), (101, '2019-02-00', '0000-00-00')");
    project = new Project(folder, hiveUrl).set("merge", "{part_size: 16kB}");
    project.set("history", "[\"" + shop.name() + ".*\"]");
    source = project.source(shop);
    project.run("sync");

    List<String> changes = new ArrayList<>(List.of("SET sql_mode = ''"));
    Stream.concat(TABLES.stream(), Stream.of("zero_key"))
        .forEach(t -> changes.add("DELETE FROM " + t + " WHERE t = '" + SKIPPED_IN_TOKYO + "'"));
    changes.addAll(
        List.of(
            "INSERT INTO by_id SELECT id + 200, d, t FROM by_id",
            "INSERT INTO keyless SELECT * FROM keyless",
            "DELETE FROM keyless WHERE t < '1900-01-01' ORDER BY t LIMIT 9",
            "UPDATE by_time SET id = -id WHERE id % 2 = 0",
            "INSERT INTO by_time SELECT seq + 1000, '1500-01-01', '1582-01-01' + INTERVAL seq * 13 HOUR"
                + " FROM seq_1_to_2000",
            "UPDATE zero_key SET id = id + 50 WHERE id % 2 = 0",
            "SET binlog_row_image = MINIMAL",
            "UPDATE partial SET d = '1582-10-11' WHERE id % 2 = 0",
            "UPDATE partial SET t = '2024-03-10 02:00:00.5' WHERE id % 3 = 0",
            "SET binlog_row_image = FULL, sql_mode = 'STRICT_ALL_TABLES'",
            "ALTER TABLE altered MODIFY d DATETIME(6), ADD old DATE DEFAULT '1582-10-10',"
                + " ADD gap DATETIME(1) DEFAULT '2024-03-10 02:30:00.5',"
                + " ADD usual DATETIME DEFAULT '2024-05-06 07:08:09', ADD day DATE DEFAULT '2024-05-06'",
            "INSERT INTO altered VALUES (100, '1582-10-10 01:02:03.4', NULL, NULL, NULL, NULL)"));
    shop.execute(changes.toArray(String[]::new));
    project.run("sync");
    assertThat(project.copiedAgain(source)).isEmpty();
  }

  private static String insert(List<String> times) {
    return IntStream.range(0, times.size())
        .mapToObj(i -> "(%d, '%.10s', '%s')".formatted(i + 1, times.get(i), times.get(i)))
        .collect(joining(", ", "INSERT INTO by_id VALUES ", ""));
  }

  private void mergeInto(TimeEncoding times) {
    project.run("merge");
    for (Table table : project.state(source).sourceTables()) {
      TableFileSet files = table.served();
      assertThat(files.newest().layout().times()).isEqualTo(times);
      assertThat(files.parts()).allMatch(part -> part.version() == files.newest().number());
      if (table.name().table().equals("by_time")) {
        assertThat(
                files.parts().stream()
                    .sorted(Comparator.comparing((Part part) -> part.lowest().get(0)))
                    .flatMap(part -> Stream.of(part.lowest().get(0), part.highest().get(0))))
            .as("the bounds of the parts")
            .hasSizeGreaterThan(2)
            .isSorted()
            .startsWith(TIMES.get(0))
            .endsWith(TIMES.get(TIMES.size() - 1));
      }
    }
  }

  /** Spark 3.5 cannot use the metastore of Hive 4, so the same objects are made in Hive 3's. */
  private void declareInHive3() {
    HiveSettings hive3 = new HiveSettings(TestServers.hive3().url(), null, null);
    URI location = URI.create(project.storage() + "/" + source);
    try (HiveViews views = new HiveViews(hive3, source, location, commit -> Optional.empty())) {
      views.reconcile(project.state(source));
    }
  }

  private void assertRightVectorizedOrNot(Hive hive) {
    for (boolean vectorized : List.of(false, true)) {
      hive.query("SET hive.vectorized.execution.enabled=" + vectorized);
      assertRight(hive);
    }
  }

  /** The views have the source's rows, and filters, windows and joins give what they give there. */
  private void assertRight(Copies.Engine engine) {
    Copies.assertEqual(engine, project.pairs());
    String times = TIMES.stream().map(time -> "TIMESTAMP '" + time + "'").collect(joining(", "));
    String dates = TIMES.stream().map("DATE '%.10s'"::formatted).collect(joining(", "));
    List<String> queries =
        List.of(
            select("by_id", "t IN (" + times + ") AND d IN (" + dates + ")"),
            select("by_id", "t BETWEEN '1582-10-05 00:00:00' AND '2024-03-10 03:00:00'"),
            select("by_id", "d > DATE '1582-10-04' AND d < DATE '1582-10-15'"),
            select("by_id", "t = TIMESTAMP '2024-03-10 02:30:00.123456'"),
            select(
                "altered",
                "old = DATE '1582-10-10' AND gap = TIMESTAMP '2024-03-10 02:30:00.5'"
                    + " AND usual = TIMESTAMP '2024-05-06 07:08:09' AND day = DATE '2024-05-06'"),
            "SELECT rank() OVER (PARTITION BY d ORDER BY t) AS id FROM " + view("keyless"),
            "SELECT a.id FROM %s a JOIN %s b ON a.t = b.t AND a.d = b.d"
                .formatted(view("by_id"), view("by_time")));
    String all =
        IntStream.range(0, queries.size())
            .mapToObj(i -> "SELECT %d AS query, id FROM (%s) q".formatted(i, queries.get(i)))
            .collect(joining(" UNION ALL "));
    List<String> expected =
        shop.query(all.replace(source + "_", "")).stream().map(String::valueOf).sorted().toList();
    assertThat(engine.query(all).stream().map(String::valueOf).sorted().collect(joining()))
        .isEqualTo(String.join("", expected));
  }

  private String view(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private String select(String table, String condition) {
    return "SELECT id FROM " + view(table) + " WHERE " + condition;
  }

  private String selectFromHistory(String value) {
    return "SELECT " + value + " FROM " + view("keyless__history");
  }
}
