package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Part;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Merges that write several parts, and leave the others alone. */
class RangeMergeIT {
  private static final int ROWS = 1500;

  /** By table: the key's columns, and their values for a number n. */
  private static final Map<String, List<String>> KEYS =
      Map.of(
          "amounts", List.of("a DECIMAL(20,2), b BIGINT", "(n - 700) / 100, -n"),
          "tenants", List.of("a TINYINT, b BINARY(16)", "IF(n % 2, 5, n % 20 - 9), UNHEX(MD5(n))"),
          "times",
              List.of(
                  "a DATE, b DATETIME(6)",
                  "'1582-10-01' + INTERVAL n DIV 100 DAY, '2021-03-14 02:30:00' + INTERVAL n % 100 MICROSECOND"),
          "words",
              List.of(
                  "a VARCHAR(20), b INT",
                  "CONCAT(ELT(n % 6 + 1, 'a', 'B', '😀', '～', '\\n;', CONCAT(CHAR(39), '${x}')), n), n"));

  @Test
  void everyKindOfKeyIsSplitAndThenMergedByRange(@TempDir Path folder) {
    Schema shop = Schema.create(TestServers.mariaDb(), "shop");
    KEYS.forEach(
        (table, key) ->
            shop.execute(
                "CREATE TABLE %s (%s, n INT, note TEXT, PRIMARY KEY (a, b))"
                    .formatted(table, key.get(0)),
                "INSERT INTO %s SELECT %s, n, 'new' FROM %s"
                    .formatted(table, key.get(1), Schema.numbers(ROWS))));
    Project project = new Project(folder).set("merge", "{part_size: 16KiB, grace: 0s}");
    String source = project.source(shop);
    project.run("sync");

    KEYS.keySet().forEach(table -> shop.execute("DELETE FROM " + table + " WHERE n % 100 = 1"));
    project.run("sync");
    project.run("merge");
    Map<String, List<Part>> split = parts(project, source);
    split.forEach(
        (table, parts) ->
            assertThat(parts)
                .as(table)
                .hasSizeBetween(5, 7)
                .allMatch(part -> part.rows() > 150 && part.rows() < 350));

    KEYS.forEach(
        (table, key) ->
            shop.execute(
                "UPDATE " + table + " SET note = 'changed' WHERE n = 1403",
                "INSERT INTO %s SELECT %s, n, 'added' FROM (SELECT 1501 n) one"
                    .formatted(table, key.get(1)),
                "SET binlog_row_image = MINIMAL",
                "UPDATE " + table + " SET note = 'partial' WHERE n = 1409"));
    project.run("sync");
    // As when the changes are too many for a map join.
    project.set(
        "hive", "{url: \"" + TestServers.cluster().hiveUrl() + "?hive.auto.convert.join=false\"}");
    project.run("merge");

    parts(project, source)
        .forEach(
            (table, parts) -> assertThat(parts).as(table).containsAnyElementsOf(split.get(table)));
    assertThat(project.status().findValues("unmerged")).allMatch(lines -> lines.asLong() == 0);
    project.assertViewsEqualSources();
  }

  @Test
  void aMergeIntoManyPartsWritesFewFilesForEach(@TempDir Path folder) throws IOException {
    Schema shop =
        Schema.create(TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)");
    Project project = new Project(folder).set("merge", "{part_size: 1KiB}");
    String source = project.source(shop);
    shop.execute("INSERT INTO t SELECT n FROM " + Schema.numbers(ROWS));
    project.run("sync");
    shop.execute("UPDATE t SET id = -id WHERE id % 3 = 0");
    project.run("sync");
    project.run("merge");

    assertThat(parts(project, source).get("t")).hasSizeBetween(90, 100);
    assertThat(Hdfs.files(project.storageFolder() + "/" + source + "/tables/1/v1/base"))
        .hasSizeLessThan(200);
    project.assertViewsEqualSources();
  }

  private static Map<String, List<Part>> parts(Project project, String source) {
    return project.state(source).sourceTables().stream()
        .collect(Collectors.toMap(table -> table.name().table(), table -> table.served().parts()));
  }
}
