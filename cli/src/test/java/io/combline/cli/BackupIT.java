package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the steps of docs/backup.md, while the source changes between them. */
@Tag("long")
class BackupIT {
  private final Mart mart = Mart.postgres();

  @TempDir Path folder;
  private Project project;
  private Schema shop;
  private String source;

  private BackupPage backUpAndGoOn(Project configured, Database server) throws Exception {
    shop =
        Schema.create(
            server,
            "shop",
            "CREATE TABLE orders (id INT PRIMARY KEY, n INT)",
            "CREATE TABLE gone (id INT PRIMARY KEY)",
            "INSERT INTO orders VALUES (1, 1), (2, 2)");
    project = configured.target(mart).set("monitor", "{enabled: false}");
    source = project.source(shop);
    project.run("sync");
    shop.execute("DROP TABLE gone");
    project.run("sync");
    BackupPage operator = new BackupPage(project.config(), project.storage(), source);
    operator.follow(BackupPage.steps("Back up"));

    shop.execute(
        "UPDATE orders SET n = 10 WHERE id = 1",
        "ALTER TABLE orders ADD note VARCHAR(9)",
        "CREATE TABLE later (id INT PRIMARY KEY)",
        "INSERT INTO later VALUES (1)");
    project.run("sync");
    project.run("merge", "orders");
    project.run("purge", "gone");
    assertThat(project.status().get("dropped")).isEmpty();
    shop.execute("INSERT INTO orders VALUES (3, 3, 'unread')");
    return operator;
  }

  private void assertRestored() {
    assertThat(project.status().get("dropped").findValuesAsText("table")).containsExactly("gone");
    shop.execute("DELETE FROM orders WHERE id = 2");
    project.run("sync");
    project.assertEqualsSources(mart);
  }

  @Test
  void aRestoreOnALocalDiskGoesOnFromTheLog() throws Exception {
    try (BackupPage operator = backUpAndGoOn(Project.withoutHive(folder), TestServers.mariaDb())) {
      operator.follow(BackupPage.steps("Restore"));
      assertRestored();
      assertThat(project.copiedAgain(source)).isEmpty();
    }
  }

  @Test
  void aRestoreOnHdfsRebuildsTheViewsAndLeavesNoGapInAHistory() throws Exception {
    try (BackupPage operator =
        backUpAndGoOn(new Project(folder).set("history", "[orders]"), TestServers.mariaDb())) {
      operator.follow(BackupPage.steps("Restore"));
      assertRestored();
      project.assertViewsEqualSources();
      assertThat(project.copiedAgain(source)).isEmpty();
      String history = project.view("orders").replaceFirst("orders", "orders__history");
      assertThat(
              project
                  .run(
                      "sql",
                      "--format",
                      "csv",
                      "SELECT DISTINCT n FROM " + history + " WHERE id = 1")
                  .lines())
          .contains("1", "10");
    }
  }

  @Test
  void aRestoredPostgresSourceIsHeldUntilItIsAccepted() throws Exception {
    try (BackupPage operator =
        backUpAndGoOn(Project.withoutHive(folder), TestServers.oldPostgres())) {
      List<String> steps = BackupPage.steps("Restore");
      int sync = steps.indexOf("combline sync");
      operator.follow(steps.subList(0, sync));
      assertThat(operator.type(steps.get(sync)).expect(1).err()).contains("is held");
      operator.follow(BackupPage.steps("A PostgreSQL source"));
      operator.follow(steps.subList(sync, steps.size()));
      assertRestored();
    }
    project.run("remove", source, "--yes");
  }
}
