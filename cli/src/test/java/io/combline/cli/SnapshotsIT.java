package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotsIT {
  @Test
  void aHugeRowFailsOnlyItsOwnSnapshot(@TempDir Path folder) throws Exception {
    Project project = Project.withoutHive(folder).target(Mart.postgres());
    String postgres = project.source(Schema.create(TestServers.oldPostgres(), "shop"));
    String mariaDb = project.source(Schema.create(TestServers.mariaDb(), "shop"));
    project.set(postgres, "tables", "[]").set(mariaDb, "tables", "[]");
    project.set(
        "snapshots",
        """
        {one: {source: %s, query: "%s"}, two: {source: %s, query: "%2$s"},
         many: {source: %1$s, query: "SELECT repeat('x', 200000) AS a FROM generate_series(1, 300)"}}
        """
            .formatted(postgres, "SELECT repeat('x', 50000000) AS a", mariaDb));
    try (Spawned sync = project.spawn("128m", "sync")) {
      sync.awaitEnd().expect(1);
    }
    assertThat(project.status("one").get("reason").asText()).contains("-Xmx");
    assertThat(project.status("two").get("reason").asText()).contains("-Xmx");
    assertThat(project.status("many").get("state").asText()).isEqualTo("snapshot");
  }

  @Test
  void aSnapshotIsSwappedWholeAndOutlastsAFailingQuery(@TempDir Path folder) throws Exception {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE sale (n int)",
            "INSERT INTO sale SELECT generate_series(1, 100)");
    Project project = new Project(folder);
    String source = project.source(shop);
    project.set(source, "tables", "[]");
    String snapshot =
        "{Sales: {source: "
            + source
            + ", query: 'SELECT %s FROM "
            + shop.name()
            + ".sale;', every: 1s}}";
    project.set("snapshots", snapshot.formatted("n, 1 / n AS inverse"));
    project.run("sync");
    assertThat(shop.query("SELECT 1 FROM pg_replication_slots WHERE slot_name ~ '" + source + "'"))
        .isEmpty();
    assertThat(project.status("sales").get("state").asText()).isEqualTo("snapshot");
    String query = "SELECT concat(count(*), ' ', sum(n)) FROM " + source + "_snapshots.sales";

    List<String> seen = new CopyOnWriteArrayList<>(Hive.once(query).get(0));
    shop.execute("UPDATE sale SET n = 2 * n");
    try (Hive hive = new Hive();
        Load reader = new Load(Duration.ZERO, () -> seen.addAll(hive.query(query).get(0)));
        Running run = project.start("run")) {
      await().atMost(Duration.ofMinutes(2)).until(() -> seen.contains("100 10100"));
    }
    assertThat(seen).containsOnly("100 5050", "100 10100");

    shop.execute("INSERT INTO sale VALUES (0)");
    assertThat(project.attempt("sync").expect(1).out())
        .contains("snapshot sales failed", "division by zero");
    project.set("snapshots", snapshot.formatted("n, n + 1 AS \"N\""));
    assertThat(project.attempt("sync").expect(1).out()).contains("two columns named N");
    assertThat(Hive.once(query).get(0)).containsExactly("100 10100");
  }
}
