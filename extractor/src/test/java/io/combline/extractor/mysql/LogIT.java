package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableSchema;
import io.combline.extractor.Sources;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** What the cases cannot show: filters, restarts of the reader, and several connections at once. */
class LogIT {
  private static void prepare(Sql sql, String xid, String statement) {
    try (Sql other = sql.another()) {
      other.run(
          "XA START '" + xid + "'", statement, "XA END '" + xid + "'", "XA PREPARE '" + xid + "'");
    }
  }

  /** The server detaches a transaction a moment after its connection has closed. */
  private static void end(Sql sql, String statement) {
    await().pollDelay(Duration.ZERO).untilAsserted(() -> sql.run(statement));
  }

  @OnEachServer
  void xaTransactionsCountWhereTheyCommit(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY)");
      prepare(sql, "before the copy", "INSERT INTO t VALUES (1)");
      sql.run("FLUSH BINARY LOGS");
      try (Replica replica = new Replica(sql.source())) {
        prepare(sql, "before a restart", "INSERT INTO t VALUES (2)");
        prepare(sql, "undone", "INSERT INTO t VALUES (3)");
        sql.run("INSERT INTO t VALUES (4)");
        replica.verify(server, "");
        replica.disconnect();
        end(sql, "XA ROLLBACK 'undone'");
        end(sql, "XA COMMIT 'before a restart'");
        end(sql, "XA COMMIT 'before the copy'");
        replica.verify(server, "");
        assertThat(replica.sink.tables.get(sql.name("t")).rows()).hasSize(3);
      }
    }
  }

  @OnEachServer
  void aReplaceIsNotTakenForWhatItsTriggerDoesToANamesake(Database server) {
    try (Sql sql = Sql.fresh(server);
        Sql front = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)", "INSERT INTO t VALUES (1, 1, 1)");
      front.run(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "CREATE TRIGGER tally AFTER INSERT ON t FOR EACH ROW UPDATE %s.t SET b = b + 1"
              .formatted(sql.database));
      try (Replica replica = new Replica(sql.source())) {
        front.run("SET binlog_row_image = 'MINIMAL'", "REPLACE INTO t VALUES (1)");
        replica.verify(server, "");
      }
    }
  }

  @OnEachServer
  void labelsThatAConversionGarblesCostOneCopy(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE plain (id INT PRIMARY KEY, e ENUM('a', 'b')) CHARSET latin1",
          "CREATE TABLE reread (id INT PRIMARY KEY, e ENUM('a', 'Ã©')) CHARSET latin1",
          "CREATE TABLE broken (id INT PRIMARY KEY, e ENUM('a', 'é')) CHARSET latin1",
          "SET sql_mode = ''");
      List<String> tables = List.of("plain", "reread", "broken");
      tables.forEach(table -> sql.run("INSERT INTO %s VALUES (1, 2)".formatted(table)));
      try (Replica replica = new Replica(sql.source())) {
        tables.forEach(
            table -> sql.run("ALTER TABLE %s CONVERT TO CHARACTER SET utf8mb4".formatted(table)));
        replica.verify(server, "broken reread");
        tables.forEach(table -> sql.run("INSERT INTO %s VALUES (2, 2)".formatted(table)));
        replica.verify(server, "");
      }
    }
  }

  @OnEachServer
  void oldRowsGetTheLabelThatTheCharacterSetLeaves(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY) CHARSET cp1251", "INSERT INTO t VALUES (1)");
      try (Replica replica = new Replica(sql.source())) {
        sql.run("ALTER TABLE t ADD e ENUM('é', 'a') NOT NULL");
        replica.verify(server, "t");
      }
    }
  }

  @OnEachServer
  void aUniqueKeyThatTheServerPassesOverCostsNoCopies(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE t (a INT, b INT, UNIQUE (a), UNIQUE (b))",
          "ALTER TABLE t MODIFY b BIGINT NOT NULL");
      try (Replica replica = new Replica(sql.source())) {
        sql.run("INSERT INTO t VALUES (NULL, 1), (NULL, 2)", "DELETE FROM t WHERE b = 1");
        replica.verify(server, "");
      }
    }
  }

  @OnEachServer
  void statementsOnUnselectedTablesDisturbNothing(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "INSERT INTO t VALUES (1)",
          "CREATE TABLE beat (id INT PRIMARY KEY, ts TEXT)",
          "CREATE TABLE sums (db TEXT, cnt INT, crc TEXT)");
      try (Replica replica = new Replica(sql.source("beat", "sums"))) {
        sql.run(
            "SET binlog_format = 'STATEMENT'",
            "REPLACE INTO beat (id, ts) VALUES (1, NOW())",
            "UPDATE `" + sql.database + "`.beat SET ts = 'UPDATE t' WHERE id = 1",
            "REPLACE INTO sums (db, cnt, crc) SELECT 't', COUNT(*) AS cnt, COALESCE(LOWER(CONV(BIT_XOR(CAST(CRC32(CONCAT_WS('#', id, CONCAT(ISNULL(id)))) AS UNSIGNED)), 10, 16)), 0) FROM t FORCE INDEX(`PRIMARY`) WHERE ((id >= '1')) /*checksum chunk*/",
            "DELETE FROM sums WHERE db = 't'",
            "ALTER TABLE beat ADD x INT",
            "UPDATE beat SET ts = UTC_DATE(), x = CONNECTION_ID()",
            "CREATE TRIGGER brief AFTER DELETE ON t FOR EACH ROW SET @n = 1",
            "DROP TRIGGER brief",
            "DROP VIEW IF EXISTS never",
            "CREATE USER " + sql.database,
            "GRANT SELECT ON t TO " + sql.database);
        replica.verify(server, "");
      }
    }
  }

  @OnEachServer
  void statementsMayWriteThroughFilesViewsFunctionsAndTriggers(
      Database server, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("rows.txt"), "1\n");
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "CREATE TABLE beat (id INT)",
          "CREATE TABLE fires (id INT)",
          "CREATE VIEW v AS SELECT id FROM t",
          "CREATE TRIGGER copies AFTER INSERT ON fires FOR EACH ROW INSERT INTO t VALUES (NEW.id)",
          "CREATE FUNCTION f(n INT) RETURNS INT DETERMINISTIC BEGIN INSERT INTO t VALUES (n); RETURN n; END",
          "SET GLOBAL local_infile = ON");
      try (Replica replica = new Replica(sql.source("beat", "fires"));
          Sql writer = sql.another()) {
        writer.run("SET binlog_format = 'STATEMENT'");
        for (String statement :
            List.of(
                "LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE t",
                "INSERT INTO v VALUES (2)",
                "INSERT INTO fires VALUES (3)",
                "INSERT INTO beat VALUES (f(4))",
                "DO f(5)")) {
          writer.run(statement);
          replica.verify(server, "t");
        }
        replica.disconnect();
        writer.run("INSERT INTO fires VALUES (6)", "DROP TABLE fires");
        replica.verify(server, "t");
        if (sql.isMariaDb()) {
          writer.run("ANALYZE DELETE FROM t WHERE id = 1");
          replica.verify(server, "t");
        }
      }
    }
  }

  @OnEachServer
  void cascadesComeFromOutsideTheFilter(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE top (id INT PRIMARY KEY, n INT)",
          "CREATE TABLE middle (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES top (id) ON DELETE CASCADE ON UPDATE CASCADE)",
          "CREATE TABLE leaf (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES middle (id) ON DELETE CASCADE ON UPDATE CASCADE)",
          "INSERT INTO top VALUES (1, 0), (2, 0), (3, 0)",
          "INSERT INTO middle SELECT id FROM top",
          "INSERT INTO leaf SELECT id FROM top");
      try (Replica replica = new Replica(sql.source("top*", "middle"))) {
        sql.run("UPDATE top SET n = 1");
        replica.verify(server, "");
        sql.run("UPDATE top SET id = 9 WHERE id = 1");
        replica.verify(server, "leaf");
        sql.run("DELETE FROM top WHERE id = 2");
        replica.verify(server, "leaf");
        replica.disconnect();
        sql.run(
            "DELETE FROM top WHERE id = 3", "ALTER TABLE middle DROP FOREIGN KEY middle_ibfk_1");
        replica.verify(server, "leaf");
      }
    }
  }

  @OnEachServer
  void anOnlineSchemaChangeIsFollowedOutsideTheFilterAndAcrossRestarts(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY, a BIGINT)", "INSERT INTO t VALUES (1, 1)");
      TableFilter only = TableFilter.of(List.of(sql.database + ".t"), List.of());
      try (Replica replica =
          new Replica(Sources.open(new SourceSettings("main", sql.url(), "root", "", only)))) {
        String definition =
            sql.query("SHOW CREATE TABLE t").get(0).get(1).replace("`t`", "`_t_new`");
        for (String statement :
            List.of(
                definition,
                "ALTER TABLE _t_new MODIFY a TINYINT",
                "INSERT INTO _t_new SELECT * FROM t",
                "ALTER TABLE _t_new ADD KEY (a)",
                "RENAME TABLE t TO _t_old, _t_new TO t",
                "INSERT INTO t VALUES (2, 2)")) {
          sql.run(statement);
          replica.verify(server, "");
          replica.disconnect();
        }
        assertThat(replica.sink.tables).containsOnlyKeys(sql.name("t"));
      }
    }
  }

  @OnEachServer
  void aNameLikeAWorkingTablesIsPublishedIfNothingGoesWithIt(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE TABLE _lonely_new (id INT PRIMARY KEY)",
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "CREATE TABLE _t_gho LIKE t");
      replica.verify(server, "");
      assertThat(replica.source.tables().stream().map(table -> table.table().table()))
          .containsExactly("_lonely_new", "t");
    }
  }

  @OnEachServer
  void tablesCrossTheFiltersEdge(Database server) {
    try (Sql sql = Sql.fresh(server);
        Sql outside = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE a (id INT PRIMARY KEY)",
          "CREATE TABLE b (x INT PRIMARY KEY)",
          "INSERT INTO a VALUES (1)");
      outside.run("CREATE TABLE c (id INT PRIMARY KEY)", "INSERT INTO c VALUES (3)");
      try (Replica replica = new Replica(sql.source())) {
        sql.run("RENAME TABLE a TO %1$s.tmp, b TO a, %1$s.tmp TO b".formatted(outside.database));
        replica.verify(server, "");
        sql.run("RENAME TABLE a TO %1$s.a, %1$s.c TO c".formatted(outside.database));
        replica.verify(server, "c");
        outside.run("DROP DATABASE " + sql.database);
        replica.verify(server, "");
        assertThat(replica.sink.tables).isEmpty();
      }
    }
  }

  @OnEachServer
  void aNewCollationOfTheKeyShowsInItsColumn(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run("CREATE TABLE t (k VARCHAR(9) PRIMARY KEY) CHARSET utf8mb4");
      replica.sync();
      TableSchema before = replica.sink.tables.get(sql.name("t")).schema();
      sql.run("ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
      replica.verify(server, "");
      assertThat(replica.sink.tables.get(sql.name("t")).schema().columns())
          .isNotEqualTo(before.columns());
    }
  }

  @OnEachServer
  void aTableIsSilentUntilItsCopysStart(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE TABLE t (a INT)",
          "INSERT INTO t VALUES (1)",
          "ALTER TABLE t MODIFY a DOUBLE",
          "DROP TABLE t",
          "CREATE TABLE t (b TEXT)",
          "INSERT INTO t VALUES ('once')");
      replica.copy(sql.name("t"));
      sql.run("INSERT INTO t VALUES ('later')");
      replica.step();
      replica.disconnect();
      replica.verify(server, "");
    }
  }

  @OnEachServer
  void aChangeThatWasNotLoggedShowsInTheNextRow(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9))",
          "INSERT INTO t VALUES (1, 'long text')");
      try (Replica replica = new Replica(sql.source())) {
        sql.run(
            "SET sql_log_bin = 0, sql_mode = ''",
            "ALTER TABLE t MODIFY a VARCHAR(2)",
            "SET sql_log_bin = 1",
            "INSERT INTO t VALUES (2, 'b')");
        replica.verify(server, "t");
        sql.run(
            "SET GLOBAL binlog_row_metadata = MINIMAL",
            "INSERT INTO t VALUES (3, 'c')",
            "SET GLOBAL binlog_row_metadata = FULL");
        replica.verify(server, "t");
      }
    }
  }

  @OnEachServer
  void readersDoNotEndEachOtherAndGiveEachTransactionsIdAndTime(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica one = new Replica(sql.source());
        Replica other = new Replica(sql.source())) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY)");
      long before = System.currentTimeMillis() / 1000;
      sql.run("INSERT INTO t VALUES (1)");
      String gtid =
          sql.isMariaDb()
              ? sql.value("SELECT @@last_gtid")
              : sql.value("SELECT @@gtid_executed").replaceFirst(":1-(\\d+).*", ":$1");
      for (Replica replica : List.of(one, other)) {
        replica.verify(server, "");
        assertThat(replica.sink.transactionIds).endsWith(gtid);
        assertThat(replica.sink.lastCommitMicros / 1_000_000)
            .isBetween(before, System.currentTimeMillis() / 1000);
      }
    }
  }

  @OnEachServer
  void sakilaIsFollowedAsItLoads(Database server) throws IOException {
    Path samples = TestServers.samples().resolve("sakila-mysql");
    TableFilter filter = TableFilter.of(List.of("sakila.*"), List.of());
    try (Replica replica =
            new Replica(
                Sources.open(new SourceSettings("main", server.jdbcUrl(), "root", "", filter)));
        Stream<Path> files = Files.list(samples)) {
      files
          .filter(file -> file.toString().endsWith(".sql"))
          .sorted(Comparator.reverseOrder())
          .forEach(file -> server.runScript("", file));
      replica.verify(server, "");
      assertThat(replica.sink.tables).hasSize(16);
    }
  }
}
