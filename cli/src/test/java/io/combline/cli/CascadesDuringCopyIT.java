package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Table;
import io.combline.extractor.mysql.copy.ChunkReader;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cascades reach tables that are still being copied. */
class CascadesDuringCopyIT {
  private static final int PARENTS = 2000;

  @TempDir Path folder;

  private final Mart mart = Mart.postgres();
  private Schema shop;
  private Project project;
  private String source;
  private int rounds;

  /**
   * Whether keys are updated and the items refer to each other, which no copy in chunks survives.
   */
  private boolean needsSnapshots;

  /** The parents are copied first, and the others join the filter afterwards. */
  private void start(Database server, int items) {
    shop =
        Schema.create(
            server,
            "shop",
            "CREATE TABLE parent (id INT PRIMARY KEY)",
            """
            CREATE TABLE item (id INT PRIMARY KEY, owner INT, editor INT, twin INT,
              FOREIGN KEY (owner) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE,
              FOREIGN KEY (editor) REFERENCES parent (id) ON DELETE SET NULL ON UPDATE SET NULL,
              FOREIGN KEY (twin) REFERENCES item (id) ON DELETE %s)
            """
                .formatted(needsSnapshots ? "CASCADE" : "RESTRICT"),
            """
            CREATE TABLE keyed_by_parent (owner INT, seq INT, PRIMARY KEY (owner, seq),
              FOREIGN KEY (owner) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE)
            """,
            "CREATE TABLE tag (item INT, FOREIGN KEY (item) REFERENCES item (id) ON DELETE CASCADE)",
            "CREATE TABLE note (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES item (id) ON DELETE SET NULL)",
            "SET foreign_key_checks = 0",
            "INSERT INTO parent SELECT n FROM " + Schema.numbers(PARENTS),
            // The twins of the first half are in the second, and so in another chunk.
            "INSERT INTO item SELECT n, 1 + n %% %1$d, 1 + n * 7 %% %1$d, IF(%4$s AND n * 2 < %2$d, %2$d - n, NULL) FROM %3$s"
                .formatted(PARENTS, items, Schema.numbers(items), needsSnapshots),
            "INSERT INTO keyed_by_parent SELECT id, 1 FROM parent",
            "INSERT INTO tag SELECT 1 + id DIV 2 FROM parent",
            "INSERT INTO note SELECT id, id FROM parent");
    project =
        Project.withoutHive(folder)
            .set("block", "{interval: 100ms}")
            .set("monitor", "{enabled: false}")
            .target(mart);
    source = project.source(shop);
    project
        .set(source, "exclude", "['*.item', '*.keyed_by_parent', '*.tag', '*.note']")
        .run("sync");
    project.set(source, "exclude", null);
  }

  /** Each round takes other rows, and gives a deleted parent's key to a new one. */
  private void cascade() {
    int first = 1 + rounds++ * 4 % (PARENTS / 2);
    shop.execute("DELETE FROM parent WHERE id = " + first);
    if (needsSnapshots) {
      shop.execute(
          "UPDATE parent SET id = -id WHERE id = " + (first + 1),
          "UPDATE parent SET id = %d WHERE id = %d".formatted(first, first + 2));
    } else {
      shop.execute(
          "INSERT INTO parent VALUES (%d)".formatted(first),
          "UPDATE item SET owner = %d WHERE id = %d".formatted(first, PARENTS + first + 1));
    }
    shop.execute(
        "DELETE FROM item WHERE twin IS NULL ORDER BY id DESC LIMIT 1",
        "INSERT IGNORE INTO item VALUES (%d, %d, %d, NULL)"
            .formatted(-rounds, first + 4, first + 5));
  }

  private Optional<Table> item() {
    return project.state(source).sourceTables().stream()
        .filter(table -> table.name().table().equals("item"))
        .findFirst();
  }

  private void cascadeUntil(Predicate<Table> goal) {
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(100))
        .until(
            () -> {
              cascade();

              return item().filter(goal).isPresent();
            });
  }

  private void assertEndsEqual() {
    project.set("copy", null).run("sync");
    project.assertEqualsSources(mart);
    cascade();
    project.run("sync");
    project.assertEqualsSources(mart);
  }

  private void assertEndsEqualWithOneCopyEach() {
    assertEndsEqual();
    assertThat(project.copiedAgain(source)).isEmpty();
  }

  @Tag("long")
  @Test
  void aCopyThatChunksCannotGetRightEndsAsASnapshot() {
    needsSnapshots = true;
    copyWhileCascading();
    assertEndsEqual();
  }

  @Test
  void whileTheChildrenAreCopied() {
    copyWhileCascading();
    assertEndsEqualWithOneCopyEach();
  }

  private void copyWhileCascading() {
    start(TestServers.mysql(), 2 * PARENTS);
    try (Running run = project.set("copy", "{rows_per_second: 3000}").start("run")) {
      await().atMost(Duration.ofMinutes(3)).until(() -> item().isPresent());
      cascadeUntil(item -> project.state(source).sourceTables().stream().allMatch(Table::current));
    }
    assertThat(rounds).as("the rounds of cascades").isGreaterThan(1);
  }

  @Test
  void acrossARestartInTheMiddleOfTheCopy() {
    start(TestServers.mariaDb(), 2 * PARENTS);
    try (Running run = project.set("copy", "{rows_per_second: 5}").start("run")) {
      await()
          .atMost(Duration.ofMinutes(3))
          .until(() -> item().filter(table -> table.copy() != null).isPresent());
      long before = project.state(source).seqno();
      cascadeUntil(table -> project.state(source).seqno() > before + 10);
    }
    assertThat(item().orElseThrow().state()).isEqualTo(Table.State.COPYING);
    cascade();
    assertEndsEqualWithOneCopyEach();
  }

  /** One chunk is read before the kill, and the other after it. */
  @Tag("long")
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void acrossAKillBetweenTwoChunks(Database server) throws Exception {
    start(server, 2 * ChunkReader.MAX_CHUNK_ROWS);
    // The second chunk must take longer than it takes to index and commit the first.
    project.set("copy", "{connections: 1, rows_per_second: 10000}");
    try (Spawned run = project.spawn("512m", "run")) {
      await().atMost(Duration.ofMinutes(3)).until(() -> item().isPresent());
      cascadeUntil(
          table ->
              table.current()
                  || (table.copy() != null && !table.copy().fileSet().parts().isEmpty()));
      run.signal("KILL");
      String log = run.awaitEnd().err();
      assertThat(item().orElseThrow().state()).as(log).isEqualTo(Table.State.COPYING);
    }
    cascade();
    assertEndsEqualWithOneCopyEach();
  }
}
