package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.testing.Case;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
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
    Catalog store =
        CatalogUtil.buildIcebergCatalog("store", Lake.jdbc(3).catalog(), new Configuration());
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(store))), "/*");
    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    server.setHandler(context);
    server.start();
    try (Closeable closed = (Closeable) store) {
      int port = server.getURI().getPort();
      replayCases(
          new Lake(Map.of("type", "rest", "uri", "http://127.0.0.1:" + port), port, port, "", 3));
    } finally {
      server.stop();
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
}
