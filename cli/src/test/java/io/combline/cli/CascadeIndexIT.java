package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Cascades into tables that are large enough to be scanned first, and to be indexed on disk. */
class CascadeIndexIT {
  private static final int PARENTS = 40_000;

  @TempDir Path folder;

  private Schema shop;
  private Project project;
  private String source;

  @BeforeEach
  void createShop() {
    shop =
        Schema.create(
            TestServers.mysql(),
            "shop",
            "CREATE TABLE parent (id INT PRIMARY KEY)",
            "INSERT INTO parent SELECT n FROM " + Schema.numbers(PARENTS));
    project =
        Project.withoutHive(folder)
            .set("block", "{interval: 100ms}")
            .set("monitor", "{enabled: false}")
            .target(Mart.postgres());
    source = project.source(shop);
  }

  private void createChild(String id, int rows) {
    shop.execute(
        "CREATE TABLE child (id VARCHAR(40) PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE SET NULL)",
        "INSERT INTO child SELECT %s, 1 + n %% %d FROM %s"
            .formatted(id, PARENTS, Schema.numbers(rows)));
  }

  private void assertEqualWithoutANewCopy() {
    assertThat(project.run("verify")).contains("child in pg is equal");
    assertThat(project.copiedAgain(source)).isEmpty();
  }

  @Test
  void scansAndThenAnIndexFindTheRowsWhereverTheyAreNow() {
    createChild("LPAD(n, 6, '0')", 3 * PARENTS);
    project.run("sync");

    // This scan must see the staged lines, which move rows to the parent and away from it.
    shop.execute(
        "UPDATE child SET p = 1 WHERE p = 2",
        "UPDATE child SET p = 3 WHERE p = 1 ORDER BY id DESC LIMIT 2",
        "DELETE FROM parent WHERE id = 1");
    project.run("sync");
    // No scan of the base finds a row that a partial row has moved.
    shop.execute(
        "SET binlog_row_image = MINIMAL",
        "UPDATE child SET p = 4 WHERE p = 5",
        "DELETE FROM parent WHERE id = 4");
    project.run("sync");
    project.run("merge");
    shop.execute(
        "UPDATE parent SET id = -id WHERE id IN (10, 11)",
        "DELETE FROM parent WHERE id BETWEEN 12 AND 30",
        "UPDATE child SET p = 40 WHERE p > 39900",
        "DELETE FROM parent WHERE id IN (3, 40)");
    project.run("sync");

    assertEqualWithoutANewCopy();
  }

  @Tag("long")
  @Test
  void withoutRoomForAnIndexEachCascadeScans() throws Exception {
    createChild("n", PARENTS / 4);
    project.run("sync");
    try (Spawned run = project.spawn("256m", "run")) {
      shop.execute("INSERT INTO child VALUES ('first', 1)");
      project.run("wait", "--until", "now");
      run.limitFileSize("300000");

      shop.execute("DELETE FROM parent WHERE id <= 3");

      run.awaitLog("scans its copy, for want of an index. Cannot spill to");
      project.run("sync");
    }
    assertEqualWithoutANewCopy();
  }

  /** Only Linux shows the files that a process holds without a name. */
  @EnabledOnOs(OS.LINUX)
  @Test
  void anIndexHasOnlyTheHashesOfAPrivateKey() throws IOException {
    createChild("CONCAT('secret', n)", 2000);
    project
        .set(source, "hash_key", "the-key-of-the-index-test")
        .set(source, "columns", "{%s.child: {hash: [id]}}".formatted(shop.name()))
        .run("sync");
    try (Running run = project.start("run")) {
      shop.execute("DELETE FROM parent WHERE id = 1", "INSERT INTO child VALUES ('secret', 2)");
      project.run("wait", "--until", "now");

      assertThat(openIndexes()).containsPattern("[0-9a-f]{64}").doesNotContain("secret");
    }
    assertEqualWithoutANewCopy();
  }

  private static String openIndexes() throws IOException {
    StringBuilder all = new StringBuilder();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.filter(CascadeIndexIT::isIndex).toList()) {
        all.append(new String(Files.readAllBytes(descriptor), StandardCharsets.ISO_8859_1));
      }
    }
    return all.toString();
  }

  private static boolean isIndex(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().contains("combline-index");
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
