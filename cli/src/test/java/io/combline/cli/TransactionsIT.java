package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table of transactions has a retention, which is never shorter than a history's. */
@Tag("long")
class TransactionsIT {
  private Project project;
  private Schema shop;
  private String source;

  @BeforeEach
  void configure(@TempDir Path folder) {
    shop = Schema.create(TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)");
    project = new Project(folder).set("merge", "{rows: 1, grace: 0s}");
    source = project.source(shop);
  }

  private static Instant daysAgo(int days) {
    return Instant.now().minus(Duration.ofDays(days));
  }

  /** Commits and merges a transaction of each age, in days. MariaDB logs the session's time. */
  private void commit(int... ages) {
    project.run("sync");
    for (int age : ages) {
      shop.execute(
          "SET timestamp = " + daysAgo(age).getEpochSecond(), "INSERT INTO t VALUES (" + age + ")");
    }
    project.run("sync");
    project.run("merge");
  }

  private List<String> column(String query) {
    return Hive.once(query).stream().map(row -> row.get(0)).toList();
  }

  private List<String> ages() {
    return column(
        "SELECT int(round((unix_timestamp() - unix_timestamp(commit_time)) / 86400 / 10) * 10) FROM %s__combline.transactions WHERE source_id <> 'history'"
            .formatted(source));
  }

  @Test
  void rowsGoAfterThirtyDaysOrAsConfigured() {
    commit(100, 40, 20, 10);
    assertThat(ages()).containsExactlyInAnyOrder("20", "10");
    assertThat(project.state(source).hasTransactionsSince(daysAgo(41))).isFalse();
    assertThat(project.state(source).hasTransactionsSince(daysAgo(39))).isTrue();

    project.set("transactions", "{retention: 1d}").run("merge");
    assertThat(project.state(source).tables().get(0L).served().parts()).isEmpty();
  }

  @Test
  void aHistoryKeepsItsCommitTimes() throws InterruptedException {
    project.set("history", "true").set("transactions", "{retention: 1d}");
    // The history's own first transaction must be the oldest, or the horizon could not pass it.
    ClockedSource.syncAt(project, daysAgo(101));
    commit(100, 80, 40, 20);
    assertThat(ages()).containsExactlyInAnyOrder("100", "80", "40", "20");

    project.set("history", "{retention: 50d}").run("merge");
    // The transaction at the horizon stays too.
    assertThat(ages()).containsExactlyInAnyOrder("80", "40", "20");
    assertThat(
            column(
                "SELECT id FROM " + project.view("t") + "__history WHERE commit_time IS NOT NULL"))
        .containsExactlyInAnyOrder("80", "40", "20");
    String past = Project.uniqueName("past");
    project.run("as-of", "" + daysAgo(45), "--into", past);
    assertThat(column("SELECT id FROM " + past + ".t")).containsExactlyInAnyOrder("100", "80");
    project.attempt("as-of", "" + daysAgo(90), "--into", past).expect(2);
    assertThat(project.attempt("as-of", "" + daysAgo(110), "--into", past).expect(2).err())
        .contains("retention");
  }

  @Test
  void aHistoryKeepsThemWhileTheSourceHasNoHive() {
    project.set("history", "true");
    commit(20);
    project.set("history", null).set("hive", "none").target(Mart.postgres());
    commit(10);
    project.set("hive", "{url: '" + TestServers.cluster().hiveUrl() + "'}").run("sync");
    assertThat(ages()).containsExactlyInAnyOrder("20", "10");
  }
}
