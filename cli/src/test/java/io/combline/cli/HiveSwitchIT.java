package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Table;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A source loses Hive and gains it again, while its target goes on. */
class HiveSwitchIT {
  @TempDir Path folder;

  @Test
  void viewsThatLostTheirFilesFailAndNoTableIsCopiedWhenHiveReturns() {
    Mart mart = Mart.postgres();
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE busy (id INT PRIMARY KEY)",
            "INSERT INTO busy VALUES (1), (2)",
            "CREATE TABLE quiet (id INT PRIMARY KEY)",
            "INSERT INTO quiet VALUES (7)");
    Project project = new Project(folder).target(mart).set("merge", "{grace: 0s}");
    String source = project.source(shop);
    project.run("sync");
    shop.execute("CREATE TABLE staged (id INT PRIMARY KEY)", "INSERT INTO staged VALUES (5)");
    project.run("sync");
    Table quiet = project.table(source, "quiet");

    project.set("hive", "none");
    shop.execute("INSERT INTO busy VALUES (3)", "INSERT INTO staged VALUES (6)");
    project.run("sync");
    project.run("merge");
    project.run("sync");
    project.assertEqualsSources(mart);
    String database = source + "_" + shop.name();
    assertThat(Hive.once("SELECT id FROM " + database + ".quiet")).containsExactly(List.of("7"));
    for (String table : List.of("busy", "staged")) {
      assertThatThrownBy(() -> Hive.once("SELECT id FROM " + database + "." + table))
          .hasStackTraceContaining(table.equals("busy") ? "is not a Parquet file" : "gzip");
    }
    assertThat(project.attempt("remove", source, "--yes").expect(2).err())
        .contains("has its views");

    project.set("hive", "{url: \"" + TestServers.cluster().hiveUrl() + "\"}");
    shop.execute("DELETE FROM busy WHERE id = 1");
    project.run("sync");
    project.run("sync");
    project.run("sync");
    project.assertViewsEqualSources();
    project.assertEqualsSources(mart);
    assertThat(project.table(source, "quiet").served()).isEqualTo(quiet.served());
    assertThat(project.state(source).sourceTables()).allMatch(table -> table.lastVersion() == 1);
    try (Storage storage = Storage.open(project.storage())) {
      assertThat(new FolderStorage(storage.source(source)).files().tombstones()).isEmpty();
    }
  }
}
