package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.testing.Generator;
import io.combline.extractor.testing.PostgresWorkload;
import io.combline.extractor.testing.Workload;
import io.combline.sandbox.Database;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The extractor's random schemas, changes and DDL, all the way into Hive and the targets. */
@Tag("long")
class GeneratedIT {
  private static final long SEED = Long.getLong("combline.seed", 1);
  private static final int STEPS_PER_ROUND = 100;

  @TempDir Path folder;

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.cli.CaseReplay#servers")
  void viewsEqualTheirSourceAfterEachRound(Database server) throws Exception {
    run(
        // With a number of rows, a sync merges nothing, so the views read the staged lines.
        new Project(folder).set("merge", "{rows: 1000000000}"),
        server,
        Integer.getInteger("combline.rounds", 2),
        Project::assertViewsEqualSources);
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.cli.CaseReplay#servers")
  void targetsEqualTheirSourceAfterEachRound(Database server) throws Exception {
    run(
        Project.withoutHive(folder),
        server,
        Integer.getInteger("combline.rounds", 12),
        project ->
            assertThat(project.status().findValues("conflicts"))
                .allMatch(count -> count.asLong() == 0));
  }

  private void run(Project project, Database server, int rounds, Consumer<Project> check)
      throws Exception {
    Schema schema = Schema.create(server, "random");
    project.source(schema);
    Mart.both().forEach(project::target);
    try (Connection connection = schema.connect()) {
      Generator workload =
          server.isPostgres()
              ? new PostgresWorkload(connection, SEED)
              : new Workload(connection, SEED);
      while (schema.tables().isEmpty()) {
        workload.step();
      }
      sync(project);
      for (int round = 1; round <= rounds; round++) {
        for (int step = 0; step < STEPS_PER_ROUND; step++) {
          workload.step();
        }
        sync(project);
        check.accept(project);
        Mart.both().forEach(project::assertEqualsSources);
        if (round % 2 == 1) {
          project.run("merge");
        }
      }
      assertThat(workload.statements()).anyMatch(sql -> sql.startsWith("ALTER"));
    }
  }

  private static void sync(Project project) {
    (Boolean.getBoolean("combline.partitioned") ? project.partitionEveryTable() : project)
        .run("sync");
  }
}
