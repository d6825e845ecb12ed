package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.testing.Workload;
import io.combline.sandbox.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;

/** Random schemas, changes and DDL, with the source as the oracle. */
class WorkloadIT {
  private static final long SEED = Long.getLong("combline.seed", 1);

  @OnEachServer
  void aShortRunEndsEqualToItsSource(Database server) throws Exception {
    run(server, SEED, 600);
  }

  @Tag("long")
  @OnEachServer
  void manyRunsEndEqualToTheirSource(Database server) throws Exception {
    for (int run = 1; run <= Integer.getInteger("combline.seeds", 30); run++) {
      run(server, SEED + run, Integer.getInteger("combline.steps", 1000));
    }
  }

  private static void run(Database server, long seed, int steps) throws Exception {
    try (Sql sql = Sql.fresh(server)) {
      Workload workload = new Workload(sql.connection, seed);
      Random random = new Random(seed);
      try (Replica replica = new Replica(sql.source())) {
        for (int step = 1; step <= steps; step++) {
          workload.step();
          if (random.nextInt(25) == 0 || step == steps) {
            replica.verify(server);
          } else if (random.nextInt(100) == 0) {
            replica.step();
            replica.disconnect();
          }
        }
        // The log's own description of a table must never be what gives a change away.
        assertThat(replica.sink.losses).noneMatch(loss -> loss.contains("the log shows"));
        assertThat(replica.sink.losses).noneMatch(loss -> loss.contains("keys are not those"));
        assertThat(workload.statements().stream().filter(text -> text.startsWith("ALTER")))
            .hasSizeGreaterThan(steps / 50);
      } catch (AssertionError | RuntimeException e) {
        Path script =
            Files.writeString(
                Path.of("target", "workload-" + server + "-" + seed + ".sql"),
                String.join(";\n", workload.statements()));
        throw new AssertionError("Seed " + seed + " failed. Its statements are in " + script, e);
      }
    }
  }
}
