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
  void soIsTheChildOfASystemVersionedParent() {
    start(TestServers.mariaDb());
    Schema outside = Schema.create(shop.server(), "outside", parent("parent"));
    outside.execute(
        "ALTER TABLE parent ADD SYSTEM VERSIONING", "UPDATE parent SET code = UPPER(code)");
    child("child", "INT", outside.name() + ".parent", "id", BOTH);
    assertThat(cascadeFindings()).contains("parent is system-versioned");
    project.run("sync");

    for (String change : List.of("DELETE HISTORY FROM parent", "DELETE FROM parent WHERE id = 1")) {
      outside.execute(change);
      assertThat(sync()).containsExactly("child");
      project.assertEqualsSources(mart);
    }
  }

  @Test
  void soIsAChildWhoseResultDependsOnTheOrderOfItsKeys() {
    start(TestServers.mysql());
    Schema outside = Schema.create(shop.server(), "outside", parent("parent"));
    String refers = "FOREIGN KEY (p) REFERENCES " + outside.name() + ".parent (id) ON DELETE ";
    shop.execute(
        "CREATE TABLE via (id INT PRIMARY KEY, p INT, UNIQUE (p, id), CONSTRAINT a "
            + refers
            + "CASCADE)",
        "CREATE TABLE child (id INT PRIMARY KEY, p INT, v INT, CONSTRAINT b "
            + refers
            + "SET NULL, CONSTRAINT c FOREIGN KEY (p, v) REFERENCES via (p, id) ON DELETE CASCADE)",
        "INSERT INTO via VALUES (1, 1), (2, 2)",
        "INSERT INTO child VALUES (1, 1, 1), (2, 2, 2)");
    assertThat(cascadeFindings()).contains("child (the result depends on when");
    project.run("sync");

    outside.execute("DELETE FROM parent WHERE id = 1");

    assertThat(sync()).containsExactly("child");
    project.assertEqualsSources(mart);
  }

  @Test
  void soIsAChildWithAVirtualColumnThatOnlyTheServerCanCompute() {
    start(TestServers.mysql());
    shop.execute(parent("parent"));
    Map<String, String> virtual =
        Map.of(
            "computed", "INT AS (p + 1)",
            "unknown", "CHAR(32) AS (MD5(p))",
            "left_out", "CHAR(32) AS (MD5(p))",
            "too_long", "VARCHAR(2) AS (CONCAT('p', p))");
    virtual.forEach(
        (name, column) -> {
          child(name, "INT", "parent", "id", BOTH);
          shop.execute("ALTER TABLE %s ADD v %s".formatted(name, column));
        });
    hide(Map.of("left_out", "exclude: [v]"));
    assertThat(cascadeFindings()).contains("unknown (only the server").doesNotContain("computed");
    project.run("sync");

    shop.execute("UPDATE parent SET id = 11 WHERE id = 1");

    assertThat(sync()).containsExactly("too_long", "unknown");
    assertCopiesEqual(
        Map.of(
            "parent", "*", "computed", "*", "unknown", "*", "left_out", "id, p", "too_long", "*"));
  }

  @Test
  void soIsACharThatSpellsItsVarcharParentWithMoreBytes() {
    start(TestServers.mysql());
    shop.execute(
        "CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR(2) COLLATE utf8mb4_0900_ai_ci UNIQUE)",
        "INSERT INTO parent VALUES (1, 'aa'), (2, 'bb')");
    child("padded", "CHAR(3) COLLATE utf8mb4_0900_ai_ci", "parent", "code", BOTH);
    assertThat(cascadeFindings()).contains("padded (a CHAR refers to a VARCHAR");
    shop.execute("SET foreign_key_checks = 0", "UPDATE padded SET p = 'áa' WHERE p = 'aa'");
    project.run("sync");

    shop.execute("SET foreign_key_checks = 1", "DELETE FROM parent WHERE id = 1");

    assertThat(sync()).containsExactly("padded");
    project.assertEqualsSources(mart);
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
    List<Oracle.Pair> pairs = new ArrayList<>();
    selectLists.forEach(
        (table, list) -> {
          expected.execute(
              "CREATE TABLE %s AS SELECT %s FROM %s.%1$s".formatted(table, list, shop.name()));
          pairs.add(new Oracle.Pair(expected, table, source + "_" + shop.name() + "." + table));
        });
    mart.assertEqual(pairs);
  }
}
