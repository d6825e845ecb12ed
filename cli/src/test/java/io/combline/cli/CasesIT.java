package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.combline.extractor.testing.Case;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The extractor's cases, all the way into Hive and the targets. Each table costs Hive a merge and
 * two reads, so the usual run takes a case for each shape of view, and the long one all of them on
 * every server. The targets take them all.
 */
class CasesIT {
  private static final Set<String> SAMPLE =
      Set.of(
          "added-zero-date",
          "binary-after-text",
          "dates-extreme",
          "dates-old",
          "dates-zero",
          "drop-readd-column",
          "key-none",
          "names",
          "online-gh-ost",
          "numeric",
          "toast",
          "widen-column");

  @TempDir Path folder;

  private static List<Database> servers() {
    return Stream.concat(TestServers.databases().stream(), TestServers.postgresServers().stream())
        .toList();
  }

  /** Shares the cases out between the two servers of a kind. */
  private static boolean isFirstChoice(Case one, Database server) {
    List<Database> able =
        servers().stream()
            .filter(other -> other.isPostgres() == server.isPostgres() && one.runsOn(other))
            .toList();
    return able.get(Math.floorMod(one.name().hashCode(), able.size())) == server;
  }

  @Test
  void aSample() throws IOException {
    replay(servers(), CasesIT::isInSample);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachCaseOnMySqlAndMariaDb(boolean half) throws IOException {
    replay(TestServers.databases(), (one, server) -> isFirstChoice(one, server) == half);
  }

  @Tag("long")
  @Test
  void eachCaseOnPostgres() throws IOException {
    replay(TestServers.postgresServers(), (one, server) -> true);
  }

  @Test
  void eachCaseInTheTargets() throws IOException {
    replayIntoTargets(CasesIT::isFirstChoice);
  }

  @Tag("long")
  @Test
  void eachCaseFromItsOtherServerInTheTargets() throws IOException {
    replayIntoTargets((one, server) -> !isFirstChoice(one, server));
  }

  private void replayIntoTargets(BiPredicate<Case, Database> chosen) throws IOException {
    Project project = Project.withoutHive(folder);
    Mart.both().forEach(project::target);
    stream(project, servers(), chosen);
    for (Mart mart : Mart.both()) {
      project.assertEqualsSources(mart);
      assertThat(mart.status(project)).allMatch(source -> source.get("conflicts").asLong() == 0);
    }
    assertThat(project.run("verify")).contains(" in pg is equal", " in maria is equal");
  }

  @Test
  void aSampleOnHive3() throws IOException {
    replay(
        new Project(folder, TestServers.hive3().url()), servers(), CasesIT::isInSample, () -> {});
  }

  @Tag("long")
  @Test
  void eachCaseOnHive3() throws IOException {
    replay(
        new Project(folder, TestServers.hive3().url()),
        servers(),
        CasesIT::isFirstChoice,
        () -> {});
  }

  @Tag("long")
  @Test
  void aSampleOnSpark() throws IOException {
    Project project = new Project(folder, TestServers.hive3().url());
    try (Spark spark = new Spark()) {
      replay(
          project,
          servers(),
          CasesIT::isInSample,
          () -> Oracle.assertEqual(spark, project.pairs()));
    }
  }

  private static boolean isInSample(Case one, Database server) {
    return SAMPLE.contains(one.name()) && isFirstChoice(one, server);
  }

  private void replay(List<Database> servers, BiPredicate<Case, Database> chosen)
      throws IOException {
    Project project = new Project(folder);
    replay(project, servers, chosen, () -> {});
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
      List<Database> servers,
      BiPredicate<Case, Database> chosen,
      Executable further)
      throws IOException {
    stream(project, servers, chosen);
    assertAll(
        project::assertViewsEqualSources,
        further,
        () -> project.run("merge"),
        () ->
            assertThat(project.status().findValues("unmerged"))
                .allMatch(lines -> lines.asLong() == 0),
        project::assertViewsEqualSources,
        further);
  }

  /** Runs each case's two halves, with a sync after each. */
  private void stream(Project project, List<Database> servers, BiPredicate<Case, Database> chosen)
      throws IOException {
    Map<Schema, Case> cases = new LinkedHashMap<>();
    for (Database server : servers) {
      List<Case> own =
          (server.isPostgres() ? Case.postgres() : Case.all())
              .stream()
                  // A statement in the log may have every table copied again, which would hide the
                  // rest.
                  .filter(one -> !one.stream().contains("binlog_format"))
                  .filter(one -> one.runsOn(server) && chosen.test(one, server))
                  .toList();
      Schema[] schemas = new Schema[own.size()];
      for (int i = 0; i < schemas.length; i++) {
        schemas[i] = Schema.create(server, own.get(i).database());
        cases.put(schemas[i], own.get(i));
        run(schemas[i], own.get(i).setUp());
      }
      if (schemas.length > 0) {
        project.source(schemas);
      }
    }
    assumeFalse(cases.isEmpty(), "one server has had them all");
    project.run("sync");
    for (Map.Entry<Schema, Case> one : cases.entrySet()) {
      run(one.getKey(), one.getValue().stream());
    }
    project.run("sync");
  }

  private void run(Schema schema, String script) throws IOException {
    if (schema.server().isPostgres()) {
      schema.execute(Case.statements(script));
    } else {
      schema
          .server()
          .runScript(schema.name(), Files.writeString(folder.resolve("case.sql"), script));
    }
  }
}
