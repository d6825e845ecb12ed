package io.combline.extractor.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.combline.extractor.mysql.schema.StoredPartitioning;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drops and truncates partitions on real servers, whose remaining rows are the oracle. */
class PartitionsIT {
  private static final String LENIENT = "SET sql_mode = 'ALLOW_INVALID_DATES'";
  private static final String FOUR_RANGES =
      "CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY RANGE (id)"
          + " (PARTITION a VALUES LESS THAN (10), PARTITION b VALUES LESS THAN (20),"
          + " PARTITION c VALUES LESS THAN (30), PARTITION d VALUES LESS THAN (40))";
  private static final List<String> EXPRESSIONS =
      List.of(
          "TO_DAYS(d)",
          "TO_SECONDS(d)",
          "YEAR(d) * 100 + MONTH(d)",
          "EXTRACT(YEAR_MONTH FROM d)",
          "QUARTER(d) * 100 + DAY(d)",
          "DAYOFWEEK(d) * 10 + WEEKDAY(d)",
          "HOUR(d) * 10000 + MINUTE(d) * 100 + EXTRACT(SECOND FROM d)",
          "DAYOFYEAR(valid)",
          "YEARWEEK(valid)",
          "YEARWEEK(valid, 1) * 100 + YEARWEEK(valid, 6) % 100",
          "YEARWEEK(valid, 7)",
          "FLOOR(UNIX_TIMESTAMP(ts))",
          "n DIV 7 * 100 + MOD(n, -7) - -n",
          "CEILING(price) * 1000 + FLOOR(price)");

  /** Each case runs on a table that the catalog described, and on one that the log created. */
  @Tag("long")
  @OnEachServer
  void theServerAgreesWithEachCase(Database server) {
    List<PartitionCase> cases = PartitionCase.of(server.toString());
    try (Sql sql = Sql.fresh(server)) {
      sql.run(LENIENT);
      IntStream.range(0, cases.size())
          .forEach(i -> sql.run(cases.get(i).create("old" + i), cases.get(i).insert("old" + i)));
      try (Replica replica = new Replica(sql.source())) {
        for (int i = 0; i < cases.size(); i++) {
          PartitionCase one = cases.get(i);
          sql.run(one.create("new" + i), one.insert("new" + i));
          for (String table : List.of("old" + i, "new" + i)) {
            one.alters(table).forEach(sql::run);
            replica.catchUp();
            assertThat(PartitionCase.resultOf(replica.sink.tables.get(sql.name(table))))
                .as("%s in %s", one, table)
                .isEqualTo(one.result());
          }
        }
        replica.verify(server);
      }
    }
  }

  @Tag("long")
  @Test
  void mySql9Agrees(@TempDir Path folder) {
    try (Database server = Servers.mysql9(folder)) {
      theServerAgreesWithEachCase(server);
      expressionsGiveTheServersValues(server);
      boundsAreInTheSessionsZone(server);
    }
  }

  /** The lists have only the values that occur, so a wrong value would be in none of them. */
  @OnEachServer
  void expressionsGiveTheServersValues(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          LENIENT,
          "CREATE TABLE model (d DATETIME(3), valid DATE, ts TIMESTAMP(3) NULL, n INT, price DECIMAL(5,2))",
          "INSERT INTO model VALUES " + samples());
      List<String> tables = new ArrayList<>();
      for (String expression : EXPRESSIONS) {
        List<String> values =
            sql.query("SELECT DISTINCT " + expression + " FROM model ORDER BY 1").stream()
                .map(row -> String.valueOf(row.get(0)))
                .toList();
        tables.add("t" + tables.size());
        sql.run(
            "CREATE TABLE t%d PARTITION BY LIST (%s) (PARTITION a VALUES IN (%s), PARTITION b VALUES IN (%s)) SELECT * FROM model"
                .formatted(tables.size() - 1, expression, every(values, 0), every(values, 1)));
      }
      try (Replica replica = new Replica(sql.source())) {
        // The first statement stores the expression in our spelling, which the second then reads.
        for (String table : tables) {
          sql.run("ALTER TABLE " + table + " TRUNCATE PARTITION a");
          sql.run("ALTER TABLE " + table + " TRUNCATE PARTITION a");
        }
        replica.verify(server, "");
      }
    }
  }

  private static String every(List<String> values, int parity) {
    return IntStream.range(0, values.size())
        .filter(i -> i % 2 == parity)
        .mapToObj(values::get)
        .collect(joining(", "));
  }

  /** Most dates are near a new year, where the ways to number weeks differ. */
  private static String samples() {
    Random random = new Random(1);
    Stream<String> odd =
        Stream.of(
                "0000-00-00", "2020-00-00", "2020-03-00", "2021-02-31", "0000-02-28", "0000-03-01")
            .map("('%s', '0000-00-00', 0, 0, 0)"::formatted);
    Stream<String> usual =
        Stream.generate(
                () -> {
                  LocalDateTime time =
                      LocalDateTime.of(1971 + random.nextInt(60), 12, 26, 0, 0, 0, 900_000_000)
                          .plusSeconds(random.nextInt((random.nextInt(4) > 0 ? 14 : 365) * 86_400));
                  return "('%s', '%s', '%1$s', %d, %d / 4)"
                      .formatted(
                          time,
                          time.toLocalDate(),
                          random.nextInt(99) - 50,
                          random.nextInt(99) - 50);
                })
            .limit(120);
    return Stream.concat(odd, usual).collect(joining(", ", "(NULL, NULL, NULL, NULL, NULL), ", ""));
  }

  @OnEachServer
  void boundsAreInTheSessionsZone(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE TABLE t (at TIMESTAMP NOT NULL PRIMARY KEY) PARTITION BY RANGE (UNIX_TIMESTAMP(at))"
              + " (PARTITION p0 VALUES LESS THAN (1), PARTITION rest VALUES LESS THAN MAXVALUE)");
      int day = 0;
      for (String zone : List.of("SYSTEM", "-09:30")) {
        day += 2;
        sql.run(
            "SET time_zone = '" + zone + "'",
            "ALTER TABLE t REORGANIZE PARTITION rest INTO (PARTITION p%d VALUES LESS THAN (UNIX_TIMESTAMP('2026-01-0%1$d')), PARTITION rest VALUES LESS THAN MAXVALUE)"
                .formatted(day),
            "INSERT INTO t VALUES ('2026-01-0%d 23:59:59'), ('2026-01-0%d')"
                .formatted(day - 1, day),
            "ALTER TABLE t DROP PARTITION p" + day);
        replica.verify(server, "");
        assertThat(sql.value("SELECT COUNT(*) FROM t")).isEqualTo("1");
      }
    }
  }

  @OnEachServer
  void aRowThatWasExchangedInWithoutValidationIsNotJudgedByItsValue(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(FOUR_RANGES, "INSERT INTO t VALUES (1), (25), (35)");
      sql.run("CREATE TABLE other (id INT PRIMARY KEY)", "INSERT INTO other VALUES (2), (36)");
      try (Replica first = new Replica(sql.source())) {
        sql.run("ALTER TABLE t EXCHANGE PARTITION b WITH TABLE other WITHOUT VALIDATION");
        first.verify(server, "other t");
        // Another process knows of the exchange only through the stored schema.
        try (Replica second = new Replica(sql.source())) {
          second.sink.altered(sql.name("t"), first.sink.tables.get(sql.name("t")).schema());
          second.disconnect();
          for (String partition : List.of("a", "b")) {
            sql.run("ALTER TABLE t DROP PARTITION " + partition);
            second.verify(server, "t");
          }
          sql.run("ALTER TABLE t DROP PARTITION c");
          second.verify(server, "");
        }
      }
    }
  }

  @Tag("long")
  @OnEachServer
  void aRowThatWasExchangedIntoASubpartitionIsNotJudgedByItsValue(Database server) {
    for (String subpartitions : List.of("", " (SUBPARTITION of_%s)")) {
      try (Sql sql = Sql.fresh(server)) {
        sql.run(
            FOUR_RANGES
                .replace("(id) (", "(id) SUBPARTITION BY HASH (id) SUBPARTITIONS 1 (")
                .replaceAll(
                    "PARTITION (.) VALUES LESS THAN \\(..\\)",
                    "$0" + subpartitions.formatted("$1")),
            "INSERT INTO t VALUES (1), (25), (35)");
        sql.run("CREATE TABLE other (id INT PRIMARY KEY)", "INSERT INTO other VALUES (2), (36)");
        try (Replica replica = new Replica(sql.source())) {
          sql.run(
              "ALTER TABLE t EXCHANGE PARTITION %s WITH TABLE other WITHOUT VALIDATION"
                  .formatted(subpartitions.isEmpty() ? "bsp0" : "of_b"));
          replica.verify(server, "other t");
          for (String partition : List.of("a", "b")) {
            sql.run("ALTER TABLE t DROP PARTITION " + partition);
            replica.verify(server, "t");
          }
          sql.run("ALTER TABLE t DROP PARTITION c");
          replica.verify(server, "");
        }
      }
    }
  }

  @OnEachServer
  void aSchemaThatLacksItsPartitionsGetsThemUnlessDdlCameBetween(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(FOUR_RANGES, "CREATE TABLE moved LIKE t");
      sql.run("INSERT INTO t VALUES (1), (15)", "INSERT INTO moved VALUES (1), (15)");
      try (Replica replica = new Replica(sql.source())) {
        replica.disconnect();
        replica
            .sink
            .tables
            .values()
            .forEach(
                table ->
                    table.alter(
                        StoredPartitioning.of(table.schema())
                            .withClause("")
                            .applyTo(table.schema())));
        // The catalog now has other bounds than those that the first statement met.
        sql.run(
            "ALTER TABLE moved TRUNCATE PARTITION a",
            "ALTER TABLE moved PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (20))");
        replica.verify(server, "moved");

        replica.disconnect();
        sql.run("ALTER TABLE t DROP PARTITION a");
        replica.verify(server, "");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ADD PARTITION (PARTITION c VALUES IN (3))",
        "REORGANIZE PARTITION d INTO (PARTITION c VALUES IN (3), PARTITION d DEFAULT)"
      })
  void rowsThatMariaDbMisplacesAreRememberedAcrossACopy(String clause) {
    Database server = TestServers.mariaDb();
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE TABLE t (n INT) PARTITION BY LIST (n) (PARTITION a VALUES IN (1), PARTITION d DEFAULT)",
          "INSERT INTO t VALUES (1), (3), (4)");
      for (String next : List.of(clause, "TRUNCATE PARTITION d")) {
        sql.run("ALTER TABLE t " + next);
        replica.verify(server, "t");
      }
      sql.run("ALTER TABLE t DROP PARTITION c");
      replica.verify(server);
    }
  }

  @Tag("long")
  @OnEachServer
  void randomChangesOfListsEndRight(Database server) {
    Random random = new Random(Long.getLong("combline.seed", 1));
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      int accepted = 0;
      for (int run = 0; run < 40; run++) {
        sql.run(
            "DROP TABLE IF EXISTS t",
            "CREATE TABLE t (n INT) PARTITION BY LIST (n) (PARTITION p0 VALUES IN (0), PARTITION p1 VALUES IN (1, 2), PARTITION p2 %s)"
                .formatted(sql.isMariaDb() && run % 4 > 0 ? "DEFAULT" : "VALUES IN (3)"));
        List<String> clauses = new ArrayList<>();
        while (clauses.size() < 8) {
          sql.run(
              "INSERT IGNORE INTO t VALUES (%d), (%d)"
                  .formatted(random.nextInt(8), random.nextInt(8)));
          clauses.add(randomClause(random));
          try (Statement statement = sql.connection.createStatement()) {
            statement.execute("ALTER TABLE t " + clauses.get(clauses.size() - 1));
          } catch (SQLException refused) {
            continue;
          }
          accepted++;
          assertThatCode(() -> replica.verify(server)).as("%s", clauses).doesNotThrowAnyException();
        }
      }
      assertThat(accepted).isGreaterThan(40);
    }
  }

  private static String randomClause(Random random) {
    String name = "p" + Math.min(2, random.nextInt(4));
    String fresh = "PARTITION p%d VALUES IN (%d)".formatted(random.nextInt(5), random.nextInt(8));
    // MariaDB accepts a second DEFAULT partition, and then cannot open the table.
    String kept =
        "PARTITION %s %s"
            .formatted(
                name,
                name.equals("p2") && random.nextInt(4) > 0
                    ? "DEFAULT"
                    : "VALUES IN (" + random.nextInt(8) + ")");
    return switch (random.nextInt(7)) {
      case 0 -> "DROP PARTITION " + name;
      case 1, 2 -> "TRUNCATE PARTITION p" + random.nextInt(4);
      case 3 -> "ADD PARTITION (" + fresh + ")";
      case 4 -> "REORGANIZE PARTITION %s INTO (%s)".formatted(name, fresh);
      case 5 -> "REORGANIZE PARTITION %s INTO (%s, %s)".formatted(name, fresh, kept);
      default -> "REORGANIZE PARTITION %s INTO (%s, %s)".formatted(name, kept, fresh);
    };
  }

  @Test
  void aPartitionThatBecomesATableLeavesItsOwn() {
    Database server = TestServers.mariaDb();
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(FOUR_RANGES, "INSERT INTO t VALUES (1), (15), (35)");
      sql.run("ALTER TABLE t CONVERT PARTITION d TO TABLE detached");
      replica.verify(server, "detached");

      sql.run("ALTER TABLE t CONVERT TABLE detached TO PARTITION e VALUES LESS THAN (50)");
      replica.verify(server);
      assertThat(replica.takeLost()).endsWith("t");
    }
  }
}
