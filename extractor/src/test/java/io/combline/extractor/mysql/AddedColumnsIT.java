package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Adds columns to tables that have rows, and compares what those rows get with the server. */
class AddedColumnsIT {
  private static final List<String> ANY_ALGORITHM =
      List.of(
          "DATETIME DEFAULT NOW()",
          "DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)",
          "DATETIME(6) DEFAULT LOCALTIME(6) COMMENT 'x'",
          "TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP",
          "TIMESTAMP(6) NULL DEFAULT LOCALTIMESTAMP(6)",
          "TIMESTAMP NOT NULL DEFAULT '2001-02-03 04:05:06'");

  /** MySQL copies the table for a default in parentheses. */
  private static final List<String> EXPRESSIONS =
      List.of(
          "DATE DEFAULT (CURRENT_DATE)",
          "DATE NOT NULL DEFAULT (CURDATE())",
          "DATE DEFAULT (NOW())",
          "DATE DEFAULT (UTC_DATE())",
          "DATETIME DEFAULT (CURDATE())",
          "DATETIME(6) DEFAULT (NOW())",
          "DATETIME(6) DEFAULT (NOW(2))",
          "DATETIME(6) DEFAULT (CURRENT_TIMESTAMP(6))",
          "DATETIME(6) DEFAULT (UTC_TIMESTAMP)",
          "TIMESTAMP(3) NULL DEFAULT (NOW(3))",
          "TIME(1) DEFAULT (CURTIME(1))",
          "INT UNSIGNED DEFAULT (UNIX_TIMESTAMP())",
          "JSON NOT NULL DEFAULT ('{}')",
          "JSON DEFAULT (_utf8mb4'[]')",
          "JSON DEFAULT ('[1, \"a b\", null]')",
          "JSON DEFAULT ('{\"a\": true}')",
          "TIME DEFAULT '09:30'",
          "JSON DEFAULT (JSON_ARRAY())",
          "JSON DEFAULT (JSON_OBJECT())",
          "LONGBLOB NOT NULL DEFAULT (_binary'')",
          "LONGTEXT NOT NULL DEFAULT ('" + "long ".repeat(20) + "')");

  private static final List<String> OF_MARIADB =
      List.of(
          "DATETIME(6) DEFAULT CURRENT_TIMESTAMP",
          "DATE DEFAULT CURDATE()",
          "UUID NOT NULL",
          "UUID DEFAULT '0123456789AB4DEF8123456789abcdef'");

  @OnEachServer
  void oldRowsGetTheStatementsTime(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      addAll(sql, "now");
      sql.run("SET time_zone = '+05:45', timestamp = 1600025000.987654");
      addAll(sql, "earlier");
      sql.run("SET timestamp = 1600025000");
      addAll(sql, "whole");
      replica.verify(server, "");
    }
  }

  @Test
  void mariaDbLogsTheTimeThatItUsed() {
    Database server = TestServers.mariaDb();
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run("SET binlog_alter_two_phase = ON, sql_mode = 'TIME_ROUND_FRACTIONAL'");
      addAll(sql, "phased");
      sql.run(
          "SET STATEMENT time_zone = '-11:00', timestamp = 1600000000.999999 FOR ALTER TABLE phasedCOPY ADD x DATETIME(2) DEFAULT NOW(2), ADD y DATETIME DEFAULT NOW()");
      replica.verify(server, "");
    }
  }

  @OnEachServer
  void aValueThatIsNotCertainCostsACopy(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      add(sql, "rounded", List.of("DATETIME(2) DEFAULT (NOW(6))"), "COPY");
      add(sql, "shifted", List.of("DATETIME DEFAULT (NOW() + INTERVAL 1 DAY)"), "COPY");
      replica.verify(server, "rounded shifted");
    }
  }

  @Tag("long")
  @Test
  void mySql9Agrees(@TempDir Path folder) {
    try (Database server = Servers.mysql9(folder)) {
      oldRowsGetTheStatementsTime(server);
    }
  }

  /** The zone is one that Java does not know. Its clocks go back an hour at 1600000000. */
  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"MySQL", "MariaDB"})
  void zonesAreTheServersOwn(String flavor, @TempDir Path folder) {
    try (Database server = Servers.start(flavor, folder);
        Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "SET sql_log_bin = 0",
          "INSERT INTO mysql.time_zone VALUES (1, 'N')",
          "INSERT INTO mysql.time_zone_name VALUES ('Made/Up', 1)",
          "INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, 'W'), (1, 1, 7200, 1, 'S')",
          "INSERT INTO mysql.time_zone_transition VALUES (1, 1590000000, 1), (1, 1600000000, 0)",
          "SET sql_log_bin = 1, time_zone = 'Made/Up', timestamp = 1599999000.5");
      addAll(sql, "summer");
      replica.verify(server, "");

      sql.run("SET timestamp = 1600000600.5");
      add(sql, "twice", List.of("DATETIME DEFAULT NOW()"), "INSTANT");
      replica.verify(server, "");
      addAll(sql, "ambiguous");
      replica.verify(server);
      replica.takeLost();

      replica.disconnect();
      sql.run("SET time_zone = 'SYSTEM'");
      add(sql, "restarted", List.of("DATETIME DEFAULT NOW()"), "INSTANT");
      // The start of a server is known only to the second.
      sql.run("DO SLEEP(2)");
      server.restart();
      replica.verify(server);
      assertThat(replica.takeLost()).isEqualTo("restarted");
    }
  }

  private static void addAll(Sql sql, String prefix) {
    for (String algorithm : List.of("INSTANT", "INPLACE", "COPY")) {
      List<String> columns = new ArrayList<>(ANY_ALGORITHM);
      columns.addAll(sql.isMariaDb() ? OF_MARIADB : List.of("JSON NOT NULL"));
      columns.addAll(algorithm.equals("COPY") ? EXPRESSIONS : List.of());
      add(sql, prefix + algorithm, columns, algorithm);
    }
  }

  /** The update shows that the log has the same values for the row. */
  private static void add(Sql sql, String table, List<String> columns, String algorithm) {
    List<String> clauses =
        IntStream.range(0, columns.size())
            .mapToObj(i -> "ADD c" + i + " " + columns.get(i))
            .toList();
    sql.run(
        "CREATE TABLE " + table + " (id INT PRIMARY KEY) CHARSET utf8mb4",
        "INSERT INTO " + table + " VALUES (1), (2)",
        "ALTER TABLE %s %s, ALGORITHM = %s".formatted(table, String.join(", ", clauses), algorithm),
        "UPDATE " + table + " SET id = 3 WHERE id = 2");
  }
}
