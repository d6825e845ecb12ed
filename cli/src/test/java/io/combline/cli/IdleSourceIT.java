package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An idle source leaves the metastore almost alone, and still repairs it. */
class IdleSourceIT {
  @TempDir Path folder;

  @Test
  void anHourTakesUnderTwoHundredStatements() throws Exception {
    idle(3, 400);
  }

  @Test
  @Tag("long")
  void soDoesAnHourOfFortyTables() throws Exception {
    idle(40, 100);
  }

  /** A clock that is too fast for Hive lowers the count, so a slow machine cannot fail this. */
  private void idle(int tables, int speed) throws Exception {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            IntStream.range(0, tables)
                .mapToObj("CREATE TABLE t%d (id INT PRIMARY KEY) AS SELECT 1 AS id"::formatted)
                .toArray(String[]::new));
    try (Relay hive = Relay.toHive(TestServers.cluster())) {
      Project project = new Project(folder, "jdbc:hive2://127.0.0.1:" + hive.port() + "/");
      String source = project.source(shop);
      project.run("sync");
      TestClock clock = new TestClock(Instant.now(), speed);
      try (ClockedSource run = new ClockedSource(project, clock).run()) {
        await()
            .atMost(Duration.ofMinutes(3))
            .until(() -> run.pipeline.isOwner() && clock.hasElapsed(Duration.ofMinutes(5), 0));
        // On a slow machine the start's own statements would otherwise reach into the hour.
        run.sync();
        AtomicInteger statements = new AtomicInteger();
        hive.observe(sent -> statements.addAndGet(sent.contains("ExecuteStatement") ? 1 : 0));
        clock.sleep(Duration.ofHours(1));
        assertThat(statements.get()).isBetween(1, 199);

        String database = source + "_" + shop.name();
        Hive.once("DROP VIEW " + database + ".t1");
        await()
            .atMost(Duration.ofMinutes(3))
            .until(() -> Hive.once("SHOW VIEWS IN " + database).size() == tables);
      }
    }
  }
}
