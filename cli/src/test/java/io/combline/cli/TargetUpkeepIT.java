package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.changes.StoredSource;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.TestServers;
import io.combline.warehouse.Warehouse;
import io.combline.warehouse.dialect.PostgresDialect;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How a warehouse's bookkeeping is kept up, and how dead rows are freed. */
class TargetUpkeepIT {
  @TempDir Path folder;
  private Schema shop;
  private Project project;
  private String source;
  private Mart mart;

  /** It is PostgreSQL's SQL with Greenplum's need, since PostgreSQL knows no DISTRIBUTED BY. */
  private static final class VacuumedDialect extends PostgresDialect {
    @Override
    public boolean needsVacuum() {
      return true;
    }
  }

  private void start(Mart chosen) {
    mart = chosen;
    shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
            "INSERT INTO t SELECT seq, 0 FROM seq_1_to_700");
    project = Project.withoutHive(folder).target(mart);
    source = project.source(shop);
    project.run("sync");
  }

  private String copy(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private String time(Instant instant) {
    String utc = instant.atOffset(ZoneOffset.UTC).toLocalDateTime().toString().replace('T', ' ');
    return "'" + utc + (mart.server().isPostgres() ? "+00'" : "'");
  }

  private boolean isCompleteThrough(Instant instant) {
    String sql = "SELECT 1 FROM %s WHERE complete_through >= %s";
    return !mart.query(sql.formatted(copy("combline_position"), time(instant))).isEmpty();
  }

  /** Applies a batch as a new process would. */
  private void deliver(long completeThroughMillis) throws IOException {
    try (Storage storage = Storage.open(project.storage())) {
      AbstractTargetIT.definition(project)
          .open(source, new StoredSource(storage.source(source)))
          .deliver(project.state(source), completeThroughMillis, true);
    }
  }

  private void addConflict(int daysOld) {
    mart.execute(
        "INSERT INTO %s VALUES ('%s', 't', 1, 'delete', '%d', %s)"
            .formatted(
                copy("combline_conflicts"),
                source,
                daysOld,
                time(Instant.now().minus(Duration.ofDays(daysOld)))));
  }

  private List<String> conflictAges() {
    return mart.column(copy("combline_conflicts"), "row_key");
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void thePositionHasItsTimeAndConflictsExpire(Mart chosen) throws IOException {
    Instant before = Instant.now().minusMillis(1);
    start(chosen);
    assertThat(isCompleteThrough(before)).isTrue();
    assertThat(isCompleteThrough(Instant.now())).isFalse();

    List.of(1, 29, 31).forEach(this::addConflict);
    deliver(1_000_000_000_123L);
    assertThat(isCompleteThrough(Instant.ofEpochMilli(1_000_000_000_123L))).isTrue();
    assertThat(isCompleteThrough(Instant.ofEpochMilli(1_000_000_000_124L))).isFalse();
    assertThat(conflictAges()).containsExactlyInAnyOrder("1", "29");
    project.target(mart, "conflicts: {keep: 2d}");
    deliver(0);
    assertThat(conflictAges()).containsExactly("1");
    assertThat(isCompleteThrough(Instant.EPOCH)).as("an unknown time").isFalse();

    // Without this column, the table is that of release 336b0f2.
    mart.execute("ALTER TABLE " + copy("combline_position") + " DROP complete_through");
    addConflict(400);
    deliver(before.toEpochMilli());
    deliver(before.toEpochMilli());
    assertThat(isCompleteThrough(before.minusMillis(1))).isTrue();
    assertThat(conflictAges()).containsExactlyInAnyOrder("1", "400");
    mart.execute(
        "UPDATE %s SET upgraded_at = %s"
            .formatted(copy("combline_position"), time(before.minus(Duration.ofDays(3)))));
    deliver(0);
    assertThat(conflictAges()).containsExactly("1");
  }

  @Test
  @Tag("long")
  void theTimeMovesOnWhileNothingChanges() throws Exception {
    start(Mart.postgres());
    project.set("monitor", "{enabled: false}").target(mart, "interval: 100ms");
    try (Spawned run = project.spawn("256m", "run")) {
      run.awaitLog("following the source");
      for (int i = 0; i < 2; i++) {
        Instant goal = Instant.now();
        project.run("wait", "--until", goal.toString(), "--timeout", "2m");
        assertThat(isCompleteThrough(goal.minusMillis(1))).isTrue();
      }
    }
  }

  @Test
  void theDialectFollowsFromTheUrl() {
    shop = Schema.create(TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)");
    // This table is what shows a Greenplum.
    Mart dressed = Mart.greenplum();
    dressed.execute("CREATE TABLE gp_distribution_policy ()");
    project = Project.withoutHive(folder);
    project.source(shop);
    String targets =
        "{a: {%s}, b: {%s}, c: {%s}}"
            .formatted(Mart.postgres().keys(), Mart.mariaDb().keys(), dressed.keys());
    assertThat(project.set("targets", targets.replaceAll("dialect: \\w+, ", "")).run("check"))
        .containsSubsequence(
            "Logged in to postgresql.", "Logged in to mariadb.", "Logged in to greenplum.");
  }

  @Test
  @Tag("long")
  void whereTheServerDoesNotVacuumTheBatchesDo() throws IOException {
    start(Mart.postgres());
    mart.execute("ALTER TABLE " + copy("t") + " SET (autovacuum_enabled = false)");
    try (Storage storage = Storage.open(project.storage())) {
      SourceFolder stored = storage.source(source);
      for (int round = 1; round <= 6; round++) {
        shop.execute("UPDATE t SET v = v + 1");
        AbstractTargetIT.captureOnly(project, mart);
        open(stored).deliver(project.state(source), 0, true);
      }
      awaitVacuums(copy("t"), 3);
      // One copy of the rows fills four pages, and so seven copies would fill over twenty.
      String pages = "SELECT pg_relation_size('" + copy("t") + "') / 8192";
      assertThat(Integer.parseInt(mart.value(pages))).isLessThan(13);

      SourceState state = project.state(source);
      for (int round = 0; round < 60; round++) {
        open(stored).deliver(state, 0, true);
      }
      awaitVacuums(copy("combline_position"), 1);
      awaitVacuums(copy("t"), 3);
    }
    project.run("sync");
    project.assertEqualsSources(mart);
  }

  private Target open(SourceFolder stored) {
    return new Warehouse(
        Mart.settings(project),
        new VacuumedDialect(),
        source,
        stored.location(),
        new StoredSource(stored));
  }

  private void awaitVacuums(String table, int times) {
    String count = "SELECT pg_stat_get_vacuum_count('" + table + "'::regclass)";
    await().untilAsserted(() -> assertThat(mart.value(count)).isEqualTo("" + times));
  }
}
