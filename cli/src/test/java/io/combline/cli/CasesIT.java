package io.combline.cli;

import static io.combline.cli.CaseReplay.isFirstChoice;
import static io.combline.cli.CaseReplay.servers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.combline.extractor.testing.Case;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The extractor's cases, all the way into Hive and the targets. Each table costs Hive a merge and
 * two reads, so the usual run takes a case for each shape of view, and the long one all of them on
 * every server. The targets take them all. {@code -Dcombline.cases=a,b} names another sample, and
 * {@code -Dcombline.partitioned=true} partitions every table that has a time.
 */
class CasesIT {
  private static final Set<String> USUAL_SAMPLE =
      Set.of(
          "added-zero-date",
          "binary-after-text",
          "dates-extreme",
          "dates-old",
          "dates-zero",
          "drop-readd-column",
          "key-none",
          "merged-then-altered",
          "names",
          "online-gh-ost",
          "numeric",
          "toast",
          "widen-column");

  @TempDir Path folder;

  private CaseReplay replay;
  private boolean partitioned = Boolean.getBoolean("combline.partitioned");

  @BeforeEach
  void createReplay() {
    replay = new CaseReplay(folder);
  }

  @AfterEach
  void closeReplay() {
    replay.close();
  }

  @Test
  void aSample() throws IOException {
    replay(servers(), sample());
  }

  @Test
  void aSampleWithPartitions() throws IOException {
    partitioned = true;
    replay(servers(), sample(Set.of("added-zero-date", "dates-old")));
  }

  @Tag("long")
  @Test
  void eachCaseWithATimeWithPartitions() throws IOException {
    partitioned = true;
    replay(servers(), CasesIT::hasTime);
  }

  @Tag("long")
  @Test
  void eachCaseWithATimeWithPartitionsOnHive3AndSpark() throws IOException {
    partitioned = true;
    replayOnSpark(CasesIT::hasTime);
  }

  private static boolean hasTime(Case one, Database server) {
    return !one.logsStatements()
        && isFirstChoice(one, server)
        && Stream.concat(Stream.of(one.setUp()), one.steps().stream().map(Case.Step::script))
            .anyMatch(script -> script.matches("(?is).*\\b(date|datetime|timestamp(tz)?)\\b.*"));
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachCaseOnMySqlAndMariaDb(boolean half) throws IOException {
    replay(
        TestServers.databases(),
        (one, server) -> !one.logsStatements() && isFirstChoice(one, server) == half);
  }

  /** They run apart, since copying every table again would hide what the other cases test. */
  @Tag("long")
  @Test
  void eachCaseThatLogsStatements() throws IOException {
    replay(TestServers.databases(), (one, server) -> one.logsStatements());
  }

  @Tag("long")
  @Test
  void eachCaseThatLogsStatementsOnHive3() throws IOException {
    replayOnHive3((one, server) -> one.logsStatements() && isFirstChoice(one, server));
  }

  @Tag("long")
  @Test
  void eachCaseOnPostgres() throws IOException {
    replay(TestServers.postgresServers(), (one, server) -> true);
  }

  @Test
  void eachCaseInTheTargets() throws IOException {
    replayIntoTargets(CaseReplay::isFirstChoice);
  }

  @Tag("long")
  @Test
  void eachCaseFromItsOtherServerInTheTargets() throws IOException {
    replayIntoTargets((one, server) -> !isFirstChoice(one, server));
  }

  private void replayIntoTargets(BiPredicate<Case, Database> chosen) throws IOException {
    Project project = Project.withoutHive(folder);
    Mart.both().forEach(project::target);
    stream(project, servers(), chosen.and((one, server) -> !one.logsStatements()), () -> {});
    for (Mart mart : Mart.both()) {
      project.assertEqualsSources(mart);
      assertThat(mart.status(project))
          .isNotEmpty()
          .allMatch(source -> source.get("conflicts").asLong() == 0);
    }
    assertThat(project.run("verify")).contains(" in pg is equal", " in maria is equal");
  }

  @Test
  void aSampleOnHive3() throws IOException {
    replayOnHive3(sample());
  }

  @Tag("long")
  @Test
  void eachCaseOnHive3() throws IOException {
    replayOnHive3((one, server) -> !one.logsStatements() && isFirstChoice(one, server));
  }

  @Tag("long")
  @Test
  void aSampleOnSpark() throws IOException {
    replayOnSpark(sample());
  }

  private void replayOnSpark(BiPredicate<Case, Database> chosen) throws IOException {
    String url = TestServers.hive3().url();
    Project project = new Project(folder, url);
    try (Spark spark = new Spark()) {
      replay(project, url, servers(), chosen, () -> Copies.assertEqual(spark, project.pairs()));
    }
  }

  private static BiPredicate<Case, Database> sample() {
    return sample(USUAL_SAMPLE);
  }

  private static BiPredicate<Case, Database> sample(Set<String> usual) {
    String named = System.getProperty("combline.cases", "");
    Set<String> names = named.isBlank() ? usual : Set.of(named.split(","));
    assertThat(Stream.concat(Case.all().stream(), Case.postgres().stream()).map(Case::name))
        .containsAll(names);
    return (one, server) -> names.contains(one.name()) && isFirstChoice(one, server);
  }

  private void replayOnHive3(BiPredicate<Case, Database> chosen) throws IOException {
    String url = TestServers.hive3().url();
    replay(new Project(folder, url), url, servers(), chosen, () -> {});
  }

  private void replay(List<Database> servers, BiPredicate<Case, Database> chosen)
      throws IOException {
    Project project = new Project(folder);
    replay(project, TestServers.cluster().hiveUrl(), servers, chosen, () -> {});
    // A new target reads the files that Hive has merged.
    Mart late = Mart.greenplum();
    project.target(late).run("sync");
    project.assertEqualsSources(late);
  }

  /**
   * @param further a check to make before and after the merge
   */
  private void replay(
      Project project,
      String hiveUrl,
      List<Database> servers,
      BiPredicate<Case, Database> chosen,
      Executable further)
      throws IOException {
    stream(project, servers, chosen, () -> project.run("merge"));
    Executable queries =
        () -> CaseQueries.assertSameResults(hiveUrl, replay.cases(), project.pairs());
    assertAll(
        project::assertViewsEqualSources,
        queries,
        further,
        () -> project.run("merge"),
        () ->
            assertThat(project.status().findValues("unmerged"))
                .isNotEmpty()
                .allMatch(lines -> lines.asLong() == 0),
        project::assertViewsEqualSources,
        queries,
        further);
  }

  /** Runs each case's first half and its steps, with a sync after each. */
  private void stream(
      Project project, List<Database> servers, BiPredicate<Case, Database> chosen, Runnable merge)
      throws IOException {
    replay.setUp(
        project, servers, server -> server.isPostgres() ? Case.postgres() : Case.all(), chosen);
    // With a number of rows, a sync merges nothing, so the views are checked with every version.
    project.set("merge", "{rows: 1000000}");
    Runnable sync = () -> (partitioned ? project.partitionEveryTable() : project).run("sync");
    sync.run();
    replay.stream(sync, merge);
  }
}
