package io.combline.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cascades that need a config of their own. {@link LogOnlyCasesIT} has the others. */
class CascadesIT {
  private static final String DATABASES = "io.combline.sandbox.TestServers#databases";
  private static final String HASH_KEY = "the-key-of-the-cascades-test";
  private static final String BOTH = " ON DELETE CASCADE ON UPDATE CASCADE";

  @TempDir Path folder;

  private final Mart mart = Mart.postgres();
  private Project project;
  private Schema shop;
  private String source;

  private void start(Database server) {
    shop = Schema.create(server, "shop");
    project = Project.withoutHive(folder).target(mart);
    source = project.source(shop);
  }

  /** Creates a table whose column {@code p} refers to a key, with a row for each of its values. */
  private void child(String name, String type, String parent, String key, String actions) {
    shop.execute(
        "CREATE TABLE %s (id INT AUTO_INCREMENT PRIMARY KEY, p %s, FOREIGN KEY (p) REFERENCES %s (%s) %s)"
            .formatted(name, type, parent, key, actions),
        "INSERT INTO %s (p) SELECT %s FROM %s ORDER BY id".formatted(name, key, parent));
  }

  private static String[] parent(String name) {
    return new String[] {
      "CREATE TABLE " + name + " (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE)",
      "INSERT INTO " + name + " VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e'), (6, 'f')"
    };
  }

  /** Syncs, and gives the tables that it read. */
  private List<String> sync(Schema... others) {
    List<Schema> schemas = Stream.concat(Stream.of(shop), Stream.of(others)).toList();
    return new RowsRead(shop.server())
        .during(schemas, () -> project.run("sync")).stream()
            .map(table -> table.replace(shop.name() + ".", ""))
            .toList();
  }

  /** Gives what {@code check} says about foreign keys. */
  private String cascadeFindings() {
    Outcome outcome = project.attempt("check").expect(0);
    return (outcome.out() + outcome.err())
        .lines()
        .filter(line -> line.contains(shop.name() + "."))
        .collect(joining("\n"));
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource(DATABASES)
  void aParentOutsideTheFilterCascadesFromItsRowsInTheLog(Database server) {
    start(server);
    Schema outside = Schema.create(server, "outside", parent("parent"));
    child("by_id", "INT", outside.name() + ".parent", "id", BOTH);
    child("by_code", "VARCHAR(9)", outside.name() + ".parent", "code", "ON DELETE SET NULL");
    child("grandchild", "INT", "by_id", "id", BOTH);
    shop.execute("UPDATE by_code SET p = UPPER(p)");
    project.run("sync");

    outside.execute(
        "DELETE FROM parent WHERE id = 1",
        "UPDATE parent SET id = 12 WHERE id = 2",
        "ALTER TABLE parent ADD note INT DEFAULT 3 FIRST",
        "DELETE FROM parent WHERE id = 3",
        "RENAME TABLE parent TO elder",
        "DELETE FROM elder WHERE id = 4");
    outside.execute(parent("late"));
    child("of_late", "INT", outside.name() + ".late", "id", BOTH);
    outside.execute(
        "DELETE FROM late WHERE id = 1",
        "SET binlog_row_image = MINIMAL",
        "DELETE FROM late WHERE id = 2",
        "UPDATE late SET id = 13 WHERE id = 3");

    List<String> read = sync(outside);
    project.assertEqualsSources(mart);
    assertThat(read).isEmpty();
  }

  /** The key is hashed on both sides, on the parent's alone, and on the child's alone. */
  @Test
  void aHashedIntegerKeyCascades() {
    start(TestServers.mariaDb());
    shop.execute(parent("secret"));
    shop.execute(parent("open"));
    child("both_hashed", "INT", "secret", "id", BOTH);
    child("parent_hashed", "INT", "secret", "id", BOTH);
    child("child_hashed", "INT", "open", "id", "ON DELETE SET NULL ON UPDATE CASCADE");
    child("grandchild", "INT", "both_hashed", "p", BOTH);
    hide(
        Map.of(
            "secret",
            "hash: [id]",
            "both_hashed",
            "hash: [p]",
            "child_hashed",
            "hash: [p]",
            "grandchild",
            "hash: [p]"));

    project.run("sync");

    for (String parent : List.of("secret", "open")) {
      shop.execute(
          "DELETE FROM " + parent + " WHERE id = 1",
          "UPDATE " + parent + " SET id = 1 WHERE id = 2",
          "UPDATE " + parent + " SET id = 13 WHERE id = 3");
    }

    List<String> read = sync();
    assertCopiesEqual(
        Map.of(
            "secret", hashed("id") + ", code",
            "open", "*",
            "both_hashed", "id, " + hashed("p"),
            "parent_hashed", "*",
            "child_hashed", "id, " + hashed("p"),
            "grandchild", "id, " + hashed("p")));
    assertThat(read).isEmpty();
    assertThat(cascadeFindings()).doesNotContain("_hashed", "grandchild");
  }

  @Test
  void whereTheCopyLacksWhatIsNeededOnlyThatChildIsCopiedAgainAndCheckNamesIt() {
    start(TestServers.mysql());
    shop.execute(parent("parent"));
    child("followed", "INT", "parent", "id", BOTH);
    child("unselected", "INT", "parent", "id", BOTH);
    child("beyond_unselected", "INT", "unselected", "id", BOTH);
    child("excluded_key", "VARCHAR(9)", "parent", "code", BOTH);
    child("hashed_text", "VARCHAR(9)", "parent", "code", BOTH);
    shop.execute("UPDATE hashed_text SET p = UPPER(p)");
    project.set(source, "exclude", "[%s.unselected]".formatted(shop.name()));
    hide(Map.of("excluded_key", "exclude: [p]", "hashed_text", "hash: [p]"));
    String[] exceptions = {"beyond_unselected", "excluded_key", "hashed_text"};

    project.run("sync");

    shop.execute("DELETE FROM parent WHERE id = 1");

    List<String> read = sync();
    assertCopiesEqual(
        Map.of(
            "parent", "*",
            "followed", "*",
            "beyond_unselected", "*",
            "excluded_key", "id",
            "hashed_text", "id, " + hashed("p")));
    assertThat(read).containsExactly(exceptions);
    assertThat(cascadeFindings()).contains(exceptions).doesNotContain(".followed");
  }

  @Test
  void soIsTheChildOfAnUnselectedParentWhoseMinimalImageLacksTheReferencedColumn() {
    start(TestServers.mysql());
    Schema outside = Schema.create(shop.server(), "outside", parent("parent"));
    child("by_id", "INT", outside.name() + ".parent", "id", BOTH);
    child("by_code", "VARCHAR(9)", outside.name() + ".parent", "code", BOTH);
    project.run("sync");

    outside.execute("SET binlog_row_image = MINIMAL", "DELETE FROM parent WHERE id = 1");

    List<String> read = sync(outside);
    project.assertEqualsSources(mart);
    assertThat(read).containsExactly("by_code");
    shop.execute("SET GLOBAL binlog_row_image = MINIMAL");
    try {
      assertThat(cascadeFindings()).contains("by_code").doesNotContain("by_id");
    } finally {
      shop.execute("SET GLOBAL binlog_row_image = FULL");
    }
  }

  /** Its deletes are logged as updates, and the purge of its old versions as deletes. */
  @Test
  void aSystemVersionedParentCascadesFromItsCurrentRows() {
    start(TestServers.mariaDb());
    Schema outside = Schema.create(shop.server(), "outside", parent("hidden"));
    outside.execute(parent("declared"));
    outside.execute(
        "ALTER TABLE hidden ADD SYSTEM VERSIONING",
        "ALTER TABLE declared ADD since TIMESTAMP(6) AS ROW START, ADD until TIMESTAMP(6) AS ROW END,"
            + " ADD PERIOD FOR SYSTEM_TIME (since, until), ADD SYSTEM VERSIONING",
        "CREATE TABLE alike (id INT, row_start TIMESTAMP(6) NOT NULL DEFAULT NOW(6),"
            + " row_end TIMESTAMP(6) DEFAULT '2038-01-19 08:59:07.999999', PRIMARY KEY (id, row_end))",
        "INSERT INTO alike (id) VALUES (1), (2)");
    child("of_hidden", "INT", outside.name() + ".hidden", "id", BOTH);
    child(
        "of_declared",
        "VARCHAR(9)",
        outside.name() + ".declared",
        "code",
        "ON DELETE SET NULL ON UPDATE CASCADE");
    child("of_alike", "INT", outside.name() + ".alike", "id", BOTH);
    assertThat(cascadeFindings()).doesNotContain("of_");
    project.run("sync");

    for (String parent : List.of("hidden", "declared")) {
      outside.execute(
          Stream.of(
                  "UPDATE %s SET code = UPPER(code)",
                  "DELETE HISTORY FROM %s",
                  "DELETE FROM %s WHERE id = 1",
                  "UPDATE %s SET id = 12, code = 'l' WHERE id = 2",
                  "REPLACE INTO %s (id, code) VALUES (3, 'C')",
                  "SET STATEMENT timestamp = 1000 FOR DELETE FROM %s WHERE id = 4",
                  "SET binlog_row_image = " + (parent.equals("hidden") ? "MINIMAL" : "FULL"),
                  "DELETE FROM %s WHERE id = 5",
                  "UPDATE %s SET id = 16 WHERE id = 6",
                  "DELETE HISTORY FROM %s",
                  "SET binlog_row_image = FULL")
              .map(change -> change.formatted(parent))
              .toArray(String[]::new));
    }
    outside.execute(
        "UPDATE alike SET row_end = NOW(6) WHERE id = 1", "DELETE FROM alike WHERE id = 2");
    List<String> read = sync(outside);
    project.assertEqualsSources(mart);
    assertThat(read).isEmpty();

    // The catalog no longer shows what the first of these meant.
    outside.execute(
        "DELETE FROM hidden WHERE id = 12", "ALTER TABLE hidden DROP SYSTEM VERSIONING");
    assertThat(sync()).containsExactly("of_hidden");
    project.assertEqualsSources(mart);
  }

  /** The rebuild changes which key comes first, and nothing that the catalog shows. */
  @Test
  void soIsAChildWhoseRowTwoSecondaryIndexesReach() {
    start(TestServers.mariaDb());
    shop.execute(
        "CREATE TABLE parent (id INT PRIMARY KEY, a INT, b INT, KEY (a))",
        "ALTER TABLE parent ADD UNIQUE (b)",
        "CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (a) ON DELETE CASCADE,"
            + " FOREIGN KEY (p) REFERENCES parent (b) ON DELETE SET NULL)",
        "INSERT INTO parent VALUES (1, 1, 1), (2, 2, 2), (3, 3, 4), (4, 4, 3)",
        "INSERT INTO child SELECT id, id FROM parent");
    assertThat(cascadeFindings()).contains("child (if two foreign keys");
    project.run("sync");

    shop.execute("DELETE FROM parent WHERE id = 3");
    assertThat(sync()).isEmpty();
    List<List<String>> definition = shop.query("SHOW CREATE TABLE parent");
    shop.execute(
        "DELETE FROM parent WHERE id = 1",
        "ALTER TABLE parent FORCE",
        "DELETE FROM parent WHERE id = 2");

    assertThat(sync()).containsExactly("child");
    project.assertEqualsSources(mart);
    assertThat(shop.query("SHOW CREATE TABLE parent")).isEqualTo(definition);
    assertThat(shop.query("SELECT id FROM child WHERE id < 3")).containsExactly(List.of("2"));
  }

  @Test
  void soIsAChildWhoseCopyLacksTheInputOfAVirtualColumn() {
    start(TestServers.mysql());
    shop.execute(parent("parent"));
    Map<String, String> columns =
        Map.of(
            "hashed_result", "v CHAR(32) AS (MD5(p))",
            "hashed_input", "n INT DEFAULT 3, ADD v INT AS (n + p)",
            "decimal_in_json",
                "j JSON DEFAULT (JSON_ARRAY(1.10)), ADD v TEXT AS (IF(p > 9, j, NULL))",
            "zero_filled", "n INT(3) ZEROFILL DEFAULT 1, ADD v TEXT AS (CONCAT(n, p))");
    columns.forEach(
        (name, column) -> {
          child(name, "INT", "parent", "id", BOTH);
          shop.execute("ALTER TABLE %s ADD %s".formatted(name, column));
        });
    hide(Map.of("hashed_result", "hash: [v]", "hashed_input", "hash: [n]"));
    assertThat(cascadeFindings())
        .contains("zero_filled (the copy", "hashed_input.n is")
        .doesNotContain("hashed_result");
    project.run("sync");

    shop.execute("UPDATE parent SET id = 11 WHERE id = 1");

    assertThat(sync()).containsExactly("decimal_in_json", "hashed_input", "zero_filled");
    assertCopiesEqual(
        Map.of(
            "parent", "*",
            "hashed_result", "id, p, " + hashed("v"),
            "hashed_input", "id, p, " + hashed("n") + ", v",
            "decimal_in_json", "*",
            "zero_filled", "*"));
  }

  /** A deleted row that the server has yet to purge hides the second child from the cascade. */
  @Test
  void soIsACharThatCouldSpellItsVarcharParentWithPadding() {
    start(TestServers.mysql());
    shop.execute(
        "CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR(3) COLLATE utf8mb4_0900_ai_ci UNIQUE)",
        "INSERT INTO parent VALUES (1, 'aa'), (2, 'áb')");
    child("padded", "CHAR(3) COLLATE utf8mb4_0900_ai_ci", "parent", "code", BOTH);
    shop.execute("INSERT INTO padded VALUES (-1, 'ab')");
    assertThat(cascadeFindings()).contains("padded (a CHAR refers to a VARCHAR");
    project.run("sync");

    shop.execute(
        "BEGIN", "DELETE FROM padded WHERE id = -1", "DELETE FROM parent WHERE id = 2", "COMMIT");

    assertThat(sync()).containsExactly("padded");
    project.assertEqualsSources(mart);
    assertThat(shop.query("SELECT p FROM padded WHERE id = 2")).containsExactly(List.of("áb"));
  }

  /** The catalog is ahead of the log by then, and lists names that the log has yet to bring. */
  @Test
  void aTableThatIsRenamedWhileABacklogIsReadIsNotCopied() {
    start(TestServers.mysql());
    shop.execute(parent("parent"));
    child("child0", "INT", "parent", "id", BOTH);
    project.run("sync");
    shop.execute("DELETE FROM parent WHERE id = 1");

    CompletableFuture<String> backlog = CompletableFuture.supplyAsync(() -> project.run("sync"));
    for (int i = 0; i < 300 && !backlog.isDone(); i++) {
      shop.execute("RENAME TABLE child%d TO child%d".formatted(i, i + 1));
    }
    backlog.join();
    project.run("sync");

    project.assertEqualsSources(mart);
    // A table that is added for a copy takes the next id.
    assertThat(project.state(source).lastTableId()).isEqualTo(2);
  }

  @Tag("long")
  @Test
  void aHistoryShowsTheChildrensChangesInTheirParentsTransaction() {
    shop = Schema.create(TestServers.mysql(), "shop", parent("parent"));
    child("deleted", "INT", "parent", "id", BOTH);
    child("nulled", "INT", "deleted", "id", "ON DELETE SET NULL");
    project = new Project(folder).set("history", "true");
    project.source(shop);
    project.run("sync");

    shop.execute("DELETE FROM parent WHERE id = 1", "UPDATE parent SET id = 12 WHERE id = 2");
    project.run("sync");

    long last = project.status().at("/sources/0/seqno").asLong();
    String lines =
        shop.tables().stream()
            .map(
                table ->
                    "SELECT concat(seqno - %d, ' %s ', op, ' ', id) FROM %s WHERE row_id > 0"
                        .formatted(
                            last - 2,
                            table,
                            project.view(table).replaceFirst("`?$", "__history$0")))
            .collect(joining(" UNION ALL "));
    assertThat(Hive.once(lines).stream().map(row -> row.get(0)))
        .containsExactlyInAnyOrder(
            "1 parent D 1",
            "1 deleted D 1",
            "1 nulled U11 1",
            "2 parent D 2",
            "2 parent I 12",
            "2 deleted U11 2");
  }

  private void hide(Map<String, String> rules) {
    project
        .set(source, "hash_key", HASH_KEY)
        .set(
            source,
            "columns",
            rules.entrySet().stream()
                .map(rule -> "%s.%s: {%s}".formatted(shop.name(), rule.getKey(), rule.getValue()))
                .collect(joining(", ", "{", "}")));
  }

  /** Has the source work out a column's HMAC-SHA256, by its definition. */
  private static String hashed(String column) {
    return "SHA2(CONCAT(x'%s', UNHEX(SHA2(CONCAT(x'%s', %s), 256))), 256) AS %3$s"
        .formatted(paddedKey(0x5c), paddedKey(0x36), column);
  }

  private static String paddedKey(int pad) {
    byte[] block = Arrays.copyOf(HASH_KEY.getBytes(StandardCharsets.UTF_8), 64);
    for (int i = 0; i < block.length; i++) {
      block[i] = (byte) (block[i] ^ pad);
    }
    return HexFormat.of().formatHex(block);
  }

  /** Each table's copy must equal that select list over the table. */
  private void assertCopiesEqual(Map<String, String> selectLists) {
    Schema expected = Schema.create(shop.server(), "expected");
    List<Copies.Pair> pairs = new ArrayList<>();
    selectLists.forEach(
        (table, list) -> {
          expected.execute(
              "CREATE TABLE %s AS SELECT %s FROM %s.%1$s".formatted(table, list, shop.name()));
          pairs.add(new Copies.Pair(expected, table, source + "_" + shop.name() + "." + table));
        });
    mart.assertEqual(pairs);
  }
}
