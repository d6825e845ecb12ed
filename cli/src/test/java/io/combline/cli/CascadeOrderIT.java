package io.combline.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.cascade.OrderCheck;
import io.combline.sandbox.Database;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Many small random graphs whose keys share columns and values, so that the order of a cascade's
 * steps often decides its result. A new copy would hide a wrong result, so each graph gets only one
 * cascade. {@code -Dcombline.seed=N} gives the first graph, and {@code -Dcombline.seeds} how many.
 */
@Tag("long")
class CascadeOrderIT {
  private static final int SEED = Integer.getInteger("combline.seed", 1);
  private static final int GRAPHS = Integer.getInteger("combline.seeds", 100);
  private static final int TABLES = 3;

  @TempDir Path folder;

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void eachGraphEndsEqualAndMostNeedNoCopy(Database server) throws SQLException {
    Mart mart = Mart.postgres();
    Schema schema = Schema.create(server, "order", "CREATE TABLE first (id INT PRIMARY KEY)");
    Project project = Project.withoutHive(folder).target(mart);
    String source = project.source(schema);
    project.run("sync");
    try (Connection connection = schema.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("/*!80400 SET restrict_fk_on_non_standard_key = OFF */");
      for (int seed = SEED; seed < SEED + GRAPHS; seed++) {
        run(statement, "g" + seed + "_", new Random(new SplittableRandom(seed).nextLong()));
      }
    }

    Set<String> read = new RowsRead(server).during(List.of(schema), () -> project.run("sync"));

    project.assertEqualsSources(mart);
    assertThat(read.stream().map(table -> table.replaceFirst("_\\d$", "")).distinct())
        .as("the graphs that were read")
        .hasSizeLessThan(GRAPHS / 2);
    assertThat(project.state(source).sourceTables())
        .filteredOn(table -> table.recopies() != null)
        .extracting(table -> table.recopies().cause())
        .allMatch(
            cause -> cause.matches(".*(" + OrderCheck.UNKNOWN_ORDER + "|_\\d does not follow).*"));
  }

  private static void run(Statement statement, String graph, Random random) throws SQLException {
    statement.execute("SET foreign_key_checks = 0");
    for (int table = 0; table < TABLES; table++) {
      List<String> keys = new ArrayList<>();
      for (int left = table == 0 ? 0 : 2 + random.nextInt(2); left > 0; left--) {
        String name = graph + pick(random, "a", "B", "c", "9", "10") + table + left;
        keys.add(", CONSTRAINT " + name + key(graph, table, random));
      }
      statement.execute(
          "CREATE TABLE %s%d (id INT PRIMARY KEY, a INT, b INT, KEY (a, b), KEY (b)%s)"
              .formatted(graph, table, String.join("", keys)));
      statement.execute(
          IntStream.rangeClosed(1, table == 0 ? 3 : 2 + 3 * table)
              .mapToObj(id -> "(%d, %s, %s)".formatted(id, value(random), value(random)))
              .collect(joining(", ", "INSERT INTO " + graph + table + " VALUES ", "")));
    }
    statement.execute(
        "SET foreign_key_checks = 1, binlog_row_image = " + pick(random, "FULL", "MINIMAL"));
    List<String> changes =
        List.of(
            "DELETE FROM %s0",
            "DELETE FROM %s0", "UPDATE %s0 SET id = 9", "UPDATE %s0 SET id = 9, a = NULL, b = 8");
    for (int tries = 0; tries < 10; tries++) {
      try {
        String change = changes.get(random.nextInt(changes.size())).formatted(graph);
        statement.execute(change + " WHERE id = " + (1 + tries % 3));
        return;
      } catch (SQLException refused) {
        if (refused instanceof SQLSyntaxErrorException || !statement.getConnection().isValid(10)) {
          throw refused;
        }
      }
    }
  }

  private static String key(String graph, int child, Random random) {
    int parent = random.nextInt(8) == 0 ? child : random.nextInt(child);
    // MySQL refuses columns that refer to themselves.
    boolean composite = parent != child && random.nextInt(4) == 0;
    return " FOREIGN KEY (%s) REFERENCES %s%d (%s) ON DELETE %s ON UPDATE %s"
        .formatted(
            composite ? "a, b" : pick(random, "a", "a", "b"),
            graph,
            parent,
            composite ? "a, b" : parent == child ? "id" : pick(random, "id", "id", "id", "a", "b"),
            pick(random, "CASCADE", "SET NULL"),
            pick(random, "CASCADE", "CASCADE", "SET NULL", "RESTRICT"));
  }

  private static String value(Random random) {
    return pick(random, "1", "1", "1", "2", "2", "3", "NULL");
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
