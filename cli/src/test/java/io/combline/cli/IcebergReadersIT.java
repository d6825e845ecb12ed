package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.sandbox.Cluster;
import io.combline.sandbox.Hive3;
import io.combline.sandbox.TestServers;
import io.combline.sandbox.ThriftHive;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sakila and some odd values in both formats, as other engines read them through each catalog. */
@Tag("long")
class IcebergReadersIT {
  @TempDir Path folder;

  private final Random random = new Random(3);
  private Schema sakila;
  private Schema odd;
  private Project project;
  private String source;

  private void create(Project chosen) {
    sakila = SakilaIT.load();
    odd =
        Schema.create(
            sakila.server(),
            "odd",
            "SET sql_mode = ''",
            "CREATE TABLE t (id INT PRIMARY KEY, day DATE, time DATETIME(6), _deleted BIGINT UNSIGNED, x FLOAT, note TEXT, gone INT)",
            "INSERT INTO t SELECT n + 10, '2024-01-31' + INTERVAL n DAY, NULL, n, 0.1, '', 1 FROM "
                + Schema.numbers(100),
            """
            INSERT INTO t VALUES (1, '0001-01-01', '0001-01-01 00:00:00', 18446744073709551615, 3.4e38, 'a\\nb\\\\\\1😀', 1),
            (2, '1582-10-10', '1582-10-10 12:00:00.000001', 0, NULL, NULL, 1),
            (3, '9999-12-31', '9999-12-31 23:59:59.999999', 0, 0, ' ', 1),
            (4, '0000-00-00', '2024-03-31 02:30:00', 0, 0, 'NULL', 1)
            """,
            "CREATE TABLE bag (n INT)",
            "INSERT INTO bag SELECT n % 10 FROM " + Schema.numbers(100));
    project = chosen;
    source = project.source(sakila, odd);
    project.set(source, "partition", "{%s.t: {column: day, by: month}}".formatted(odd.name()));
  }

  /** Leaves deletes of format 2 in the tables, and then those of format 3. */
  private void assertReadsBothFormats(IntFunction<Lake> lakes, Consumer<List<Copies.Pair>> check) {
    project.target(lakes.apply(2)).run("sync");
    Map<Integer, String> changes =
        Map.of(
            2, "ALTER TABLE t MODIFY id BIGINT, DROP gone, RENAME COLUMN x TO y, ADD more DATE",
            3, "RENAME TABLE bag TO sack, sack TO renamed");
    for (int format = 2; format <= 3; format++) {
      for (int i = 0; i < 20; i++) {
        sakila.transact(SakilaIT.trade(random));
      }
      odd.execute(
          "SET sql_mode = ''",
          "DELETE FROM bag WHERE n = 1 LIMIT 2",
          "UPDATE t SET note = 'new' WHERE id = 5" + format,
          changes.get(format));
      project.target(lakes.apply(format)).run("sync");
      check.accept(project.pairs(lakes.apply(format)));
    }
    assertThat(project.run("verify")).contains(" in lake is equal");
  }

  private static void assertEqual(
      PipedReader reader, List<Copies.Pair> pairs, Function<String, String> question) {
    assertThat(pairs).hasSize(18);
    SoftAssertions.assertSoftly(
        softly ->
            pairs.forEach(
                pair ->
                    softly
                        .assertThat(reader.differences(pair, question.apply(pair.view())))
                        .as("%s", pair)
                        .isEmpty()));
  }

  private static Lake inMetastore(String uri, String warehouse, String prefix, int format) {
    return new Lake(
        Map.of("type", "hive", "uri", uri, "warehouse", warehouse), 0, 0, prefix, format);
  }

  @Test
  void pyIcebergReadsThroughARestCatalog() throws Exception {
    create(Project.withoutHive(folder));
    try (RestCatalog rest = new RestCatalog(Lake.jdbc(2));
        PipedReader python = PipedReader.pyIceberg(rest.uri())) {
      assertReadsBothFormats(rest::lake, pairs -> assertEqual(python, pairs, table -> table));
    }
  }

  @Test
  void sparkReadsThroughTheMetastoreOfHive3() {
    create(Project.withoutHive(folder));
    Hive3 hive = TestServers.hive3();
    String warehouse = TestServers.cluster().hdfsUri() + "/tests/" + Project.uniqueName("lake");
    try (Spark spark = new Spark()) {
      spark.query("SET spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog");
      spark.query("SET `spark.sql.catalog.lake.cache-enabled`=false");
      spark.query("SET spark.sql.session.timeZone=UTC");
      spark.query("USE lake");
      Copies.Engine withHiveTypes =
          sql ->
              spark.query(sql).stream()
                  .takeWhile(row -> !row.get(0).matches("|#.*"))
                  .map(row -> row.stream().map(text -> text.replace("_ntz", "")).toList())
                  .toList();
      assertReadsBothFormats(
          format -> inMetastore(hive.metastoreUri(), warehouse, "", format),
          pairs -> Copies.assertEqual(withHiveTypes, pairs));
    }
  }

  @Test
  void trinoReadsThroughTheMetastoreThatHasTheViews() throws Exception {
    try (ThriftHive hive = new ThriftHive(TestServers.newFolder("cluster"));
        PipedReader trino = PipedReader.trino()) {
      Cluster cluster = hive.cluster();
      create(new Project(folder, cluster.hiveUrl(), cluster.hdfsUri().toString(), "/combline"));
      String warehouse = cluster.hdfsUri() + "/lake";
      project.target(inMetastore(hive.metastoreUri(), warehouse, "", 2));
      assertThat(project.attempt("check").expect(1).toString()).contains("prefix: lake_");

      String catalog =
          "CREATE CATALOG %s USING %s WITH (\"hive.metastore.uri\" = '%s', \"fs.hadoop.enabled\" = 'true'%s)";
      trino.ask(catalog.formatted("lake", "iceberg", hive.metastoreUri(), ""));
      assertReadsBothFormats(
          format -> inMetastore(hive.metastoreUri(), warehouse, "lake_", format),
          pairs -> assertEqual(trino, pairs, table -> "SELECT * FROM lake." + table));

      project.run("merge");
      // A second set of tables is loaded from the parts that Hive has just written.
      Lake again = inMetastore(hive.metastoreUri(), warehouse, "again_", 2);
      project.target(again).run("sync");
      assertEqual(trino, project.pairs(again), table -> "SELECT * FROM lake." + table);
      trino.ask(
          catalog.formatted(
              "views",
              "hive",
              hive.metastoreUri(),
              ", \"hive.hive-views.enabled\" = 'true', \"hive.timestamp-precision\" = 'MICROSECONDS'"));
      assertViewsAreRightOrRefused(trino);
    }
  }

  private void assertViewsAreRightOrRefused(PipedReader trino) {
    String select = "SELECT * FROM views." + source + "_sakila";
    Copies.Pair withoutTimes = new Copies.Pair(sakila, "film_text", "");
    assertThat(trino.differences(withoutTimes, select + "__merged.film_text")).isEmpty();
    assertThatThrownBy(() -> trino.ask(select + "__merged.actor"))
        .hasMessageContaining("Failed analyzing stored view");
    assertThatThrownBy(() -> trino.ask(select + ".film_text"))
        .hasMessageContaining("Failed to translate Hive view");
  }
}
