package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.combline.extractor.testing.PostgresWorkload;
import io.combline.sandbox.Database;
import java.sql.Connection;
import java.util.Random;
import org.junit.jupiter.api.Tag;

/** Random schemas, changes and DDL, with the source as the oracle. */
class WorkloadIT {
  private static final long SEED = Long.getLong("combline.seed", 1);

  @OnEachVersion
  void aShortRunEndsEqualToItsSource(Database server) throws Exception {
    run(server, SEED, 400);
  }

  @Tag("long")
  @OnEachVersion
  void manyRunsEndEqualToTheirSource(Database server) throws Exception {
    for (int run = 1; run <= Integer.getInteger("combline.seeds", 30); run++) {
      run(server, SEED + run, 1000);
    }
  }

  private static void run(Database server, long seed, int steps) throws Exception {
    try (Db db = new Db(server);
        Connection writer = db.open();
        Mirror mirror = new Mirror(db)) {
      PostgresWorkload workload = new PostgresWorkload(writer, seed);
      Random random = new Random(seed);
      for (int step = 0; step < steps; step++) {
        workload.step();
        switch (random.nextInt(25)) {
          case 0 ->
              assertThatCode(mirror::verify)
                  .as("seed %d, step %d", seed, step)
                  .doesNotThrowAnyException();
          case 1 -> mirror.disconnect();
          case 2, 3 -> mirror.step();
          default -> {}
        }
      }
      mirror.verify();
      assertThat(workload.statements())
          .filteredOn(sql -> sql.startsWith("ALTER"))
          .hasSizeGreaterThan(steps / 100);
    }
  }
}
