package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.TableFileSet;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the default settings, a sync merges the tables whose views have become slow. */
class MergeCycleIT {
  @TempDir Path folder;

  @Test
  void syncMergesATableWithLinesInManyVersions() {
    alterAndSync(3);
  }

  @Tag("long")
  @Test
  void syncMergesAfterFortyAlters() {
    alterAndSync(40);
  }

  private void alterAndSync(int alters) {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE busy (id INT PRIMARY KEY, n INT)",
            "INSERT INTO busy SELECT n, 0 FROM " + Schema.numbers(50),
            "CREATE TABLE idle LIKE busy",
            "INSERT INTO idle VALUES (1, 0), (2, 0)");
    Project project = new Project(folder);
    String source = project.source(shop);
    project.run("sync");

    for (int i = 1; i <= alters; i++) {
      String add = " ADD added%1$d INT DEFAULT %1$d".formatted(i);
      shop.execute(
          "UPDATE busy SET n = n + 1 WHERE id <= " + i,
          "ALTER TABLE busy" + add,
          "ALTER TABLE idle" + add);
    }
    shop.execute("UPDATE idle SET n = 1 WHERE id = 1");
    project.run("sync");

    Map<String, TableFileSet> files =
        project.state(source).sourceTables().stream()
            .collect(Collectors.toMap(table -> table.name().table(), table -> table.served()));
    assertThat(files.get("busy").versions()).hasSize(1);
    assertThat(files.get("busy").segments()).isEmpty();
    assertThat(files.get("idle").versions()).hasSize(1 + alters);
    project.assertViewsEqualSources();
  }
}
