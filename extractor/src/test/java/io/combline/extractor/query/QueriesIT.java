package io.combline.extractor.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Password;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.UnknownServerException;
import io.combline.extractor.Sources;
import io.combline.extractor.testing.Spelling;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class QueriesIT {
  private static final Duration EVERY = Duration.ofMinutes(5);

  private static final String FRAMED =
      "SELECT at, id, SUM(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS s FROM twice";

  private static Source source(String url, String user, String sql, Path... driver) {
    return Sources.open(
        new SourceSettings(
            "s",
            url,
            user,
            Password.NONE,
            TableFilter.ALL,
            List.of(),
            List.of(new SnapshotQuery("q", sql, EVERY)),
            true,
            List.of(driver)));
  }

  /** Each column's type and its value in the first row. */
  private static List<String> firstRow(Source source) {
    try (source;
        Snapshot snapshot =
            source.snapshot(source.tables().get(0).table(), source.end()).orElseThrow()) {
      assertThat(source.check()).allMatch(finding -> finding.level() == Finding.Level.OK);
      assertThat(source.outdated(snapshot.schema(), EVERY.minusSeconds(1))).isFalse();
      assertThat(source.outdated(snapshot.schema(), EVERY)).isTrue();
      List<String> row = Spelling.rows(snapshot::read).get(0);
      return IntStream.range(0, row.size())
          .mapToObj(i -> snapshot.schema().columns().get(i).type() + " " + row.get(i))
          .toList();
    }
  }

  private static Source postgres(String sql) {
    return source(TestServers.oldPostgres().jdbcUrl() + "postgres", "postgres", sql);
  }

  @Test
  void postgresValuesKeepTheirTypes() {
    String sql =
        """
        SELECT '{"k": 1}'::jsonb ? 'k' AS a, B'101' AS b, 'NaN'::numeric(4,1) AS c, 1.50 AS d, 0.1::real AS e, '\\x00ff'::bytea AS f,
          '1582-10-10'::date AS g, 'infinity'::date AS h, '2021-03-14 02:30:00.5+01'::timestamptz AS i, '-infinity'::timestamptz AS j,
          '0001-01-01 BC'::timestamp AS k, interval '1 day' AS l, NULL::int AS m, 1.5::money AS n
        """;
    assertThat(firstRow(postgres(sql)))
        .containsExactly(
            "BOOLEAN 1",
            "STRING 101",
            "DECIMAL(4,1) raw NaN",
            "STRING 1.50",
            "FLOAT 0.1",
            "BINARY 00ff",
            "DATE 1582 10 10",
            "DATE raw infinity",
            "TIMESTAMP 2021 3 14 1 30 0 500000",
            "TIMESTAMP raw -infinity",
            "TIMESTAMP raw 0001-01-01 00:00:00 BC",
            "STRING 1 0:00:00",
            "INT null",
            "STRING $1.50");
  }

  @Test
  void mariaDbValuesKeepTheirTypes() throws SQLException {
    Database server = TestServers.mariaDb();
    try (Connection connection =
        DriverManager.getConnection(
            server.jdbcUrl() + "?allowMultiQueries=true", server.user(), "")) {
      connection
          .createStatement()
          .execute(
              """
          CREATE DATABASE queried; SET sql_mode = '', time_zone = '+01:00';
          CREATE TABLE queried.t (a TINYINT(1), b BIGINT UNSIGNED, c DECIMAL(5,2), d DATE, e DATETIME, f TIMESTAMP(1), g BIT(9), h YEAR, i TIME, j INT UNSIGNED, k DATE);
          INSERT INTO queried.t VALUES (5, 18446744073709551615, -999.99, '0000-00-00', '2020-00-10 01:02:03', '2021-03-22 00:30:00.5', 257, 2001, '-838:59:59', 4294967295, '2020-02-00')
          """);
    }
    assertThat(firstRow(source(server.jdbcUrl() + "queried", server.user(), "SELECT * FROM t")))
        .containsExactly(
            "SMALLINT 5",
            "DECIMAL(20,0) 18446744073709551615",
            "DECIMAL(5,2) -999.99",
            "DATE raw 0000-00-00",
            "TIMESTAMP raw 2020-00-10 01:02:03",
            "TIMESTAMP 2021 3 21 23 30 0 500000",
            "BINARY 0101",
            "INT 2001",
            "STRING -838:59:59",
            "BIGINT 4294967295",
            "DATE raw 2020-02-00");
  }

  @Test
  void aUsersDriverIsLoadedFromItsJar() throws Exception {
    Path jar =
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String sql =
        "SELECT 7 AS a, CAST(1.5 AS DECIMAL(3,2)) AS b, TIMESTAMP WITH TIME ZONE '2020-01-01 00:00:00+02' AS c, TIMESTAMP '2020-01-01 00:00:00.000000001' AS d";
    assertThat(firstRow(source("jdbc:h2:mem:", "sa", sql, jar)))
        .containsExactly(
            "INT 7",
            "DECIMAL(3,2) 1.50",
            "TIMESTAMP 2019 12 31 22 0 0 0",
            "TIMESTAMP raw 2020-01-01 00:00:00.000000001");
    assertThatThrownBy(() -> source("jdbc:other:x", "sa", sql, jar))
        .hasMessageContaining("takes its url");
    assertThatThrownBy(() -> source("jdbc:h2:mem:", "sa", sql, Path.of("absent.jar")))
        .hasMessageContaining("no file absent.jar");
    assertThatThrownBy(() -> source("jdbc:h2:mem:", "sa", sql))
        .hasMessageContaining("need `driver`");
  }

  private static void execute(String url, String user, String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url, user, "")) {
      for (String sql : statements) {
        connection.createStatement().execute(sql);
      }
    }
  }

  @Test
  void postgresRunsAQueryWithTheUsersDefaults() throws SQLException {
    String url = TestServers.oldPostgres().jdbcUrl() + "postgres";
    execute(
        url,
        "postgres",
        """
        CREATE ROLE analyst LOGIN; ALTER ROLE analyst SET timezone = 'America/Los_Angeles';
        ALTER ROLE analyst SET datestyle = 'SQL, DMY'; ALTER ROLE analyst SET intervalstyle = iso_8601;
        ALTER ROLE analyst SET statement_timeout = '2s'
        """);
    String sql =
        "SELECT t::date AS a, t AS b, '01/02/2026'::date AS c, interval '1 day' AS d FROM CAST('2027-01-01 04:00Z' AS timestamptz) t";
    assertThat(firstRow(source(url, "analyst", sql)))
        .containsExactly(
            "DATE 2026 12 31", "TIMESTAMP 2027 1 1 4 0 0 0", "DATE 2026 2 1", "STRING P1D");
    assertThat(firstRow(postgres("SELECT current_setting('timezone') AS a")))
        .containsExactly("STRING Asia/Kathmandu");
    // Each fetch alone is within the limit.
    String slow = "SELECT pg_sleep(1.2) FROM generate_series(1, 2)";
    assertThat(firstRow(source(url, "analyst", slow.replace("1.2", "0.05")))).hasSize(1);
    assertThatThrownBy(() -> firstRow(source(url, "analyst", slow)))
        .hasMessageContaining("statement timeout");
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void mySqlRunsAQueryWithTheUsersDefaults(Database server) throws SQLException {
    boolean mariaDb = server.toString().contains("MariaDB");
    String url = server.jdbcUrl().replace("mysql:", "mariadb:") + "?allowPublicKeyRetrieval=true";
    String timeout = mariaDb ? "max_statement_time" : "max_execution_time";
    // The clocks of this zone go back an hour at 2026-11-01 09:00 UTC.
    execute(
        url,
        server.user(),
        "INSERT INTO mysql.time_zone VALUES (900, 'N')",
        "INSERT INTO mysql.time_zone_name VALUES ('Folded', 900)",
        "INSERT INTO mysql.time_zone_transition_type VALUES (900, 0, -25200, 1, 'PDT'), (900, 1, -28800, 0, 'PST')",
        "INSERT INTO mysql.time_zone_transition VALUES (900, 1772964000, 0), (900, 1793523600, 1)",
        "CREATE DATABASE zoned",
        "SET time_zone = '+00:00'",
        "CREATE TABLE zoned.t (a TIMESTAMP(1) NULL, b TIMESTAMP NULL, c TIMESTAMP NULL, d TIMESTAMP NULL)",
        "INSERT INTO zoned.t VALUES ('2026-11-01 07:59:59.5', '2026-11-01 09:30:00', '2027-01-01 04:00:00', NULL)",
        "CREATE TABLE zoned.twice (id INT PRIMARY KEY, at TIMESTAMP NULL)",
        "INSERT INTO zoned.twice VALUES (1, '2026-11-01 08:30:00'), (2, '2026-11-01 09:30:00')",
        "CREATE VIEW zoned.framed AS " + FRAMED.replace("FROM ", "FROM zoned."),
        "CREATE USER zoned",
        "GRANT SELECT ON zoned.* TO zoned",
        "SET GLOBAL init_connect = 'SET time_zone = Folded, " + timeout + " = 5000'");
    try {
      String sql =
          "SELECT a, b, DATE(c) AS c, d, @@" + timeout + " = 5000 AS e FROM t LIMIT 9; -- sales";
      assertThat(firstRow(source(server.jdbcUrl() + "zoned", "zoned", sql)))
          .map(value -> value.split(" ", 2)[1])
          .containsExactly(
              "2026 11 1 7 59 59 500000", "2026 11 1 9 30 0 0", "2026 12 31", "null", "1");
      List<String> exact = List.of("2026 11 1 8 30 0 0", "2026 11 1 9 30 0 0");
      for (String plain :
          List.of(
              "SELECT at FROM twice",
              "SELECT DISTINCT at, id + 1 AS n FROM twice ORDER BY n DESC",
              "SELECT y.at FROM twice x LEFT JOIN twice y USING (id) ORDER BY x.id + y.id")) {
        assertThat(firstColumn(server, plain)).as(plain).containsExactlyInAnyOrderElementsOf(exact);
      }
      for (String lossy :
          mariaDb
              ? List.<String>of()
              : List.of(
                  FRAMED,
                  "SELECT at FROM(SELECT * FROM`framed`LIMIT 5) x",
                  "SELECT at FROM (SELECT COALESCE(at, at) AS at FROM twice LIMIT 5) x",
                  "SELECT at FROM (SELECT (SELECT at FROM twice WHERE id = y.id) AS at FROM twice y LIMIT 5) x",
                  "SELECT at FROM (SELECT * FROM framed) twice",
                  "SELECT at FROM (SELECT * FROM framed LIMIT 5) twice ORDER BY id + s",
                  "SELECT at FROM (SELECT MAX(at) AS at FROM twice GROUP BY id) twice",
                  "SELECT at FROM twice WHERE id = 1 UNION ALL SELECT MAX(at) FROM twice WHERE id = 2")) {
        assertThat(firstColumn(server, lossy))
            .as(lossy)
            .containsExactly("raw 2026-11-01 01:30:00", "raw 2026-11-01 01:30:00");
      }
    } finally {
      execute(url, server.user(), "SET GLOBAL init_connect = ''");
    }
  }

  private static List<String> firstColumn(Database server, String sql) {
    try (Source source = source(server.jdbcUrl() + "zoned", "zoned", sql);
        Snapshot snapshot =
            source.snapshot(source.tables().get(0).table(), source.end()).orElseThrow()) {
      return Spelling.rows(snapshot::read).stream().map(row -> row.get(0)).toList();
    }
  }

  @Test
  void openingASnapshotNeitherRunsItsQueryNorWaitsLongForALock() throws SQLException {
    String url = TestServers.oldPostgres().jdbcUrl() + "postgres";
    execute(url, "postgres", "CREATE TABLE guarded AS SELECT 0 AS n");
    try (Source source = postgres("SELECT '{}'::jsonb ? (1 / n)::text AS a FROM guarded");
        Connection locker = DriverManager.getConnection(url, "postgres", "")) {
      TableName name = source.tables().get(0).table();
      assertThat(source.describe(name)).isPresent();
      locker.createStatement().execute("BEGIN; LOCK guarded");
      assertThatThrownBy(() -> source.snapshot(name, source.end()))
          .hasMessageContaining("lock timeout");
    }
  }

  @Test
  void aFailingQueryIsOnlyAWarningInCheck() {
    try (Source source = postgres("SELECT * FROM absent")) {
      assertThat(source.check())
          .satisfiesExactly(
              transport -> assertThat(transport.text()).contains("does not use TLS"),
              query -> assertThat(query.level()).isEqualTo(Finding.Level.WARNING));
      assertThat(source.describe(source.tables().get(0).table())).isEmpty();
    }
  }

  @Test
  void anotherServerOfQueriesIsHeld() {
    Database mariaDb = TestServers.mariaDb();
    try (Source known = postgres("SELECT 1");
        Source other =
            source(TestServers.newPostgres().jdbcUrl() + "postgres", "postgres", "SELECT 1");
        Source foreign = source(mariaDb.jdbcUrl(), mariaDb.user(), "SELECT 1")) {
      for (Source source : List.of(other, foreign)) {
        source.requireKnown(source.end(), Optional.of(source.identity()));
        assertThatThrownBy(() -> source.requireKnown(source.end(), Optional.of(known.identity())))
            .isInstanceOf(UnknownServerException.class)
            .hasMessageContainingAll(known.identity().toString(), source.identity().toString());
      }
    }
  }

  @Test
  void aBadQuerySaysWhatIsWrong() {
    Map.of(
            "SELECT 1 AS a, 2 AS a", "two columns named a",
            "SELECT * FROM absent", "\"absent\" does not exist",
            "SELECT 1 / (5000 - n) AS a FROM generate_series(1, 5000) n", "division by zero",
            "CREATE TABLE written AS SELECT 1", "read-only transaction")
        .forEach(
            (sql, cause) ->
                assertThatThrownBy(() -> firstRow(postgres(sql)))
                    .isInstanceOf(ComblineException.class)
                    .hasMessageContainingAll("snapshot q", cause));
  }
}
