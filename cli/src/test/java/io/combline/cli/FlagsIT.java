package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.oozie.client.CoordinatorAction;
import org.apache.oozie.client.OozieClient;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Schedulers wait for an hour's flag, or for the command {@code wait}. */
class FlagsIT {
  private static final String[] ORDERS = {
    "CREATE TABLE orders (id INT PRIMARY KEY, note TEXT)", "INSERT INTO orders VALUES (1, '7')"
  };

  @TempDir Path folder;
  private Project project;
  private String source;

  private static Instant at(String time) {
    return Instant.parse("2025-03-" + time + ":00Z");
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(3));
  }

  private Schema configure(Project chosen, Schema schema) {
    project = chosen.set("monitor", "{enabled: false}");
    source = project.source(schema);
    return schema;
  }

  private String flagFolder() {
    return project.storageFolder() + "/" + source + "/complete/";
  }

  /** Returns the flagged hours, each as {@code day/hour}. */
  private List<String> flags() throws IOException {
    return Hdfs.files(flagFolder()).stream()
        .map(path -> path.replace(flagFolder() + "2025-03-", "").replace("/_SUCCESS", ""))
        .sorted()
        .toList();
  }

  @Test
  void everyHourGetsItsFlagOnceNoTableIsBehind() throws Exception {
    Schema shop =
        configure(new Project(folder), Schema.create(TestServers.mariaDb(), "shop", ORDERS));
    ClockedSource.syncAt(project, at("01T22:10"));
    assertThat(flags()).containsExactly("01/21");

    shop.execute("ALTER TABLE orders MODIFY note INT");
    ClockedSource.syncAt(project.set("recopy", "{max_size: 1}"), at("01T22:20"));
    assertThat(project.status("orders").get("state").asText()).isEqualTo("stale");
    ClockedSource.syncAt(project, at("01T23:10"));
    assertThat(flags()).containsExactly("01/21");
    assertThat(project.attempt("wait", "--until", "now", "--timeout", "0").expect(1).err())
        .contains(source + "." + shop.name() + ".orders is stale, complete through 2025-03-01T22:");

    // These flags are older than their retention, but have only just been put.
    project.set("recopy", null).set("flags", "{retention: 1h}");
    ClockedSource.syncAt(project, at("02T02:10"));
    assertThat(flags()).containsExactly("01/21", "01/22", "01/23", "02/00", "02/01");

    for (FileStatus old :
        Hdfs.fileSystem()
            .globStatus(
                new org.apache.hadoop.fs.Path(
                    flagFolder() + "{2025-03-01,2025-03-01/*,2025-03-01/*/*}"))) {
      Hdfs.fileSystem().setTimes(old.getPath(), 1, -1);
    }
    ClockedSource.syncAt(project, at("02T03:10"));
    assertThat(flags()).containsExactly("02/00", "02/01", "02/02");
  }

  @Test
  void anUnchangedSnapshotHoldsUpNeitherAFlagNorWait() throws Exception {
    Schema shop =
        configure(
            new Project(folder),
            Schema.create(TestServers.oldPostgres(), "shop", "CREATE TABLE keyless (n INT)"));
    TestClock clock = new TestClock(at("01T09:40"), 5);
    try (ClockedSource run = new ClockedSource(project, clock).run()) {
      patiently().until(() -> flags().equals(List.of("01/08")));
      Hive.once("DROP VIEW " + project.view("keyless"));
      clock.set(at("01T10:01"));
      patiently().until(() -> flags().contains("01/09"));
      assertThat(Hive.once("SHOW VIEWS IN " + source + "_" + shop.name())).hasSize(1);

      clock.set(at("01T10:06"));
      project.set(source, "password", "${UNSET}").set(source, "hash_key", "${UNSET}");
      project.set("hive", "{url: '${UNSET}', password: '${UNSET}'}");
      Outcome waited = project.attempt("wait", "--until", "" + at("01T10:05"), "--timeout", "2m");
      assertThat(waited.expect(0).err()).contains(shop.name() + ".keyless is a snapshot");
    }
  }

  @Test
  @Tag("long")
  void aDailyQueryIsLoadedEarlyOnlyForWait() throws Exception {
    configure(new Project(folder), Schema.create(TestServers.oldPostgres(), "shop"));
    project.set(source, "tables", "[]");
    project.set(
        "snapshots", "{daily: {source: " + source + ", query: 'SELECT 1 AS n', every: 1d}}");
    TestClock clock = new TestClock(at("01T09:40"), 10);
    try (ClockedSource run = new ClockedSource(project, clock).run()) {
      patiently().until(() -> flags().equals(List.of("01/08")));
      clock.set(at("01T10:01"));
      patiently()
          .until(
              () -> run.pipeline.status().completeThroughMillis() > at("01T10:02").toEpochMilli());
      assertThat(flags()).containsExactly("01/08");

      project.run("wait", "--until", "" + at("01T10:00"), "--timeout", "2m");
      patiently().until(() -> flags().contains("01/09"));
    }
  }

  @Test
  void withoutHiveAFlagWaitsForTheTargets() throws Exception {
    Mart mart = Mart.postgres();
    Schema shop =
        configure(
            Project.withoutHive(folder).target(mart, "interval: 1d"),
            Schema.create(TestServers.mariaDb(), "shop", ORDERS));
    TestClock clock = new TestClock(at("01T09:40"), 10);
    try (ClockedSource run = new ClockedSource(project, clock).run()) {
      run.sync();
      shop.execute("INSERT INTO orders VALUES (2, '8')");
      clock.set(at("01T10:01"));
      patiently()
          .until(
              () ->
                  run.pipeline.status().completeThroughMillis()
                      > at("01T10:01").toEpochMilli() + 10_000);
      try (Stream<Path> hours = Files.list(Path.of(flagFolder(), "2025-03-01"))) {
        assertThat(hours.map(hour -> "" + hour.getFileName())).containsExactly("08");
      }
      run.sync();
      assertThat(Path.of(flagFolder(), "2025-03-01/09/_SUCCESS")).isEmptyFile();
    }
    project.assertEqualsSources(mart);
  }

  @Test
  @Tag("long")
  void aTableThatHiveRefusesHoldsUpTheFlag() throws Exception {
    Schema shop =
        configure(new Project(folder), Schema.create(TestServers.mariaDb(), "shop", ORDERS));
    String obstacle = "/warehouse/" + source + "_" + shop.name() + ".db";
    Hdfs.write(obstacle, "");
    ClockedSource.syncAt(project, at("01T09:10"));
    assertThat(project.status("orders").get("reason").asText()).contains("Hive");
    assertThat(flags()).isEmpty();

    Hdfs.delete(obstacle);
    ClockedSource.syncAt(project, at("01T10:10"));
    assertThat(flags()).containsExactly("01/08", "01/09");
  }

  /** The coordinator is the one in the docs. */
  @Test
  void anOozieCoordinatorStartsOnTheFlag() throws Exception {
    configure(new Project(folder), Schema.create(TestServers.mariaDb(), "shop", ORDERS));
    ClockedSource.syncAt(project, at("01T09:10"));
    String app = "/tests/" + source + "-report";
    String docs = Files.readString(Path.of("../docs/schedulers.md"));
    Hdfs.write(app + "/coordinator.xml", docs.split("```xml\n", 2)[1].split("```", 2)[0]);
    Hdfs.write(
        app + "/workflow.xml",
        """
        <workflow-app xmlns="uri:oozie:workflow:0.5" name="report">
          <start to="done"/><end name="done"/>
        </workflow-app>
        """);
    OozieClient client = new OozieClient(TestServers.oozie().url());
    Properties job = client.createConfiguration();
    job.put(OozieClient.COORDINATOR_APP_PATH, TestServers.cluster().hdfsUri() + app);
    job.put("workflow", TestServers.cluster().hdfsUri() + app);
    job.put("flags", project.storage() + "/" + source + "/complete");
    job.put("start", "2025-03-01T10:00Z");
    job.put("end", "2025-03-01T10:30Z");
    String run = client.run(job) + "@1";

    patiently()
        .ignoreExceptions()
        .during(Duration.ofSeconds(2))
        .until(
            () -> client.getCoordActionInfo(run).getStatus() == CoordinatorAction.Status.WAITING);
    assertThat(client.getCoordActionInfo(run).getMissingDependencies())
        .endsWith(flagFolder() + "2025-03-01/09/_SUCCESS");
    ClockedSource.syncAt(project, at("01T10:00"));
    patiently()
        .until(
            () -> client.getCoordActionInfo(run).getStatus() == CoordinatorAction.Status.SUCCEEDED);
  }
}
