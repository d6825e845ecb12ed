package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Table;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the default settings, a sync merges the tables whose views have become slow. */
class MergeCycleIT {
  private final Schema shop = Schema.create(TestServers.mariaDb(), "shop");
  private Project project;
  private String source;

  @BeforeEach
  void copy(@TempDir Path folder) {
    shop.execute(
        "CREATE TABLE busy (id INT PRIMARY KEY, n INT)",
        "INSERT INTO busy SELECT n, 0 FROM " + Schema.numbers(50),
        "CREATE TABLE idle LIKE busy",
        "INSERT INTO idle VALUES (1, 0), (2, 0)");
    project = new Project(folder);
    source = project.source(shop);
    project.run("sync");
  }

  @Test
  void syncMergesATableWithLinesInManyVersions() {
    alterAndSync(3);
  }

  @Tag("long")
  @Test
  void syncMergesAfterFortyAlters() {
    alterAndSync(40);
  }

  @Tag("long")
  @Test
  void aFailedMergeDoesNotFailTheSync() throws IOException {
    alter(3);
    String base =
        "%s/%s/tables/%d/v4/base".formatted(project.storage(), source, table("busy").id());
    Hdfs.fileSystem().createNewFile(new org.apache.hadoop.fs.Path(base));
    project.run("sync");

    assertThat(project.status("busy").get("merge_error").isNull()).isFalse();
    assertThat(table("busy").requireServed().versions()).hasSize(4);
    project.assertViewsEqualSources();
  }

  private void alter(int alters) {
    for (int i = 1; i <= alters; i++) {
      String add = " ADD added%1$d INT DEFAULT %1$d".formatted(i);
      shop.execute(
          "UPDATE busy SET n = n + 1 WHERE id <= " + i,
          "ALTER TABLE busy" + add,
          "ALTER TABLE idle" + add);
    }
    shop.execute("UPDATE idle SET n = 1 WHERE id = 1");
  }

  private Table table(String name) {
    return project.table(source, name);
  }

  private void alterAndSync(int alters) {
    alter(alters);
    project.run("sync");

    assertThat(table("busy").requireServed().versions()).hasSize(1);
    assertThat(table("busy").requireServed().segments()).isEmpty();
    assertThat(table("idle").requireServed().versions()).hasSize(1 + alters);
    project.assertViewsEqualSources();
  }
}
