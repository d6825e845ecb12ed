package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The source is frozen into a schema of its own at each point, and as-of must equal that. */
class HistoryIT {
  /** The source as it stood at a seqno. */
  private record Point(String seqno, Schema frozen) {}

  @TempDir Path folder;

  private Project project;
  private Schema shop;
  private String source;
  private String hiveUrl;

  private void start(String url, Database server, String... statements) {
    hiveUrl = url;
    shop = Schema.create(server, "shop", statements);
    project = new Project(folder, url).set("history", "true").set("merge", "{grace: 0s}");
    source = project.source(shop);
  }

  private Point after(String... statements) {
    shop.execute(statements);
    project.run("sync");
    Schema frozen = Schema.create(shop.server(), "frozen");
    for (String table : shop.tables()) {
      frozen.execute(
          shop.server().isPostgres() ? "SELECT 1" : "SET sql_mode = ''",
          "CREATE TABLE %1$s AS SELECT * FROM %2$s.%1$s".formatted(table, shop.name()));
    }
    return new Point(project.status().at("/sources/0/seqno").asText(), frozen);
  }

  /** Gives the pairs that should be equal. */
  private List<Copies.Pair> asOf(String when, Point point) {
    String database = Project.uniqueName("past");
    List<String> tables = point.frozen().tables();
    assertThat(project.run("as-of", when, "--into", database))
        .contains("shows " + tables.size() + " tables", "seqno " + point.seqno());
    return tables.stream()
        .map(table -> new Copies.Pair(point.frozen(), table, database + "." + table))
        .toList();
  }

  private List<Copies.Pair> asOf(Point... points) {
    return Stream.of(points).flatMap(point -> asOf(point.seqno(), point).stream()).toList();
  }

  private void assertEqual(List<Copies.Pair> pairs) {
    try (Hive hive = new Hive(hiveUrl)) {
      Copies.assertEqual(hive, pairs);
    }
  }

  private List<String> query(String sql) {
    try (Hive hive = new Hive(hiveUrl)) {
      return hive.query(sql).stream()
          .map(row -> String.join(" ", row.stream().map(String::valueOf).toList()))
          .toList();
    }
  }

  private void assertRefused(String when, String cause) {
    String database = Project.uniqueName("never");
    assertThat(project.attempt("as-of", when, "--into", database).expect(2).err()).contains(cause);
    assertThat(query("SHOW DATABASES")).doesNotContain(database);
  }

  @Test
  void asOfShowsEachPointAcrossMergesSchemaChangesAndRetention() {
    story(TestServers.cluster().hiveUrl());
  }

  @Tag("long")
  @Test
  void soItDoesOnHive3() {
    story(TestServers.hive3().url());
  }

  private void story(String url) {
    start(
        url,
        TestServers.mariaDb(),
        "CREATE TABLE items (id INT PRIMARY KEY, name TEXT, made DATE, tag VARBINARY(4), op INT)",
        "INSERT INTO items VALUES (1, 'a', '1582-10-10', 0xFF00, 0), (2, 'b', NULL, '', 0), (3, 'c', NULL, NULL, 0)",
        "CREATE TABLE tally (word TEXT)",
        "INSERT INTO tally VALUES ('x'), ('x'), ('y')");
    Point copied = after();
    Point changed =
        after(
            "UPDATE items SET name = 'A' WHERE id = 1",
            "DELETE FROM items WHERE id = 2",
            "ALTER TABLE items ADD stock INT DEFAULT 5, MODIFY made DATETIME(3), RENAME COLUMN name TO title",
            "DELETE FROM tally WHERE word = 'x' LIMIT 1",
            "SET binlog_row_image = MINIMAL",
            "UPDATE items SET stock = 4 WHERE id = 3",
            "UPDATE items SET stock = 3 WHERE id = 3");
    Instant afterChanged = Instant.now();
    List<Copies.Pair> early = asOf(copied, changed);
    assertEqual(early);
    project.run("merge");

    Point emptied =
        after(
            "INSERT INTO tally VALUES ('brief')",
            "TRUNCATE tally",
            "INSERT INTO tally VALUES ('z')",
            "ALTER TABLE items DROP tag, ADD due DATE NOT NULL DEFAULT '0000-00-00'",
            "INSERT INTO items (id, title) VALUES (2, 'again')");
    Point recopied =
        after(
            "DROP TABLE tally",
            "ALTER TABLE items MODIFY stock SMALLINT",
            "UPDATE items SET stock = 9 WHERE id = 1");
    assertRefused(Long.toString(Long.parseLong(recopied.seqno()) - 1), "it was stale");
    assertRefused("0", "before its retained history");
    assertRefused("999999", "the last one is");
    assertThat(
            query(
                "SELECT op, id, title, seqno, row_id FROM %s__history WHERE commit_time IS NOT NULL ORDER BY seqno, row_id, id"
                    .formatted(project.view("items"))))
        .map(line -> line.replaceAll("( \\S+){2}$", ""))
        .containsExactly(
            "I 1 a",
            "I 2 b",
            "I 3 c",
            "D 1 null",
            "I 1 A",
            "D 2 null",
            "U100010 3 null",
            "U100010 3 null",
            "I 2 again",
            "T null null",
            "I 1 A",
            "I 2 again",
            "I 3 c");
    List<Copies.Pair> later =
        Stream.of(asOf(afterChanged.toString(), changed), asOf(emptied, recopied))
            .flatMap(List::stream)
            .toList();

    // The merge takes its horizon within the time that the checks of the second point took.
    project.run("merge");
    project.set(
        "history",
        "{retention: %dms}".formatted(Duration.between(afterChanged, Instant.now()).toMillis()));
    assertThat(project.run("merge")).contains("Trimmed the history", "to seqno " + changed.seqno());
    assertEqual(later);
    assertRefused(copied.seqno(), "before its retained history");
    assertThatThrownBy(() -> query("SELECT * FROM " + early.get(0).view()))
        .hasStackTraceContaining("ASSERT_TRUE");
    assertThat(
            query(
                "SELECT op, id, title FROM %s__history WHERE seqno <= %s"
                    .formatted(project.view("items"), changed.seqno())))
        .containsExactlyInAnyOrder("I 1 A", "I 3 c", "U100010 3 null");
  }

  @Test
  void beginsWithTheRowsThatATableHasWhenItIsTurnedOn() {
    start(
        TestServers.cluster().hiveUrl(),
        TestServers.oldPostgres(),
        "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP)",
        "INSERT INTO t VALUES (1, '2021-03-14 02:30'), (2, NULL)");
    project.set("history", null);
    after();
    Point before = after("DELETE FROM t WHERE id = 2");
    assertRefused(before.seqno(), "no history yet");
    project.set("history", "[%s.t]".formatted(shop.name()));
    Point on = after();
    after("UPDATE t SET at = 'infinity'", "CREATE TABLE other (id INT PRIMARY KEY)");
    assertRefused(before.seqno(), "before its retained history");
    assertEqual(asOf(on));
    String live = project.view("t").replaceFirst("\\..*", "");
    assertThat(project.attempt("as-of", "now", "--into", live).expect(2).err())
        .contains("which as-of did not make");
    assertThat(
            project.attempt("as-of", "now", "--into", Project.uniqueName("past")).expect(0).err())
        .contains("other is left out");
    assertThat(query("SELECT id FROM %s__merged.t".formatted(live)))
        .containsExactlyInAnyOrder("1", "2");
    project.run("merge");
    assertThat(query("SELECT * FROM %s__merged.t".formatted(live)))
        .containsExactly("1 null infinity");
  }

  @Tag("long")
  @Test
  void aDroppedPartitionAndADroppedTableKeepTheirUnreadChanges() {
    start(
        TestServers.cluster().hiveUrl(),
        TestServers.oldPostgres(),
        "CREATE TABLE hits (id INT PRIMARY KEY, v TEXT) PARTITION BY RANGE (id)",
        "CREATE TABLE hits_0 PARTITION OF hits FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE hits_1 PARTITION OF hits FOR VALUES FROM (10) TO (20)",
        "INSERT INTO hits VALUES (1, 'a'), (11, 'b')",
        "CREATE TABLE gone (id INT PRIMARY KEY)",
        "INSERT INTO gone VALUES (1)");
    project.run("sync");
    shop.execute(
        "UPDATE hits SET v = 'A' WHERE id = 1",
        "INSERT INTO gone VALUES (2)",
        "INSERT INTO hits VALUES (2, 'c')");
    Instant beforeDrops = Instant.now();
    Point dropped =
        after("DROP TABLE hits_0", "DROP TABLE gone", "INSERT INTO hits VALUES (12, 'd')");

    String past = Project.uniqueName("past");
    project.run("as-of", beforeDrops.toString(), "--into", past);
    assertThat(
            query(
                "SELECT id, v FROM %1$s.hits UNION ALL SELECT id, 'gone' FROM %1$s.gone"
                    .formatted(past)))
        .containsExactlyInAnyOrder("1 A", "2 c", "11 b", "1 gone", "2 gone");
    assertEqual(asOf(dropped));
    assertThat(
            query(
                "SELECT op, id FROM %s__history WHERE id < 10 ORDER BY seqno, id, row_id"
                    .formatted(project.view("hits"))))
        .containsExactly("I 1", "D 1", "I 1", "I 2", "D 1", "D 2");
    assertThat(project.copiedAgain(source)).isEmpty();
  }

  @Tag("long")
  @Test
  void asOfWarnsOfEachTableThatItLeavesOutAndRefusesADamagedHistory() throws IOException {
    start(
        TestServers.cluster().hiveUrl(),
        TestServers.oldPostgres(),
        "CREATE TABLE h_kept (id INT PRIMARY KEY)",
        "INSERT INTO h_kept VALUES (1)",
        "CREATE TABLE h_left (id INT PRIMARY KEY)",
        "CREATE UNLOGGED TABLE cache (id INT PRIMARY KEY)",
        "CREATE TABLE gone (id INT PRIMARY KEY)");
    project.set("history", "['%s.h_*']".formatted(shop.name()));
    String early = after().seqno();
    project.set(source, "exclude", "[%s.h_left]".formatted(shop.name()));
    String late = after("DROP TABLE gone", "INSERT INTO h_kept VALUES (2)").seqno();
    assertThat(warnings(early))
        .hasSize(2)
        .anyMatch(line -> line.contains("cache is left out: it is replicated by snapshots"))
        .anyMatch(line -> line.contains("gone is left out: it has no history"));
    assertThat(warnings(late))
        .anyMatch(
            line -> line.contains("h_left is left out: it was dropped, or no longer selected,"));
    project.run("purge", "h_left");
    assertThat(warnings(early))
        .anyMatch(line -> line.contains("has since been deleted from storage"));

    project.run("merge", "h_kept");
    long history = project.state(source).histories().keySet().iterator().next();
    Hdfs.delete("%s/%s/tables/%d/v1/base".formatted(project.storageFolder(), source, history));
    String renewed = after("INSERT INTO h_kept VALUES (3)").seqno();
    assertRefused(late, "h_kept is damaged");
    String past = Project.uniqueName("past");
    assertThat(project.attempt("as-of", renewed, "--into", past).expect(0).err())
        .doesNotContain("h_kept");
    assertThat(query("SELECT id FROM " + past + ".h_kept"))
        .containsExactlyInAnyOrder("1", "2", "3");
  }

  private List<String> warnings(String seqno) {
    Outcome outcome = project.attempt("as-of", seqno, "--into", Project.uniqueName("past"));
    return outcome.expect(0).err().lines().toList();
  }
}
