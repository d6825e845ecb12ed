package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.cli.config.Config;
import io.combline.cli.wiring.HiveQueryEngine;
import io.combline.core.model.Copy;
import io.combline.core.model.Part;
import io.combline.core.model.Renames;
import io.combline.core.model.Request;
import io.combline.core.spi.Progress;
import io.combline.core.spi.Source;
import io.combline.engine.Pipeline;
import io.combline.engine.context.SourceContext;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.ThreadScheduler;
import io.combline.extractor.Sources;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.Storage;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.Cluster;
import io.combline.sandbox.Database;
import io.combline.sandbox.Minio;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CrashIT {
  @TempDir Path folder;
  private final Set<String> fatalSteps = new LinkedHashSet<>();
  private final Random random = new Random(3);

  @Test
  void anOwnerMayDieAtEveryStep() throws Exception {
    dieAtEveryStep(TestServers.mariaDb());
  }

  @Tag("long")
  @Test
  void anOwnerOfPostgresMayDieAtEveryStep() throws Exception {
    dieAtEveryStep(TestServers.oldPostgres());
  }

  private void dieAtEveryStep(Database server) throws Exception {
    Project project = new Project(folder);
    dieAtEveryStep(
        server,
        project,
        TestServers.cluster(),
        fuse -> new Storage(fuse.guard(Hdfs.fileSystem()), project.storage()));
    assertThat(fatalSteps)
        .contains(
            "create pending/N-N/manifest",
            "rename to commits/N.json",
            "rename to tables/N/vN/staging/segment=N/block-N.csv",
            "create tables/N/vN/base/part=N/copy.parquet",
            "delete tables/N/vN/staging/segment=N",
            "delete tables/N/vN");
    assertNothingIsLeft(project, Hdfs.files(project.storageFolder()));
  }

  @Tag("long")
  @Test
  void anOwnerMayDieAtEveryRequestToAnObjectStore() throws Exception {
    Cluster cluster = TestServers.clusterWithMinio();
    Project project = Bucket.project(folder, cluster.hiveUrl());
    try (Relay store = new Relay(TestServers.minio().port())) {
      dieAtEveryStep(
          TestServers.mariaDb(),
          project,
          cluster,
          fuse -> {
            fuse.guard(store);
            Configuration settings = new Configuration();
            Minio.settings(store.port()).forEach(settings::set);
            return Storage.open(project.storage(), settings);
          });
    }
    assertThat(fatalSteps)
        .contains(
            "PUT commits/N.json",
            "PUT tables/N/vN/staging/segment=N/block-N.csv",
            "DELETE pending/N-N/N",
            "PUT tables/N/vN/base/part=N/copy.parquet");
    assertNothingIsLeft(project, Bucket.files(project.storageFolder()));
  }

  /** Opens the storage so that the fuse can cut it off. */
  private interface GuardedStorage {
    Storage open(Fuse fuse) throws IOException;
  }

  private void dieAtEveryStep(
      Database server, Project project, Cluster cluster, GuardedStorage storage) throws Exception {
    Schema bank = Bank.create(server);
    project.set("merge", "{grace: 0s}");
    String source = project.source(bank);
    Runnable transfer = () -> bank.transact(Bank.transfer(random));

    try (Relay hive = Relay.toHive(cluster)) {
      liveUntilDone(project, hive, storage, transfer, Request.of(Request.Kind.SYNC, List.of()));
      transfer.run();
      liveUntilDone(project, hive, storage, transfer, Request.of(Request.Kind.SYNC, List.of()));
      List<Long> checking = List.of(project.table(source, "checking").id());
      liveUntilDone(project, hive, storage, () -> {}, Request.of(Request.Kind.MERGE, checking));
      liveUntilDone(project, hive, storage, transfer, Request.of(Request.Kind.RECOPY, checking));
    }

    assertThat(fatalSteps)
        .anyMatch(step -> step.startsWith("INSERT"))
        .anyMatch(step -> step.contains("cut"))
        .anyMatch(step -> step.startsWith("DROP TABLE"));
    project.run("sync");
    project.assertViewsEqualSources();
  }

  private static void assertNothingIsLeft(Project project, List<String> files) {
    String source = Config.load(project.config(), project.environment).sources().get(0).name();
    assertThat(files)
        .as("nothing of the dead owners is left")
        .noneMatch(file -> file.matches(".*/(pending|merges)/.*"))
        .filteredOn(file -> file.contains("/base/"))
        .hasSize(
            project.state(source).tables().values().stream()
                .mapToInt(table -> table.served().parts().size())
                .sum());
  }

  /** Starts owner after owner, until one does the request without meeting a new kind of step. */
  private void liveUntilDone(
      Project project, Relay hive, GuardedStorage guarded, Runnable betweenLives, Request request)
      throws Exception {
    Config config = Config.load(project.config(), project.environment);
    String name = config.sources().get(0).name();
    while (true) {
      Fuse fuse = new Fuse(fatalSteps, hive);
      Storage opened = guarded.open(fuse);
      FolderStorage storage = new FolderStorage(opened.source(name));
      try (opened;
          Source source = Sources.open(config.sources().get(0));
          Pipeline pipeline =
              new Pipeline(
                  new SourceContext(
                      name,
                      source,
                      "",
                      Renames.NONE,
                      config.rules(name).privateColumns(),
                      config.rules(name).history(),
                      config.rules(name).layouts(),
                      storage,
                      Optional.of(
                          HiveQueryEngine.of(
                              config,
                              name,
                              storage,
                              new HiveSettings(
                                  "jdbc:hive2://127.0.0.1:" + hive.port() + "/", null, null),
                              Progress.NONE)),
                      null,
                      List.of(),
                      config.policy(),
                      Progress.NONE,
                      new SourceMetrics(),
                      ThreadScheduler.INSTANCE))) {
        fuse.blown.thenRunAsync(pipeline::stop);
        pipeline.perform(request);
      } catch (RuntimeException e) {
        if (!fuse.blown.isDone()) {
          throw e;
        }
      }
      if (!fuse.blown.isDone()) {
        return;
      }
      freeLease(project, name);
      betweenLives.run();
    }
  }

  @Tag("long")
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource({
    "io.combline.sandbox.TestServers#databases",
    "io.combline.sandbox.TestServers#postgresServers"
  })
  void survivesFiftyKillsUnderLoad(Database server) throws Exception {
    killFiftyTimes(server, new Project(folder));
  }

  @Tag("long")
  @Test
  void survivesFiftyKillsOnAnObjectStore() throws Exception {
    killFiftyTimes(
        TestServers.mariaDb(), Bucket.project(folder, TestServers.clusterWithMinio().hiveUrl()));
  }

  private void killFiftyTimes(Database server, Project project) throws Exception {
    Schema bank = Bank.create(server);
    bank.execute(
        "CREATE TABLE archive (id INT PRIMARY KEY, text VARCHAR(100))",
        "INSERT INTO archive SELECT n, MD5(CONCAT(n)) FROM " + Schema.numbers(1_000_000));
    project
        .set("block", "{interval: 200ms}")
        .set("copy", "{connections: 2}")
        .set("merge", "{interval: 20s, grace: 5s}");
    String source = project.source(bank);
    List<Part> finishedChunks = new ArrayList<>();

    try (Load transfers = Load.of(bank, Bank::transfer)) {
      for (int kill = 0; kill < 50; kill++) {
        try (Spawned run = project.spawn("512m", "run")) {
          run.awaitLog("following the source");
          Thread.sleep(random.nextInt(kill % 5 == 4 ? 12_000 : 3000));
          run.signal("KILL");
          run.awaitEnd();
        }
        freeLease(project, source);
        if (!project.status("archive").isMissingNode()) {
          Stream.ofNullable(project.table(source, "archive").copy())
              .map(Copy::fileSet)
              .forEach(content -> finishedChunks.addAll(content.parts()));
        }
      }
    }

    project.run("sync");
    project.run("verify", "archive");
    assertThat(project.table(source, "archive").served().parts()).containsAll(finishedChunks);
    assertThat(project.table(source, "archive").lastVersion()).isEqualTo(1);
    bank.execute("DROP TABLE archive");
    project.run("sync");
    project.assertViewsEqualSources();
  }

  /** Saves the five seconds for which the next owner would watch it. */
  private static void freeLease(Project project, String source) {
    try (Storage storage = Storage.open(project.storage())) {
      storage.source(source).delete("owner");
    }
  }
}
