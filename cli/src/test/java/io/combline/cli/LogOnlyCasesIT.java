package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.combline.extractor.testing.Case;
import io.combline.extractor.testing.MySql9;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The cases that must be followed from the log alone: they end equal, and by the server's own
 * counters no row is read after the first copy. {@code -Dcombline.cases=a,b} picks some.
 */
class LogOnlyCasesIT {
  /** MySQL 9.6 fails their updates with a foreign-key error, unless InnoDB does the cascades. */
  private static final Set<String> REFUSED_BY_MYSQL_9 =
      Set.of("cascade-char-pad", "cascade-letter-case", "cascade-non-unique", "cascade-update");

  @TempDir Path folder;

  private final Set<String> readAgain = new TreeSet<>();
  private CaseReplay replay;

  @BeforeEach
  void createReplay() {
    replay = new CaseReplay(folder);
  }

  @AfterEach
  void closeReplay() {
    replay.close();
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.cli.CaseReplay#servers")
  void eachCaseInATarget(Database server) throws IOException {
    replayIntoTarget(
        server,
        Mart.postgres(),
        one -> server.isPostgres() || CaseReplay.isFirstChoice(one, server));
  }

  @Tag("long")
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.cli.CaseReplay#servers")
  void eachCaseInTheOtherTarget(Database server) throws IOException {
    replayIntoTarget(server, Mart.mariaDb(), one -> true);
  }

  /** It logs its cascades, unless it is told to leave them to InnoDB. */
  @Tag("long")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theCascadesOnMySql9(boolean byInnoDb) throws IOException {
    replay.useJdbc();
    try (Database server =
        Database.mysql(
            MySql9.home(),
            TestServers.newFolder("mysql9"),
            "--innodb-native-foreign-keys=" + (byInnoDb ? "ON" : "OFF"))) {
      replayIntoTarget(
          server,
          Mart.postgres(),
          one ->
              one.name().startsWith("cascade-")
                  && (byInnoDb || !REFUSED_BY_MYSQL_9.contains(one.name())));
    }
  }

  @Tag("long")
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.cli.CaseReplay#servers")
  void eachCaseInHiveAndItsHistory(Database server) throws IOException {
    Project project = new Project(folder).set("history", "true");
    stream(project, server, one -> CaseReplay.isFirstChoice(one, server));
    assertAll(
        this::assertNothingReadAgain,
        project::assertViewsEqualSources,
        () -> assertHistoryEqualsSource(project),
        () -> project.run("merge"),
        project::assertViewsEqualSources);
  }

  private void assertHistoryEqualsSource(Project project) {
    String source = project.status().at("/sources/0/source").asText();
    List<Copies.Pair> pairs = new ArrayList<>();
    for (Schema schema : replay.schemas()) {
      List<String> tables = schema.tables();
      if (!tables.isEmpty()) {
        String past = Project.uniqueName("past");
        project.run("as-of", "now", "--into", past, "--schema", source + "." + schema.name());
        tables.forEach(table -> pairs.add(new Copies.Pair(schema, table, past + "." + table)));
      }
    }
    try (Hive hive = new Hive()) {
      Copies.assertEqual(hive, pairs);
    }
  }

  private void replayIntoTarget(Database server, Mart mart, Predicate<Case> chosen)
      throws IOException {
    Project project = Project.withoutHive(folder).target(mart);
    stream(project, server, chosen);
    assertAll(
        this::assertNothingReadAgain,
        () -> project.assertEqualsSources(mart),
        () -> assertThat(mart.status(project).get(0).get("conflicts").asLong()).isZero());
  }

  private void stream(Project project, Database server, Predicate<Case> chosen) throws IOException {
    RowsRead counters = new RowsRead(server);
    Predicate<Case> named = named();
    replay.setUp(
        project,
        List.of(server),
        unused -> server.isPostgres() ? Case.postgresLogOnly() : Case.mysqlLogOnly(),
        (one, unused) -> named.test(one) && chosen.test(one));
    Function<String, Set<String>> readBy =
        command -> counters.during(replay.schemas(), () -> project.run(command));

    // This shows that the counters see what Combline reads.
    assertThat(readBy.apply("sync").stream().map(table -> table.replaceFirst("\\..*", "")))
        .as("the schemas that the first copy read")
        .containsAll(replay.cases().keySet().stream().map(Schema::name).toList());
    replay.stream(
        () -> readAgain.addAll(readBy.apply("sync")),
        () -> readAgain.addAll(readBy.apply("merge")));
  }

  private void assertNothingReadAgain() {
    assertThat(readAgain).as("the tables that were read after the first copy").isEmpty();
  }

  private static Predicate<Case> named() {
    String property = System.getProperty("combline.cases", "");
    if (property.isBlank()) {
      return one -> true;
    }
    Set<String> names = Set.of(property.split(","));
    assertThat(
            Stream.concat(Case.mysqlLogOnly().stream(), Case.postgresLogOnly().stream())
                .map(Case::name))
        .containsAll(names);
    return one -> names.contains(one.name());
  }
}
