package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only the log shows that a partition has rows which belong in another. */
@Tag("long")
class MisplacedRowsIT {
  private final Mart mart = Mart.postgres();

  @Test
  void theyAreRememberedThroughRestartsWhileTheTableIsStale(@TempDir Path folder) {
    Schema shop =
        Schema.create(
            TestServers.mysql(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY RANGE (id)"
                + " (PARTITION a VALUES LESS THAN (10), PARTITION b VALUES LESS THAN (20),"
                + " PARTITION c VALUES LESS THAN (30), PARTITION d VALUES LESS THAN (40))",
            "CREATE TABLE other (id INT PRIMARY KEY)",
            "INSERT INTO t VALUES (1), (25), (35)",
            "INSERT INTO other VALUES (2), (26)");
    Project project = Project.withoutHive(folder).target(mart);
    project.source(shop);
    project.run("sync");

    shop.execute("ALTER TABLE t EXCHANGE PARTITION b WITH TABLE other WITHOUT VALIDATION");
    syncWithoutCopying(project);
    copyAndCompare(project);

    // This time the table goes stale with the name in its schema already.
    shop.execute("ALTER TABLE t DROP PARTITION a");
    syncWithoutCopying(project);
    copyAndCompare(project);

    shop.execute("ALTER TABLE t DROP PARTITION b");
    copyAndCompare(project);

    int recopies = project.status("t").get("recopies").asInt();
    shop.execute("ALTER TABLE t DROP PARTITION c");
    copyAndCompare(project);
    assertThat(project.status("t").get("recopies").asInt()).isEqualTo(recopies);
  }

  private static void syncWithoutCopying(Project project) {
    project.set("recopy", "{max_size: 1}").attempt("sync").expect(1);
    assertThat(project.status("t").get("state").asText()).isEqualTo("stale");
  }

  private void copyAndCompare(Project project) {
    project.set("recopy", "{max_size: 1GiB}").run("sync");
    project.assertEqualsSources(mart);
  }
}
