package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Table;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyIT {
  private static final String BEHIND_THE_LOG = "SET sql_log_bin = 0";

  @TempDir Path folder;

  @Test
  void findsAndMendsTwoRowsInAMillionUnderWrites() throws Exception {
    Schema schema =
        Schema.create(
            TestServers.mariaDb(),
            "million",
            "CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20), stock INT)",
            "INSERT INTO items SELECT seq, CONCAT('item ', seq), 0 FROM seq_1_to_1000000",
            "DELETE FROM items WHERE id = 777777");
    Project project = new Project(folder);
    String source = project.source(schema);
    project.run("sync");
    schema.execute(
        BEHIND_THE_LOG,
        "UPDATE items SET name = 'altered' WHERE id = 555555",
        "INSERT INTO items VALUES (777777, 'missing', 0)");

    try (Load writes =
            Load.of(
                schema,
                random ->
                    List.of(
                        "UPDATE items SET stock = stock + 1 WHERE id = " + random.nextInt(500_000),
                        "DELETE FROM items WHERE id = " + random.nextInt(500_000),
                        "REPLACE INTO items VALUES (%d, 'new', 0)"
                            .formatted(-random.nextInt(999))));
        Spawned verify = project.spawn("128m", "verify", "--repair")) {
      assertThat(verify.awaitEnd().expect(0).out())
          .containsSubsequence("DIFFERS in 2 rows", "repairing", "is equal")
          .contains("id=555555: differs in name\n", "id=777777: missing from the copy\n")
          .contains("because they were changing");
    }
    assertThat(project.state(source).sourceTables().get(0).lastVersion()).isEqualTo(1);
    assertThat(
            Hive.once(
                "SELECT name FROM " + project.view("items") + " WHERE id IN (555555, 777777)"))
        .containsExactlyInAnyOrder(List.of("altered"), List.of("missing"));
  }

  /**
   * If Hive's hashes differed from ours, verify would still be right, but would fetch every row.
   */
  @Test
  void fetchesOnlyTheRowsNearADifference() throws Exception {
    Schema schema =
        Schema.create(
            TestServers.mariaDb(),
            "sums",
            "SET sql_mode = ''",
            """
            CREATE TABLE kinds (t TINYINT, b BIGINT, u BIGINT UNSIGNED, price DECIMAL(18,4), wide DECIMAL(38,10),
              f FLOAT, x DOUBLE, d DATE, ts DATETIME(6), s TEXT, bin BLOB)""",
            """
            INSERT INTO kinds VALUES
              (-128, -9223372036854775808, 18446744073709551615, -99999999999999.9999, -0.5, 0.1, -1e300,
                '0001-01-01', '1582-10-10 02:30:00.120', 'é€😀x', 0xFF00),
              (0, 1, 100, 0, 100, 0, 1.5, '0000-00-00', '0000-00-00 00:00:00', '', ''),
              (1, 2, 0, 10, 0, 3e10, 0, '9999-12-31', '2024-03-10 02:30:00', 'é', 0x01),
              (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""",
            "CREATE TABLE pairs (name VARCHAR(9), id BIGINT, a INT, b INT, PRIMARY KEY (name, id))",
            "INSERT INTO pairs SELECT CONCAT('n', seq % 2), CAST(seq AS SIGNED) - 2000, seq, 7 FROM seq_1_to_5000");
    Project project = new Project(folder);
    project.source(schema);
    project.run("sync");
    // Sums that are linear would miss values that have changed places.
    schema.execute(
        "INSERT INTO kinds SELECT * FROM kinds",
        BEHIND_THE_LOG,
        "UPDATE pairs SET a = 2002 - a WHERE id IN (-1000, -998)",
        "UPDATE pairs SET a = 7, b = 4000 WHERE id = 2000");

    try (Spawned verify = project.spawn("128m", "verify", "--verbose")) {
      Outcome outcome = verify.awaitEnd().expect(1);
      assertThat(outcome.out())
          .contains(
              "kinds is equal (8 rows compared)",
              "pairs DIFFERS in 3 rows (5,000 rows compared)",
              "id=-1000: differs in a\n",
              "id=-998: differs in a\n",
              "id=2000: differs in a, b\n");
      assertThat(outcome.err())
          .containsOnlyOnce("sum(row_hash)")
          .contains("SELECT * FROM " + project.view("pairs") + "\nWHERE")
          .doesNotContain("SELECT * FROM " + project.view("kinds"));
    }
  }

  @Test
  void mendsTablesWithAwkwardKeysOrNone() {
    Schema schema =
        Schema.create(
            TestServers.mariaDb(),
            "keys",
            "SET sql_mode = ''",
            "CREATE TABLE odd (b VARBINARY(4), d DATE, t VARCHAR(9), n INT, PRIMARY KEY (t, d, b))",
            "INSERT INTO odd VALUES (0xFF00, '0000-00-00', 'it''s', 1), ('', '2020-01-01', 'case', 2)",
            "CREATE TABLE tally (word TEXT)",
            "INSERT INTO tally VALUES ('moth'), ('moth'), (NULL)");
    Project project = new Project(folder);
    project.source(schema);
    project.run("sync");
    schema.execute(
        BEHIND_THE_LOG,
        "UPDATE odd SET n = 10 WHERE n = 1",
        "UPDATE odd SET t = 'CASE' WHERE n = 2",
        "INSERT INTO tally VALUES ('moth')");

    assertThat(project.attempt("verify").expect(1).out())
        .contains(
            "t=it's, d=0000-00-00, b=/wA=: differs in n",
            "t=case, d=2020-01-01, b=: not in the source",
            "(moth): 3 in the source, 2 in the copy");
    project.run("verify", "--repair");
    project.assertViewsEqualSources();
  }

  @Test
  void aZeroDateTakesTheSpellingOfItsWidenedColumn() {
    Schema schema =
        Schema.create(TestServers.mariaDb(), "zero", "CREATE TABLE stamp (d DATE, n INT)");
    Project project = new Project(folder);
    project.source(schema);
    project.run("sync");
    schema.execute(
        "INSERT INTO stamp VALUES ('0000-00-00', 1), ('0000-00-00', 2), ('2020-01-01', 3)",
        "ALTER TABLE stamp MODIFY d DATETIME(3)",
        "DELETE FROM stamp WHERE n = 1");
    assertThat(project.run("verify")).contains("stamp is equal (2 rows");
  }

  @Test
  void aLargeStaleTableKeepsItsLastRightStateUntilRecopy() {
    Schema schema =
        Schema.create(
            TestServers.mariaDb(),
            "stale",
            "CREATE TABLE big (id INT PRIMARY KEY, n INT)",
            "CREATE TABLE other (id INT PRIMARY KEY)",
            "INSERT INTO big VALUES (1, 1)");
    Project project = new Project(folder).set("recopy", "{max_size: 1}");
    String source = project.source(schema);
    project.run("sync");
    schema.execute(
        "INSERT INTO big VALUES (2, 2)",
        "SET binlog_format = STATEMENT",
        "UPDATE big SET n = 0",
        "SET binlog_format = ROW",
        "INSERT INTO big VALUES (3, 3)",
        "INSERT INTO other VALUES (1)");

    assertThat(project.attempt("sync").expect(1).out()).contains("big is stale", "recopy.max_size");
    assertThat(project.status("big").get("state").asText()).isEqualTo("stale");
    assertThat(project.attempt("verify").expect(1).out())
        .contains("big cannot be compared", "other is equal (1 row compared");
    assertThat(Hive.once("SELECT n FROM " + project.view("big")))
        .containsExactlyInAnyOrder(List.of("1"), List.of("2"));

    project.run("recopy", "big");
    assertThat(project.state(source).sourceTables()).map(Table::lastVersion).containsExactly(2, 1);

    schema.execute("SET binlog_format = STATEMENT", "DELETE FROM big WHERE id = 1");
    project.attempt("sync").expect(1);
    project.set("recopy", "{max_size: 1GiB}").run("sync");
    schema.execute("DROP TABLE other", "CREATE TABLE other AS SELECT * FROM big");
    assertThat(project.run("verify", "other", "big"))
        .contains("other is equal (2 rows", "big is equal (2 rows");
  }
}
