package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Part;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without Hive, Combline merges the tables itself, so that storage keeps all their rows. */
class LocalMergeIT {
  @TempDir Path folder;

  private final Mart mart = Mart.postgres();
  private Schema shop;
  private Project project;
  private String source;

  private void start(String merge, String... statements) {
    shop = Schema.create(TestServers.mariaDb(), "shop", statements);
    project =
        Project.withoutHive(folder)
            .target(mart)
            .set("merge", merge)
            .set("monitor", "{enabled: false}");
    source = project.source(shop);
    project.run("sync");
  }

  private TableFileSet served(String name) {
    return project.table(source, name).served();
  }

  private void assertALateTargetLoadsFromStorage() {
    project.target(Mart.singleStore()).run("sync");
    Mart.both().forEach(project::assertEqualsSources);
    assertThat(project.state(source).sourceTables()).map(Table::recopies).containsOnlyNulls();
  }

  @Test
  void aLateTargetGetsEveryKindOfTableFromTheMergedBase() throws IOException {
    start(
        "{grace: 0s, part_size: 4KiB}",
        "CREATE TABLE t (id INT PRIMARY KEY, day DATE, note TEXT, secret TEXT)",
        "INSERT INTO t SELECT seq, '2020-01-01', 'old', 'dropped-value' FROM seq_1_to_400",
        "CREATE TABLE bag (note TEXT)",
        "INSERT INTO bag VALUES ('a'), ('a'), ('deleted-value')",
        "CREATE TABLE emptied (id INT PRIMARY KEY)",
        "INSERT INTO emptied VALUES (1)",
        "CREATE TABLE swapped (id INT PRIMARY KEY)");
    shop.execute(
        "ALTER TABLE t DROP secret, ADD n INT DEFAULT 7",
        "DELETE FROM bag WHERE note <> 'a'",
        "DELETE FROM emptied",
        "CREATE TABLE _swapped_gho LIKE swapped",
        "ALTER TABLE _swapped_gho ADD n INT",
        "INSERT INTO _swapped_gho VALUES (1, 1)",
        "SET sql_mode = '', binlog_row_image = MINIMAL",
        "UPDATE t SET day = '0000-00-00' WHERE id % 50 = 0");
    assertThat(storedText()).contains("dropped-value", "deleted-value");
    assertThat(project.run("purge"))
        .contains("Merged 8 staged lines of " + shop.name() + ".t", "_swapped_gho");
    assertThat(storedText()).doesNotContain("dropped-value", "deleted-value");
    assertThat(served("emptied").parts()).isEmpty();

    List<Part> before = served("t").parts();
    shop.execute(
        "UPDATE t SET note = 'new' WHERE id = 200",
        "RENAME TABLE swapped TO _swapped_del, _swapped_gho TO swapped",
        "DROP TABLE _swapped_del");
    project.run("sync");
    project.run("merge");
    assertThat(before)
        .hasSizeGreaterThan(3)
        .filteredOn(part -> !served("t").parts().contains(part))
        .hasSize(1);
    assertThat(project.status().findValues("unmerged")).allMatch(lines -> lines.asLong() == 0);
    assertALateTargetLoadsFromStorage();
  }

  private String storedText() throws IOException {
    List<String> texts = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of(project.storageFolder(), source, "tables"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        texts.add(Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    return String.join("\n", texts);
  }

  @Test
  void syncAndRunMergeWhatIsDueAndAFailureShowsInTheStatus() throws Exception {
    start(
        "{rows: 2}",
        "CREATE TABLE t (id INT PRIMARY KEY)",
        "CREATE TABLE blocked LIKE t",
        "CREATE TABLE quiet LIKE t");
    long id = project.table(source, "blocked").id();
    Path version =
        Files.createDirectories(Path.of(project.storageFolder(), source, "tables", "" + id, "v1"));
    Path obstacle = Files.createFile(version.resolve("base"));
    shop.execute(
        "INSERT INTO t VALUES (1), (2)",
        "INSERT INTO blocked VALUES (1), (2)",
        "INSERT INTO quiet VALUES (1)");
    project.run("sync");
    assertThat(Stream.of("t", "blocked", "quiet").map(name -> served(name).unmergedLines()))
        .containsExactly(0L, 2L, 1L);
    assertThat(project.run("status"))
        .contains("the last merge of " + shop.name() + ".blocked failed");
    assertThat(project.attempt("merge", "blocked").expect(3).err()).contains("Cannot merge");

    Files.delete(obstacle);
    project.run("merge", "blocked");
    assertThat(project.status("blocked").get("merge_error").isNull()).isTrue();
    try (Running run = project.set("block", "{interval: 200ms}").start("run")) {
      shop.execute("INSERT INTO quiet VALUES (2)");
      await().atMost(Duration.ofMinutes(2)).until(() -> !served("quiet").parts().isEmpty());
    }
  }

  /** As Java objects, the table's rows and its changes would each take several times the heap. */
  @Tag("long")
  @Test
  void aTableThatIsLargerThanTheHeap() throws Exception {
    start(
        "{rows: 1000000000}",
        "CREATE TABLE t (id INT PRIMARY KEY, note CHAR(128))",
        "INSERT INTO t SELECT seq, SHA2(seq, 512) FROM seq_1_to_2000000");
    shop.execute(
        "SET binlog_row_image = MINIMAL", "UPDATE t SET note = SHA2(-id, 512) WHERE id % 2 = 0");
    project.run("sync");
    try (Spawned merge = project.spawn("256m", "merge")) {
      assertThat(merge.awaitEnd().expect(0).out()).contains("Merged 2,000,000 staged lines");
    }
    assertThat(served("t").parts()).allMatch(part -> part.bytes() < 128 << 20);
    assertThat(served("t").baseRows()).isEqualTo(2_000_000);
  }
}
