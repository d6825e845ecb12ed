package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.cli.config.Config;
import io.combline.cli.wiring.HiveQueryEngine;
import io.combline.core.model.Copy;
import io.combline.core.model.Part;
import io.combline.core.model.Renames;
import io.combline.core.model.Request;
import io.combline.core.model.Table;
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
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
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
    Schema bank = Bank.create(server);
    Project project = new Project(folder).set("merge", "{grace: 0s}");
    String source = project.source(bank);
    Runnable transfer = () -> bank.transact(Bank.transfer(random));

    try (Relay hive =
        new Relay(URI.create(TestServers.cluster().hiveUrl().substring(5)).getPort())) {
      liveUntilDone(project, hive, transfer, Request.of(Request.Kind.SYNC, List.of()));
      transfer.run();
      liveUntilDone(project, hive, transfer, Request.of(Request.Kind.SYNC, List.of()));
      List<Long> checking = List.of(tableId(project, source, "checking"));
      liveUntilDone(project, hive, () -> {}, Request.of(Request.Kind.MERGE, checking));
      liveUntilDone(project, hive, transfer, Request.of(Request.Kind.RECOPY, checking));
    }

    assertThat(fatalSteps)
        .contains(
            "create pending/N-N/manifest",
            "rename to commits/N.json",
            "rename to tables/N/vN/staging/segment=N/block-N.csv",
            "create tables/N/vN/base/part=N/copy.parquet",
            "delete tables/N/vN/staging/segment=N",
            "delete tables/N/vN")
        .anyMatch(step -> step.startsWith("INSERT"))
        .anyMatch(step -> step.contains("cut"))
        .anyMatch(step -> step.startsWith("DROP TABLE"));
    project.run("sync");
    project.assertViewsEqualSources();
    assertThat(Hdfs.files(project.storageFolder()))
        .as("nothing of the dead owners is left")
        .noneMatch(file -> file.matches(".*/(pending|merges)/.*"))
        .filteredOn(file -> file.contains("/base/"))
        .hasSize(
            project.state(source).tables().values().stream()
                .mapToInt(table -> table.served().parts().size())
                .sum());
  }

  private static long tableId(Project project, String source, String name) {
    return project.state(source).sourceTables().stream()
        .filter(table -> table.name().table().equals(name))
        .findFirst()
        .orElseThrow()
        .id();
  }

  /** Starts owner after owner, until one does the request without meeting a new kind of step. */
  private void liveUntilDone(Project project, Relay hive, Runnable betweenLives, Request request)
      throws Exception {
    Config config = Config.load(project.config(), project.environment);
    String name = config.sources().get(0).name();
    while (true) {
      Fuse fuse = new Fuse(fatalSteps, hive);
      FolderStorage storage =
          new FolderStorage(
              new Storage(fuse.guard(Hdfs.fileSystem()), project.storage()).source(name));
      try (Source source = Sources.open(config.sources().get(0));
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
      // Saves the five seconds for which the next owner would watch it.
      Hdfs.delete(project.storageFolder() + "/" + name + "/owner");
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
    Schema bank = Bank.create(server);
    bank.execute(
        "CREATE TABLE archive (id INT PRIMARY KEY, text VARCHAR(100))",
        "INSERT INTO archive SELECT n, MD5(CONCAT(n)) FROM " + Schema.numbers(1_000_000));
    Project project =
        new Project(folder)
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
        Hdfs.delete(project.storageFolder() + "/" + source + "/owner");
        if (!project.status("archive").isMissingNode()) {
          Stream.ofNullable(archive(project, source).copy())
              .map(Copy::fileSet)
              .forEach(content -> finishedChunks.addAll(content.parts()));
        }
      }
    }

    project.run("sync");
    project.run("verify", "archive");
    assertThat(archive(project, source).served().parts()).containsAll(finishedChunks);
    assertThat(archive(project, source).lastVersion()).isEqualTo(1);
    bank.execute("DROP TABLE archive");
    project.run("sync");
    project.assertViewsEqualSources();
  }

  private static Table archive(Project project, String source) {
    return project.state(source).table(tableId(project, source, "archive")).orElseThrow();
  }
}
