package io.combline.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.extractor.testing.CascadeWorkload;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random graphs of foreign keys on MySQL and MariaDB, whose rows change while {@code run} is killed
 * again and again. {@code -Dcombline.seed=N} gives the first seed, and {@code -Dcombline.seeds} and
 * {@code -Dcombline.rounds} say how much the long test does.
 */
class GeneratedCascadesIT {
  private static final long SEED = Long.getLong("combline.seed", 1);
  private static final int STEPS_PER_PHASE = 80;

  /** The graphs of one project share each kill, and so the start of a JVM. */
  private static final int SEEDS_PER_PROJECT = 4;

  /** One seed's workload on one server. */
  private static final class Graph {
    private final long seed;
    private final Schema schema;
    private final Connection connection;
    private final CascadeWorkload workload;
    private final StringBuilder script = new StringBuilder();
    private int scripted;

    Graph(Database server, long seed) throws SQLException {
      this.seed = seed;
      this.schema = Schema.create(server, "graph" + seed);
      this.connection = schema.connect();
      this.workload = new CascadeWorkload(connection, seed);
    }

    /** Adds the latest statements to the script, and then one of a case's marks. */
    void mark(String name) {
      List<String> statements = workload.statements();
      statements.subList(scripted, statements.size()).forEach(sql -> script.append(sql + ";\n"));
      scripted = statements.size();
      script.append("-- @" + name + "\n");
    }

    @Override
    public String toString() {
      return "-- Seed " + seed + " on " + schema + "\n" + script;
    }
  }

  @TempDir Path folder;

  private final List<Graph> graphs = new ArrayList<>();
  private final Map<Database, String> sources = new LinkedHashMap<>();
  private final Mart mart = Mart.postgres();
  private Project project;

  @AfterEach
  void disconnect() throws SQLException {
    for (Graph graph : graphs) {
      graph.connection.close();
    }
  }

  static LongStream firstSeeds() {
    return LongStream.iterate(
        SEED,
        seed -> seed < SEED + Long.getLong("combline.seeds", 16),
        seed -> seed + SEEDS_PER_PROJECT);
  }

  @Test
  void oneGraph() throws Exception {
    follow(SEED, 1, 1);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("firstSeeds")
  void manyGraphs(long firstSeed) throws Exception {
    follow(firstSeed, SEEDS_PER_PROJECT, Integer.getInteger("combline.rounds", 5));
  }

  private void follow(long firstSeed, int seeds, int rounds) throws Exception {
    project =
        Project.withoutHive(folder)
            .set("block", "{interval: 100ms}")
            .set("monitor", "{enabled: false}")
            .target(mart, "interval: 100ms");
    for (Database server : TestServers.databases()) {
      for (int i = 0; i < seeds; i++) {
        graphs.add(new Graph(server, firstSeed + i));
      }
      sources.put(
          server,
          project.source(
              graphs.stream()
                  .map(graph -> graph.schema)
                  .filter(schema -> schema.server() == server)
                  .toArray(Schema[]::new)));
    }
    Random random = new Random(firstSeed);
    try (Connection reader = Schema.create(TestServers.mariaDb(), "reader").connect();
        Statement statement = reader.createStatement()) {
      // MariaDB 11.4 sometimes crashes in a cascade of seed 6. An open snapshot stops its purge of
      // old rows, which makes its state repeatable.
      statement.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
      command("sync", "stream");
      for (int round = 1; round <= rounds; round++) {
        workAndKill(random);
        command("sync", "sync");
        project.assertEqualsSources(mart);
        if (round % 2 == 1) {
          command("merge", "merge");
        }
      }
      assertThat(mart.status(project)).allMatch(source -> source.get("conflicts").asLong() == 0);
      assertThat(graphs.stream().flatMap(this::copiedAgain)).as("copied again").isEmpty();
    } catch (AssertionError | Exception failure) {
      throw new AssertionError(describe(failure), failure);
    }
    assertThat(graphs.stream().mapToLong(graph -> graph.workload.cascadedRows()).sum())
        .isPositive();
  }

  private void command(String command, String mark) {
    graphs.forEach(graph -> graph.mark(mark));
    project.run(command);
  }

  /** The source changes before the process starts, while it runs, and after its death. */
  private void workAndKill(Random random) throws Exception {
    Map<String, Long> seqnos = new LinkedHashMap<>();
    sources.values().forEach(source -> seqnos.put(source, project.state(source).seqno()));
    work();
    try (Spawned run = project.spawn("512m", "run")) {
      await()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofMillis(200))
          .until(
              () ->
                  sources.values().stream()
                      .allMatch(source -> project.state(source).seqno() > seqnos.get(source)));
      work();
      Thread.sleep(random.nextInt(300));
      run.signal("KILL");
      run.awaitEnd();
    }
    // The next owner would otherwise wait for the leases to expire.
    for (String source : sources.values()) {
      Files.deleteIfExists(Path.of(project.storageFolder(), source, "owner"));
    }
    work();
  }

  private void work() throws SQLException {
    for (int i = 0; i < STEPS_PER_PHASE; i++) {
      for (Graph graph : graphs) {
        graph.workload.step();
      }
    }
  }

  private Stream<String> copiedAgain(Graph graph) {
    String source = sources.get(graph.schema.server());
    List<String> copied = graph.workload.mayCostCopies() ? List.of() : project.copiedAgain(source);
    return project.state(source).sourceTables().stream()
        .filter(
            table ->
                table.name().schema().equals(graph.schema.name()) && copied.contains(table.label()))
        .map(table -> table.label() + ": " + table.recopies());
  }

  /** Adds the scripts of the graphs that the failure names, or of all if it names none. */
  private String describe(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    List<Graph> named =
        graphs.stream().filter(graph -> message.contains(graph.schema.name())).toList();
    graphs.forEach(graph -> graph.mark("sync"));
    return (named.isEmpty() ? graphs : named)
        .stream().map(Graph::toString).collect(joining("\n", message + "\n\n", ""));
  }
}
