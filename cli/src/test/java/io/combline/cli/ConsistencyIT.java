package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsistencyIT {
  @Test
  void theSumOfTwoTablesHoldsThroughBlocksMergesAndAlters(@TempDir Path folder) throws Exception {
    sumHolds(TestServers.mariaDb(), folder);
  }

  @Tag("long")
  @Test
  void theSumHoldsOnPostgres(@TempDir Path folder) throws Exception {
    sumHolds(TestServers.oldPostgres(), folder);
  }

  /** A query that a publish overtakes while it compiles may fail, but only by the views' guard. */
  private static List<List<String>> rowsUnlessOvertaken(Hive hive, String query) {
    try {
      return hive.query(query);
    } catch (IllegalStateException e) {
      assertThat(e).hasStackTraceContaining("ASSERT_TRUE");
      return List.of();
    }
  }

  private static void sumHolds(Database server, Path folder) throws Exception {
    Schema bank = Bank.create(server);
    Project project = new Project(folder).set("block", "{interval: 1s}");
    project.source(bank);
    project.run("sync");
    assertThat(Hive.once(Bank.sumQuery(table -> project.view(table).replace(".", "__merged."))))
        .as("the merged views after the first sync")
        .isEqualTo(Hive.once(Bank.sumQuery(project::view)));
    String query = Bank.sumQuery(project::view);
    List<List<String>> sums = new CopyOnWriteArrayList<>();

    try (Running run = project.start("run");
        Hive hive = new Hive();
        Load transfers = Load.of(bank, Bank::transfer);
        Load reader =
            new Load(Duration.ZERO, () -> sums.addAll(rowsUnlessOvertaken(hive, query)))) {
      await().atMost(Duration.ofMinutes(2)).until(() -> sums.size() >= 2);
      assertThat(project.run("merge", "checking", "savings")).contains("checking", "savings");
      bank.execute("ALTER TABLE savings ADD COLUMN note VARCHAR(10) DEFAULT 'none'");
      assertThat(project.run("merge", "savings")).contains("Merged");
      int seen = sums.size();
      await().atMost(Duration.ofMinutes(2)).until(() -> sums.size() >= seen + 2);
    }

    assertThat(sums).allMatch(sum -> sum.get(0).equals(Bank.TOTAL));
    List<Long> saved = sums.stream().map(sum -> Long.valueOf(sum.get(1))).toList();
    assertThat(saved).as("the views never step back").isSorted();
    assertThat(saved.stream().distinct()).hasSizeGreaterThan(3);
    project.run("sync");
    project.assertViewsEqualSources();
  }
}
