package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Part;
import io.combline.sandbox.Folders;
import io.combline.sandbox.Listeners;
import io.combline.sandbox.Oozie;
import io.combline.sandbox.Ports;
import io.combline.sandbox.TestServers;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.oozie.client.CoordinatorJob;
import org.apache.oozie.client.Job;
import org.apache.oozie.client.OozieClient;
import org.apache.oozie.client.WorkflowJob;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Merges on the real Oozie. A new coordinator fires at once, so few tests wait for the clock. */
class ScheduleIT {
  private static final String PASSWORD = "hive-s3cret";

  private final Oozie oozie = TestServers.oozie();
  private final OozieClient client = new OozieClient(oozie.url());
  private Project project;
  private Schema schema;
  private String source;

  @BeforeEach
  void configure(@TempDir Path folder) {
    schema = Schema.create(TestServers.mariaDb(), "shop");
    project = new Project(folder);
    source = project.source(schema);
    merge("");
    oozie("frequency: 1h");
  }

  @AfterEach
  void stop() throws Exception {
    for (CoordinatorJob job : coordinators()) {
      client.kill(job.getId());
    }
  }

  /** Two staged lines make a table due, and one transaction leaves the transactions short of it. */
  private void merge(String more) {
    project.set("merge", "{scheduler: oozie, rows: 2, grace: 0s, " + more + "}");
  }

  private void oozie(String more) {
    project.set("oozie", "{url: \"" + oozie.url() + "\", " + more + "}");
  }

  private void copyAndChange(List<String> tables) {
    for (String table : tables) {
      schema.execute(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, note TEXT, at DATETIME(6))",
          "INSERT INTO "
              + table
              + " VALUES (1, 'old', NULL), (2, 'gone', NULL), (3, 'kept', NULL)");
    }
    project.run("sync");
    schema.transact(
        tables.stream()
            .flatMap(
                table ->
                    Stream.of(
                        "UPDATE " + table + " SET note = 'né;w', at = '1582-10-10' WHERE id = 1",
                        "DELETE FROM " + table + " WHERE id = 2"))
            .toList());
    project.run("sync");
  }

  private List<CoordinatorJob> coordinators() throws Exception {
    return client.getCoordJobsInfo("status=PREP;status=RUNNING", 1, 1000).stream()
        .filter(job -> job.getAppName().startsWith("combline-" + source + "-"))
        .toList();
  }

  private List<String> files(String folder) throws Exception {
    return Hdfs.files(project.storageFolder() + "/" + source + "/" + folder);
  }

  private int yarnJobs() throws Exception {
    return Folders.children(oozie.folder().resolve("containers")).size();
  }

  private void awaitRun() {
    eventually(
        () ->
            assertThat(project.run("schedule", "status")).containsPattern("Last run: .*succeeded"));
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(assertion);
  }

  private long unmerged(String table) {
    return project.status(table).get("unmerged").asLong();
  }

  private String mergeError(String table) {
    return project.status(table).get("merge_error").textValue();
  }

  @Test
  void theCoordinatorFoldsWhatSyncOffersAndOneFailureBlocksNoOther() throws Exception {
    String passwordFile = "/tests/" + source + ".password";
    Hdfs.write(passwordFile, PASSWORD);
    project.set(
        "hive",
        "{url: \"%s;note=a&b\", user: etl, password: %s}"
            .formatted(TestServers.cluster().hiveUrl(), PASSWORD));
    merge("queue: merges");
    oozie("frequency: 1h, password_file: " + passwordFile);
    copyAndChange(List.of("broken", "sound"));
    project.assertViewsEqualSources();
    assertThat(files("merges/due")).hasSize(2);
    assertThat(unmerged("sound")).isEqualTo(3);
    String part = files("tables/1/v1/base").get(0);
    String partFolder = part.substring(0, part.lastIndexOf('/'));
    // Our files stay sound, and only Hive reads another folder.
    String move =
        "ALTER TABLE %s__combline.t1_v1_base PARTITION (%s) SET LOCATION '%s%%s'"
            .formatted(
                source,
                partFolder.substring(partFolder.lastIndexOf('/') + 1),
                TestServers.cluster().hdfsUri());
    Hdfs.write(
        "/tests/" + source + "/stray", "This is no Parquet, though Hive takes it for a part.");
    Hive.once(move.formatted("/tests/" + source));

    assertThat(project.run("schedule")).contains("Scheduled every 60 min");
    awaitRun();
    assertThat(project.run("schedule", "status")).contains("1 done and 1 failed");
    project.run("sync");

    assertThat(unmerged("sound")).isZero();
    assertThat(project.state(source).tables().get(2L).served().parts())
        .extracting(Part::rows)
        .containsExactly(2L);
    assertThat(mergeError("sound")).isNull();
    assertThat(unmerged("broken")).isEqualTo(3);
    assertThat(mergeError("broken"))
        .contains("is not a Parquet file", "yarn logs -applicationId application_");
    assertThat(project.run("status")).contains("is not a Parquet file");

    project.attempt("merge").expect(3);
    assertThat(mergeError("broken")).contains("is not a Parquet file").doesNotContain("Oozie");

    Hive.once(move.formatted(partFolder));
    project.assertViewsEqualSources();
    assertThat(project.run("merge")).contains("3 staged lines of " + schema.name() + ".broken");
    assertThat(mergeError("broken")).isNull();
    for (String file : files("")) {
      assertThat(Hdfs.read(file)).as(file).doesNotContain(PASSWORD);
    }
    for (WorkflowJob job : client.getJobsInfo("", 1, 1000)) {
      assertThat(client.getJobDefinition(job.getId()) + client.getJobInfo(job.getId()).getConf())
          .doesNotContain(PASSWORD);
    }
    try (var logs = Files.walk(oozie.folder().resolve("containers"))) {
      assertThat(logs.filter(file -> file.endsWith("stdout")))
          .isNotEmpty()
          .allSatisfy(log -> assertThat(log).content().doesNotContain(PASSWORD));
    }
  }

  @Tag("long")
  @Test
  void theCoordinatorPartitionsATable() {
    copyAndChange(List.of("orders"));
    project.set(
        source, "partition", "{%s.orders: {column: at, by: year}}".formatted(schema.name()));
    project.run("merge");
    schema.execute("UPDATE orders SET at = '2026-05-05' WHERE id = 3");
    project.run("sync");
    project.run("schedule");
    awaitRun();
    project.run("sync");

    assertThat(project.state(source).tables().get(1L).served().parts())
        .extracting(Part::period)
        .containsExactly("1582-01-01", "2026-01-01");
    project.assertViewsEqualSources();
  }

  @Test
  void updatesWithoutADuplicateIdlesWithoutYarnAndStops() throws Exception {
    int jobsBefore = yarnJobs();
    assertThat(project.attempt("schedule", "status").expect(1).out()).contains("Not scheduled");
    project.run("schedule");
    String first = coordinators().get(0).getId();
    awaitRun();
    assertThat(yarnJobs()).isEqualTo(jobsBefore);
    assertThat(project.run("schedule")).contains("Already scheduled", first);

    List<String> uploaded = files("oozie");
    oozie("frequency: '0 0 31 2 *'");
    assertThat(project.attempt("schedule").expect(2).err()).contains("oozie.frequency");
    project.set("oozie", "{url: \"" + oozie.url() + "/elsewhere\"}");
    assertThat(project.attempt("schedule").expect(3).err()).contains("is not Oozie");
    assertThat(files("oozie")).isEqualTo(uploaded);
    assertThat(coordinators()).extracting(CoordinatorJob::getId).containsExactly(first);

    oozie("frequency: '30 2 * * mon-fri'");
    assertThat(project.run("schedule")).contains("Rescheduled");
    assertThat(coordinators())
        .extracting(CoordinatorJob::getFrequency)
        .containsExactly("30 2 * * MON-FRI");
    assertThat(files("oozie")).hasSameSizeAs(uploaded).doesNotContainAnyElementsOf(uploaded);

    assertThat(project.run("schedule", "stop")).contains("Stopped");
    assertThat(coordinators()).isEmpty();
    assertThat(files("oozie")).isEmpty();
    assertThat(project.run("schedule", "stop")).contains("Not scheduled");
  }

  @Tag("long")
  @Test
  void anAbandonedScriptIsPlannedAgainAndMergeOvertakesOneThatIsOut() throws Exception {
    copyAndChange(List.of("t"));
    String first = files("merges/due").get(0);
    project.run("sync");
    assertThat(files("merges/due")).containsExactly(first);

    // As a workflow leaves it that Oozie has since forgotten.
    claim(first, "0000000-000000000000000-oozie-gone-W");
    project.run("sync");
    assertThat(mergeError("t")).contains("oozie-gone-W", "Oozie no longer knows that job");
    eventually(
        () -> {
          project.run("sync");
          assertThat(files("merges/due")).singleElement().isNotEqualTo(first);
        });

    // With no Oozie to ask, this one counts as running until it ends, late.
    project.set("oozie", null);
    String running = claim(files("merges/due").get(0), "late");
    assertThat(project.run("merge")).contains("Merged 3 staged lines");
    String late = Hdfs.read(running).replaceFirst("(?s)-- Writes (\\S+).*", "$1");
    Hdfs.write(project.storageFolder() + "/" + source + "/" + late + "/000000_0", "too late");
    move(running, running.replace("/running/", "/done/"));
    eventually(
        () -> {
          project.run("sync");
          assertThat(files(late)).isEmpty();
        });
    assertThat(files("merges")).isEmpty();
    project.assertViewsEqualSources();
  }

  @Tag("long")
  @Test
  void syncRenewsAnOldCoordinatorSoThatOoziePurgesItsWorkflows() throws Exception {
    schema.execute("CREATE TABLE t (id INT PRIMARY KEY)");
    oozie("frequency: 72h");
    project.run("schedule");
    CoordinatorJob young = coordinators().get(0);
    awaitRun();
    syncADayLater(young);
    assertThat(coordinators()).extracting(CoordinatorJob::getId).containsExactly(young.getId());

    client.kill(young.getId());
    Instant start = Instant.now().minus(8, ChronoUnit.DAYS).truncatedTo(ChronoUnit.HOURS);
    Properties job = new Properties();
    job.setProperty(OozieClient.USER_NAME, young.getUser());
    job.setProperty(OozieClient.COORDINATOR_APP_PATH, young.getAppPath());
    job.setProperty("start", start.toString().replace(":00Z", "Z"));
    String old = client.run(job);
    awaitRun();
    String workflow =
        client.getCoordJobInfo(old, "status=SUCCEEDED", 1, 1).getActions().get(0).getExternalId();
    purge();
    project.run("sync");
    assertThat(client.getJobInfo(workflow)).isNotNull();
    assertThat(coordinators()).extracting(CoordinatorJob::getId).containsExactly(old);

    syncADayLater(young);
    assertThat(project.run("schedule")).contains("Already scheduled").doesNotContain(old);
    eventually(
        () -> assertThat(client.getCoordJobInfo(old).getStatus()).isEqualTo(Job.Status.SUCCEEDED));
    assertThat(coordinators())
        .extracting(next -> next.getStartTime().toInstant())
        .containsExactly(start.plus(9, ChronoUnit.DAYS));
    project.run("schedule", "status");
    purge();
    assertThatThrownBy(() -> client.getJobInfo(workflow)).hasMessageContaining("E0604");
  }

  private void syncADayLater(CoordinatorJob job) throws Exception {
    long yesterday = Instant.now().minus(25, ChronoUnit.HOURS).toEpochMilli();
    Hdfs.fileSystem().setTimes(new org.apache.hadoop.fs.Path(job.getAppPath()), yesterday, -1);
    project.run("sync");
  }

  /** Purges as Oozie does by default, but without waiting 30 days. */
  private void purge() throws Exception {
    client.purgeCommand("wf=0;coord=0;bundle=0;limit=100;oldcoordaction=false");
  }

  private static String claim(String script, String workflow) throws Exception {
    return move(script, script.replaceFirst("/due/(..)\\.\\d+", "/running/$1." + workflow));
  }

  private static String move(String from, String to) throws Exception {
    org.apache.hadoop.fs.Path target = new org.apache.hadoop.fs.Path(to);
    Hdfs.fileSystem().mkdirs(target.getParent());
    assertThat(Hdfs.fileSystem().rename(new org.apache.hadoop.fs.Path(from), target)).isTrue();
    return to;
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void oozieAndYarnListenOnlyOnLoopback() throws Exception {
    long pid = Long.parseLong(Files.readString(oozie.folder().resolve(Oozie.READY_FILE)).strip());
    assertThat(Listeners.of(pid))
        .hasSize(9)
        .allMatch(listener -> listener.address().equals(Listeners.LOOPBACK));
  }

  @Test
  @Tag("long")
  void runKeepsOfferingAndOneFiringTakesMoreThanARowOfSlots() throws Exception {
    List<String> tables = IntStream.range(0, 18).mapToObj(n -> "t" + n).toList();
    merge("concurrency: 3");
    copyAndChange(tables);
    try (Running run = project.start("run")) {
      project.run("schedule");
      awaitRun();
      eventually(
          () ->
              assertThat(project.status().findValues("unmerged"))
                  .hasSameSizeAs(tables)
                  .allMatch(lines -> lines.asLong() == 0));

      oozie("frequency: 1m");
      project.run("schedule");
      awaitRun();
      schema.execute("UPDATE t0 SET note = 'later'");
      project.run("sync");
      assertThat(unmerged("t0")).isEqualTo(4);
      eventually(() -> assertThat(unmerged("t0")).isZero());
    }
    project.assertViewsEqualSources();
  }

  @Test
  @Tag("long")
  void statusGivesTheCauseWhenOnlyOozieFails() throws Exception {
    merge("queue: nowhere");
    copyAndChange(List.of("t"));
    project.run("schedule");
    eventually(
        () -> {
          project.run("sync");
          assertThat(mergeError("t")).contains("unknown queue: nowhere");
        });

    merge("");
    try (Socket deaf = new Socket()) {
      deaf.bind(Ports.address(0));
      oozie("frequency: 1m, hive_url: 'jdbc:hive2://127.0.0.1:" + deaf.getLocalPort() + "'");
      project.run("schedule");
      eventually(
          () -> {
            project.run("sync");
            assertThat(mergeError("t"))
                .contains("failed in Oozie but succeeded when Combline ran it");
          });
    }
    project.assertViewsEqualSources();
  }

  @Test
  @Tag("long")
  void aMergeThatStopInterruptsIsDoneByTheNextSchedule() throws Exception {
    merge("part_size: 64B");
    copyAndChange(List.of("t"));
    project.run("schedule");
    eventually(() -> assertThat(files("merges/running")).hasSize(1));
    project.run("schedule", "stop");
    eventually(
        () -> {
          project.run("sync");
          assertThat(files("merges/due")).hasSize(1);
        });
    assertThat(mergeError("t")).contains("is killed");

    project.run("schedule");
    awaitRun();
    project.run("sync");
    assertThat(unmerged("t")).isZero();
    assertThat(mergeError("t")).isNull();
    assertThat(project.state(source).tables().get(1L).served().parts()).hasSize(2);
    project.assertViewsEqualSources();
  }
}
