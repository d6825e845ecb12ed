package io.combline.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The change feed of a table with many rows, and of one with many columns. */
@Tag("long")
class ChangeSizesIT {
  @TempDir Path folder;
  private Project project;

  private Schema start(String... statements) {
    Schema shop = Schema.create(TestServers.mariaDb(), "shop", statements);
    project = new Project(folder).set("history", "true");
    project.source(shop);
    project.run("sync");
    return shop;
  }

  @Test
  void aMillionRowsAreComparedInASmallHeap() throws Exception {
    Schema shop =
        start(
            "CREATE TABLE t (id INT PRIMARY KEY, n INT, note VARCHAR(40), at DATETIME)",
            "INSERT INTO t SELECT seq, 0, md5(seq), '2020-01-01' + INTERVAL seq SECOND FROM seq_1_to_1000000");
    String copied = project.status().at("/sources/0/seqno").asText();
    shop.execute("UPDATE t SET n = 1 WHERE id % 100 = 0");
    project.run("sync");
    project.run("merge");
    assertThat(inSmallHeap(copied)).hasSize(10_000).allMatch(line -> line.contains("\"n\":1"));

    shop.execute("SET sql_log_bin = 0", "DELETE FROM t WHERE id = 1");
    project.run("recopy", "t");
    assertThat(inSmallHeap(copied))
        .hasSize(10_001)
        .filteredOn(line -> line.contains("delete"))
        .hasSize(1);
  }

  private List<String> inSmallHeap(String since) throws Exception {
    try (Spawned changes = project.spawn("192m", "changes", "t", "--since", since)) {
      return changes.awaitEnd().expect(0).out().lines().toList();
    }
  }

  @Test
  void partialRowsOfThreeHundredColumnsAreWholeInTheView() {
    String columns =
        IntStream.range(1, 300)
            .mapToObj(i -> "x%d INT DEFAULT %1$d".formatted(i))
            .collect(joining(", "));
    Schema shop =
        start(
            "CREATE TABLE t (id INT PRIMARY KEY, " + columns + ")",
            "INSERT INTO t (id) VALUES (1)");
    shop.execute(
        "SET binlog_row_image = MINIMAL", "UPDATE t SET x1 = NULL", "UPDATE t SET x299 = 0");
    project.run("sync");

    assertThat(
            Hive.once(
                "SELECT op, x1, x150, x299 FROM %s__changes WHERE op <> 'insert'"
                    .formatted(project.view("t"))))
        .map(List::toString)
        .containsExactlyInAnyOrder("[update, null, 150, 299]", "[update, null, 150, 0]");
  }
}
