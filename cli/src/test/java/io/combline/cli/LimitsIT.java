package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("long")
class LimitsIT {
  @TempDir Path folder;

  /** With a number of rows, a sync merges nothing, so the views read the staged lines. */
  private Project project() {
    return new Project(folder).set("merge", "{rows: 1000000000}");
  }

  private static void runInSmallHeap(Project project, String command) throws Exception {
    try (Spawned process = project.spawn("512m", command)) {
      process.awaitEnd().expect(0);
    }
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void aTransactionOfFiveMillionRows(Database server) throws Exception {
    Schema schema = Schema.create(server, "wide", "CREATE TABLE t (id INT PRIMARY KEY, text TEXT)");
    Project project = project();
    project.source(schema);
    project.run("sync");
    schema.execute(
        "INSERT INTO t SELECT n, REPEAT(MD5(n), 4) FROM "
            + Schema.numbers(5_000_000)
            + " ORDER BY n");

    runInSmallHeap(project, "sync");
    assertThat(project.status("t").get("unmerged").asLong()).isEqualTo(5_000_000);
    assertThat(Hive.once("SELECT count(*), sum(crc32(text)) FROM " + project.view("t")))
        .isEqualTo(schema.query("SELECT count(*), sum(crc32(text)) FROM t"));
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void rowsOf64Mebibytes(Database server) throws Exception {
    String text = "REPEAT('1234567\\n', 8 * 1024 * 1024)";
    Schema schema =
        Schema.create(
            server,
            "huge",
            "CREATE TABLE t (id INT PRIMARY KEY, text LONGTEXT, bytes LONGBLOB)",
            "INSERT INTO t VALUES (1, " + text + ", '')");
    Project project = project();
    project.source(schema);
    runInSmallHeap(project, "sync");
    schema.execute(
        "INSERT INTO t VALUES (2, '', " + text + ")", "UPDATE t SET id = 3 WHERE id = 2");
    runInSmallHeap(project, "sync");

    String query = "SELECT id, md5(text), md5(bytes) FROM ";
    List<List<String>> expected = schema.query(query + "t");
    assertThat(Hive.once(query + project.view("t"))).containsExactlyInAnyOrderElementsOf(expected);
    project.run("merge");
    assertThat(Hive.once(query + project.view("t"))).containsExactlyInAnyOrderElementsOf(expected);
    project.run("verify");
  }
}
