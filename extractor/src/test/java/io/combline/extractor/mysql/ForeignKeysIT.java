package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.extractor.mysql.follow.VirtualColumn;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.testing.MemoryTable;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The facts that cascades need, as the log gives them and as the catalog has them. */
class ForeignKeysIT {
  private static final long SEED = Long.getLong("combline.seed", 1);
  private static final String CHILD =
      "CREATE TABLE c (a INT, CONSTRAINT n FOREIGN KEY (a) REFERENCES p (id) ON DELETE CASCADE)";

  @OnEachServer
  void collationsComeFromDdlOrElseFromRows(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE TABLE t (a CHAR(2), b CHAR(2) COLLATE utf8_bin, c CHAR(2) BINARY, d CHAR(2) CHARSET ascii,"
              + " e CHAR(2) DEFAULT 'x' COLLATE latin1_bin, f NCHAR(2)) COLLATE latin1_german1_ci",
          "ALTER TABLE t COLLATE latin1_german2_ci, ADD g CHAR(2)",
          "CREATE TABLE u (a CHAR(2), b CHAR(2) COLLATE %s)"
              .formatted(sql.isMariaDb() ? "utf8mb4_uca1400_as_ci" : "utf8mb4_0900_as_ci"),
          "CREATE TABLE v LIKE u",
          "ALTER TABLE v CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
          "CREATE TABLE w (a CHAR(2)) COLLATE utf8mb4_bin",
          "ALTER TABLE w CHARSET utf8mb4, MODIFY a CHAR(3)");
      replica.verify(server, "");
      assertThat(collations(tracked(replica, sql, "t")))
          .containsExactly(
              "latin1_german1_ci",
              "utf8mb3_bin",
              "latin1_bin",
              "",
              "latin1_bin",
              "",
              "latin1_german2_ci");
      assertThat(collations(tracked(replica, sql, "v"))).containsOnly("utf8mb4_bin");
      assertThat(collations(tracked(replica, sql, "w"))).containsOnly("");

      sql.run(
          "ALTER TABLE u ADD c CHAR(2) CHARSET latin1, MODIFY b CHAR(2) CHARSET utf8mb4",
          "INSERT INTO u () VALUES ()",
          "ALTER TABLE u ADD d INT");
      replica.verify(server, "");
      assertThat(collations(tracked(replica, sql, "u")))
          .isEqualTo(collations(replica.source.describe(sql.name("u")).orElseThrow()));
    }
  }

  @OnEachServer
  void aGeneratedColumnKnowsItsInputs(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE TABLE t (id INT, paid INT, other INT, twice INT AS (`Paid` * 2))",
          "ALTER TABLE t DROP other");
      replica.verify(server, "");
      for (TableSchema table :
          List.of(
              tracked(replica, sql, "t"), replica.source.describe(sql.name("t")).orElseThrow())) {
        assertThat(VirtualColumn.over(table, List.of(1))).isEmpty();
        assertThat(VirtualColumn.over(table, List.of(1, 2)))
            .singleElement()
            .extracting(column -> column.formula().replaceAll("[ ()]", ""))
            .isEqualTo("`#2`*2");
      }
    }
  }

  /** Only on MariaDB are a parent's columns looked up, which is a second read of the catalog. */
  @Test
  void aKeyKeepsItsActionWhileItsParentsColumnIsRenamed() {
    try (Sql sql = Sql.fresh(TestServers.mariaDb());
        Source source = sql.source()) {
      sql.run("CREATE TABLE p (id INT PRIMARY KEY)", CHILD, "ALTER TABLE p RENAME COLUMN id TO a0");
      CompletableFuture<?> renames =
          CompletableFuture.runAsync(
              () ->
                  IntStream.range(0, 100)
                      .mapToObj(i -> "ALTER TABLE p RENAME COLUMN a%d TO a%d".formatted(i, i + 1))
                      .forEach(sql::run));
      List<ForeignKey> seen = new ArrayList<>();
      do {
        seen.addAll(source.describe(sql.name("c")).orElseThrow().foreignKeys());
      } while (!renames.isDone());
      renames.join();
      assertThat(seen).map(ForeignKey::onDelete).containsOnly(ForeignKey.Action.CASCADE);
    }
  }

  @Tag("long")
  @OnEachServer
  void aKeyThatTheServerIgnoresIsNeverCarriedOut(Database server) {
    List<String> ways = new ArrayList<>();
    ways.add("DROP TABLE p; CREATE TABLE p (id INT PRIMARY KEY) ENGINE MyISAM");
    ways.add("DROP TABLE c; SET default_storage_engine = MyISAM; " + CHILD);
    if (server.toString().equals("MariaDB")) {
      ways.add("ALTER TABLE p DROP PRIMARY KEY");
      ways.add("DROP TABLE p; CREATE TABLE p (id BIGINT PRIMARY KEY)");
      ways.add("DROP TABLE p; CREATE TABLE p (id INT PRIMARY KEY) PARTITION BY HASH (id)");
      ways.add("ALTER TABLE c RENAME TO d, ALGORITHM = COPY; RENAME TABLE d TO c");
    }
    for (String way : ways) {
      try (Sql sql = Sql.fresh(server)) {
        sql.run("CREATE TABLE p (id INT PRIMARY KEY)", CHILD);
        try (Replica replica = new Replica(sql.source("p"))) {
          sql.run(("SET foreign_key_checks = 0; " + way).split("; ", -1));
          sql.run(
              "INSERT INTO p VALUES (1), (2)",
              "INSERT INTO c VALUES (1), (2)",
              "SET foreign_key_checks = 1");
          // The first delete is in the backlog, and the second follows a copy or the confirmation.
          for (int id = 1; id <= 2; id++) {
            sql.run("DELETE FROM p WHERE id = " + id);
            replica.verify(server);
          }
          assertThat(sql.query("SELECT * FROM c")).as(way).hasSize(2);
          assertThat(replica.sink.cascades).as(way).isEmpty();
        }
      }
    }
  }

  @Test
  void aNewKeyToItsOwnTableKeepsTheOldNameWhenMariaDbRenamesItAtOnce() {
    Database server = TestServers.mariaDb();
    try (Sql sql = Sql.fresh(server)) {
      sql.run(
          "CREATE TABLE a (id INT PRIMARY KEY, p INT)", "INSERT INTO a VALUES (1, NULL), (2, 1)");
      try (Replica replica = new Replica(sql.source())) {
        sql.run(
            "ALTER TABLE a ADD FOREIGN KEY (p) REFERENCES a (id) ON DELETE CASCADE, RENAME TO b");
        replica.verify(server);
        assertThat(replica.sink.losses).anyMatch(loss -> loss.contains("refer to either name"));

        sql.run("DELETE FROM b WHERE id = 1");
        replica.verify(server);
        assertThat(sql.query("SELECT * FROM b")).hasSize(1);
      }
    }
  }

  @Tag("long")
  @Test
  void aParentThatMySqlRenamesAndCopiesAtOnceCostsCopiesUntilItsChildIsRebuilt() {
    Database server = TestServers.mysql();
    try (Sql sql = Sql.fresh(server)) {
      TableName child = sql.name("d");
      TableSchema stored;
      sql.run(
          "CREATE TABLE p (id INT PRIMARY KEY, u INT)",
          CHILD,
          "CREATE TABLE stale (a INT, FOREIGN KEY (a) REFERENCES p (id) ON DELETE CASCADE)",
          "INSERT INTO p (id) VALUES (1), (2), (3), (4)",
          "INSERT INTO c SELECT id FROM p",
          "INSERT INTO stale SELECT id FROM p");
      try (Replica replica = new Replica(sql.source())) {
        sql.run(
            "REPAIR TABLE stale",
            "ALTER TABLE p RENAME TO q, MODIFY u BIGINT",
            "RENAME TABLE q TO r, c TO d");
        replica.sync();
        replica.takeLost();
        for (int id = 1; id <= 2; id++) {
          sql.run("DELETE FROM r WHERE id = " + id);
          replica.verify(server, "d stale");
        }
        assertThat(replica.sink.cascades).isEmpty();
        TableSchema schema = tracked(replica, sql, "d");
        stored = schema.withAttributes(replica.source.withNotes(child, schema, true));
      }
      sql.run("DROP TABLE stale");
      Source restarted = sql.source();
      restarted.recall(child, stored);
      try (Replica replica = new Replica(restarted)) {
        sql.run("DELETE FROM r WHERE id = 3");
        replica.verify(server);
        assertThat(replica.sink.cascades).isEmpty();
        assertThat(replica.sink.losses).singleElement().asString().endsWith(child + " FORCE");

        sql.run("ALTER TABLE d FORCE", "DELETE FROM r WHERE id = 4");
        replica.verify(server);
        assertThat(replica.sink.cascades).hasSize(1);
        assertThat(sql.query("SELECT * FROM d WHERE a = 4")).isEmpty();
        assertThat(restarted.withNotes(child, stored, false))
            .isEqualTo(restarted.describe(child).orElseThrow().attributes());
      }
    }
  }

  /** Each ALTER comes with whether MySQL still cascades after it. */
  @OnEachServer
  void aRenamedReferencedColumnLeavesNoImaginedCascade(Database server) {
    Map<String, Boolean> alters =
        Map.of(
            "RENAME COLUMN a TO z", true,
            "CHANGE a z INT COMMENT 'same', RENAME COLUMN b TO y", true,
            "RENAME COLUMN x TO z, FORCE", true,
            "RENAME COLUMN b TO z, FORCE", false,
            "RENAME COLUMN b TO z", false,
            "RENAME COLUMN a TO z, ADD y INT", false,
            "CHANGE a z INT NOT NULL", false,
            "MODIFY A INT NOT NULL", false);
    alters.forEach(
        (alter, cascadesOnMySql) -> {
          try (Sql sql = Sql.fresh(server)) {
            sql.run(
                "CREATE TABLE p (id INT PRIMARY KEY, a INT, b INT, x INT, UNIQUE (a, b))",
                "CREATE TABLE c (a INT, b INT, FOREIGN KEY (a, b) REFERENCES p (a, b) ON DELETE CASCADE)",
                "INSERT INTO p VALUES (1, 1, 1, 1)",
                "INSERT INTO c VALUES (1, 1)");
            try (Replica replica = new Replica(sql.source())) {
              // MySQL applies some of these, and then says that the table does not exist.
              catchThrowable(() -> sql.run("ALTER TABLE p " + alter));
              sql.run("DELETE FROM p");
              boolean cascades = cascadesOnMySql || sql.isMariaDb();
              assertThat(sql.query("SELECT * FROM c")).as(alter).hasSize(cascades ? 0 : 1);
              replica.verify(server);
              assertThat(replica.sink.cascades).as(alter).hasSize(cascades ? 1 : 0);
            }
          }
        });
  }

  @OnEachServer
  void aCopyInChunksStartsAfterTheDdlThatItsSchemaShows(Database server) {
    for (String ddl : List.of("RENAME TABLE p TO q", "ALTER TABLE c DROP CONSTRAINT n")) {
      try (Sql sql = Sql.fresh(server)) {
        sql.run("CREATE TABLE p (id INT PRIMARY KEY)", CHILD, "ALTER TABLE c ADD PRIMARY KEY (a)");
        try (Replica replica = new Replica(sql.source("p", "q"))) {
          Position before = replica.position();
          sql.run("INSERT INTO p VALUES (1)", "INSERT INTO c VALUES (1)", "DELETE FROM p", ddl);
          Source.Start start = replica.source.startChunks(sql.name("c"), before).orElseThrow();
          replica.sink.tables.put(sql.name("c"), new MemoryTable(start.schema()));
          replica.log().follow(start.schema(), start.position());

          replica.verify(server, "");
        }
      }
    }
  }

  @OnEachServer
  void aConstraintThatMariaDbFailsToDropCostsNoCopy(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE p (id INT PRIMARY KEY)", CHILD);
      try (Replica replica = new Replica(sql.source())) {
        sql.run("ALTER TABLE c DROP CONSTRAINT n, ALGORITHM = COPY");
        replica.verify(server, "");

        assertThat(tracked(replica, sql, "c").cascadingKeys())
            .map(ForeignKey::onDelete)
            .isEqualTo(sql.isMariaDb() ? List.of(ForeignKey.Action.CASCADE) : List.of());
      }
    }
  }

  @OnEachServer
  void keysOfFormatOneAreCompletedWhileTheTableIsLocked(Database server) {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE p (id INT PRIMARY KEY)", CHILD);
      try (Replica replica = new Replica(sql.source())) {
        TableSchema exact = tracked(replica, sql, "c");
        replica.disconnect();
        replica.sink.tables.put(exact.name(), new MemoryTable(OfflineLog.inFormatOne(exact)));
        sql.run("INSERT INTO p VALUES (1)", "LOCK TABLES c WRITE, p WRITE");
        replica.catchUp();

        assertThat(tracked(replica, sql, "c")).isEqualTo(exact);
      }
    }
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"MySQL", "MariaDB"})
  void keysFollowAParentInAnotherSchemaWhereNamesIgnoreCase(String flavor, @TempDir Path folder) {
    try (Database server = Servers.start(flavor, folder, "--lower-case-table-names=1");
        Sql sql = Sql.create(server, "shop");
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "CREATE DATABASE Far",
          "CREATE TABLE Far.Parent (Id INT PRIMARY KEY)",
          "CREATE TABLE Child (a INT, b INT, FOREIGN KEY (A) REFERENCES FAR.PARENT (ID))",
          "ALTER TABLE CHILD ADD FOREIGN KEY (b) REFERENCES far.parent (id)",
          "ALTER TABLE far.PARENT RENAME COLUMN iD TO k",
          "RENAME TABLE Far.parent TO Far.Elder, child TO Younger",
          "ALTER TABLE YOUNGER DROP FOREIGN KEY Younger_ibfk_1");
      replica.verify(server, "");

      // No key cascades, so the catalog has had no say.
      TableSchema table = tracked(replica, sql, "younger");
      assertThat(KeyOutlines.of(table)).containsExactly("younger_ibfk_2(b) -> elder(k)");
      assertThat(table.foreignKeys().get(0).parent().schema()).isEqualTo("far");
    }
  }

  @OnEachServer
  void randomDdlLeadsToTheCatalogsKeys(Database server) {
    runRandomDdl(server, SEED, 40);
  }

  @Tag("long")
  @OnEachServer
  void muchRandomDdlLeadsToTheCatalogsKeys(Database server) {
    IntStream.rangeClosed(1, 3).forEach(run -> runRandomDdl(server, SEED + run, 150));
  }

  @Tag("long")
  @Test
  void randomDdlLeadsToTheCatalogsKeysOnMySql9(@TempDir Path folder) {
    try (Database server = Servers.mysql9(folder)) {
      runRandomDdl(server, SEED, 250);
    }
  }

  /** A write after each statement keeps the reader from the end, where the catalog takes over. */
  private static void runRandomDdl(Database server, long seed, int steps) {
    RandomKeyDdl random = new RandomKeyDdl(new Random(seed), server.toString().equals("MariaDB"));
    List<String> done = new ArrayList<>();
    int exactKeys = 0;
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE filler (id INT)");
      RandomKeyDdl.start().forEach(sql::run);
      try (Replica replica = new Replica(sql.source())) {
        while (done.size() < steps) {
          String ddl = random.next();
          if (!succeeds(sql, ddl)) {
            continue;
          }
          done.add(ddl);
          Position after = replica.source.end();
          sql.run("INSERT INTO filler VALUES (1)");
          while (!replica.source.reached(replica.position(), after)) {
            replica.step();
          }
          for (MemoryTable table : replica.sink.tables.values()) {
            TableSchema tracked = table.schema();
            if (ddl.contains(tracked.name().table()) || !tracked.foreignKeys().isEmpty()) {
              KeyOutlines.assertNothingIsWrong(
                  tracked, replica.source.describe(tracked.name()).orElseThrow());
            }
            exactKeys +=
                (int)
                    tracked.foreignKeys().stream()
                        .filter(key -> key.onDelete() == ForeignKey.Action.CASCADE)
                        .count();
          }
          replica.sync();
          assertThat(replica.sink.losses).noneMatch(loss -> loss.contains("foreign key"));
        }
      } catch (AssertionError e) {
        List<String> last = done.subList(Math.max(0, done.size() - 3), done.size());
        throw new AssertionError("Seed " + seed + " failed after " + String.join(";\n", last), e);
      }
    }
    assertThat(exactKeys).isPositive();
  }

  private static boolean succeeds(Sql sql, String ddl) {
    try (Statement statement = sql.connection.createStatement()) {
      statement.execute(ddl);
      return true;
    } catch (SQLException refused) {
      return false;
    }
  }

  private static TableSchema tracked(Replica replica, Sql sql, String table) {
    return replica.sink.tables.get(sql.name(table)).schema();
  }

  private static List<String> collations(TableSchema table) {
    return table.columns().stream().map(column -> ColumnTraits.of(column).collation()).toList();
  }
}
