package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.testing.Case;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import io.combline.sandbox.ThriftHive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cases and Pagila in Iceberg, through each catalog that needs no Hive. */
@Tag("long")
class IcebergCatalogsIT {
  @TempDir Path folder;

  private void replayCases(Lake lake) throws IOException {
    Project project = Project.withoutHive(folder).target(lake, "snapshots: {keep: 1s}");
    try (CaseReplay replay = new CaseReplay(folder)) {
      replay.setUp(
          project,
          CaseReplay.servers(),
          server -> server.isPostgres() ? Case.postgres() : Case.all(),
          (one, server) -> !one.logsStatements() && CaseReplay.isFirstChoice(one, server));
      Runnable sync =
          () -> (lake.format() == 3 ? project.partitionEveryTable() : project).run("sync");
      sync.run();
      replay.stream(sync, () -> {});
      project.assertEqualsSources(lake);
      assertThat(lake.status(project))
          .isNotEmpty()
          .allMatch(source -> source.get("conflicts").asLong() == 0);
      assertThat(project.run("verify")).contains(" in lake is equal");
    }
  }

  @Test
  void eachCaseInAHadoopCatalog() throws IOException {
    replayCases(Lake.hadoop(2));
  }

  @Test
  void eachCaseWithPartitionsAndVectorsInARestCatalog() throws Exception {
    try (RestCatalog rest = new RestCatalog(Lake.jdbc(3))) {
      replayCases(rest.lake(3));
    }
  }

  @Test
  void pagilaIsCopiedUnderWritesToHdfs() throws Exception {
    try (Database server = Database.postgres(TestServers.postgresHome(), folder)) {
      Schema pagila = PostgresIT.loadPagila(server);
      String warehouse = TestServers.cluster().hdfsUri() + "/tests/" + Project.uniqueName("lake");
      Lake lake = new Lake(Map.of("type", "hadoop", "warehouse", warehouse), 0, 0, "", 2);
      Project project = Project.withoutHive(folder).target(lake);
      project.source(pagila);
      try (Load load = Load.of(pagila, PostgresIT::trade)) {
        project.run("sync");
      }
      project.run("sync");
      project.assertEqualsSources(lake);
    }
  }

  @Test
  void aMetastoreKeepsItsTablesInABucket() throws Exception {
    try (ThriftHive hive = new ThriftHive(TestServers.newFolder("cluster"))) {
      String root = Bucket.newFolder();
      Schema shop =
          Schema.create(
              TestServers.mariaDb(),
              "shop",
              "CREATE TABLE a (n INT)",
              "CREATE TABLE b (n INT)",
              "INSERT INTO a VALUES (1), (1)",
              "INSERT INTO b VALUES (2)");
      Map<String, String> catalog =
          Map.of("type", "hive", "uri", hive.metastoreUri(), "warehouse", Bucket.URL + root);
      Project project = Project.withoutHive(folder).target(new Lake(catalog, 0, 0, "", 2));
      project.source(shop);
      project.run("sync");
      assertThat(Bucket.files(root)).anyMatch(file -> file.matches(".*/b-.*parquet"));

      shop.execute(
          "DELETE FROM a LIMIT 1",
          "ALTER TABLE a ADD day DATE FIRST",
          "RENAME TABLE a TO c",
          "DROP TABLE b");
      project.run("purge");
      assertThat(project.run("verify")).contains("c in lake is equal");
      assertThat(Bucket.files(root))
          .anyMatch(file -> file.matches(".*/a-.*parquet"))
          .noneMatch(file -> file.contains("/b-"));
    }
  }
}
