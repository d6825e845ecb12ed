package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.combline.core.model.Part;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateColumnsIT {
  private static final String MARKER = "s3cret-marker";
  private static final String KEY = "a key of sixteen characters";

  @TempDir Path folder;

  private Project project;
  private final StringBuilder printed = new StringBuilder();

  /** In a process of its own, so that its whole log is seen. */
  private Outcome logged(String... args) throws Exception {
    try (Spawned command =
        project.spawn(
            "256m",
            Stream.concat(Stream.of(args), Stream.of("--verbose")).toArray(String[]::new))) {
      Outcome outcome = command.awaitEnd();
      printed.append(outcome.out()).append(outcome.err());
      return outcome;
    }
  }

  private void assertNoMarker() throws IOException {
    assertThat(Hdfs.filesWith(project.storageFolder(), MARKER)).isEmpty();
    assertThat(printed.toString()).isNotEmpty().doesNotContain(MARKER).doesNotContain(KEY);
  }

  private static String hash(String text) {
    return Hashing.hmacSha256(KEY.getBytes(StandardCharsets.UTF_8))
        .hashString(text, StandardCharsets.UTF_8)
        .toString();
  }

  private String source(Schema schema, String rules) {
    project = new Project(folder);
    String source = project.source(schema);
    project.set(source, "columns", rules.replace("$", schema.name())).set(source, "hash_key", KEY);
    return source;
  }

  @Test
  void aMarkerReachesNoFileOrLogThroughRenamesAndNewCopies() throws Exception {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE people (id INT PRIMARY KEY, notes TEXT, Email VARCHAR(50), city TEXT)",
            "INSERT INTO people VALUES (1, '%1$s', '%1$s@a', 'Oslo'), (2, NULL, NULL, 'Lima')"
                .formatted(MARKER),
            "CREATE TABLE logins (name VARCHAR(40) PRIMARY KEY, n INT)",
            "INSERT INTO logins SELECT CONCAT('%s', seq), 0 FROM seq_1_to_3".formatted(MARKER),
            "CREATE TABLE visits (page TEXT, who TEXT)",
            "INSERT INTO visits VALUES ('home', '%s'), ('home', 'other')".formatted(MARKER));
    source(
        shop,
        "{$.people: {exclude: notes, hash: EMAIL}, $.logins: {hash: [name]}, $.visits: {only: [page]}}");
    project.set("history", "[people, members]");
    logged("sync").expect(0);
    shop.execute(
        "ALTER TABLE people RENAME COLUMN notes TO remarks, RENAME COLUMN Email TO mail",
        "RENAME TABLE people TO members",
        "INSERT INTO members VALUES (3, '%1$s', '%1$s@b', 'Pune')".formatted(MARKER),
        "ALTER TABLE visits ADD token TEXT",
        "INSERT INTO visits VALUES ('cart', '%1$s', '%1$s')".formatted(MARKER),
        "DELETE FROM visits WHERE who = '%s' AND page = 'home'".formatted(MARKER),
        "SET binlog_row_image = MINIMAL",
        "UPDATE members SET remarks = '%1$s!', mail = '%1$s@c' WHERE id = 2".formatted(MARKER),
        "UPDATE logins SET n = 1 WHERE name LIKE '%2'");
    logged("sync").expect(0);
    assertThat(Hive.once("SELECT * FROM " + project.view("members")))
        .containsExactlyInAnyOrder(
            List.of("1", hash(MARKER + "@a"), "Oslo"),
            List.of("2", hash(MARKER + "@c"), "Lima"),
            List.of("3", hash(MARKER + "@b"), "Pune"));

    shop.execute(
        // As an online schema change does it.
        "CREATE TABLE _members_gho LIKE members",
        "ALTER TABLE _members_gho RENAME COLUMN remarks TO memo",
        "INSERT INTO _members_gho SELECT * FROM members",
        "RENAME TABLE members TO _members_del, _members_gho TO members",
        // The log cannot be followed through this one.
        "ALTER TABLE members CHANGE memo diary VARCHAR(30)",
        "SET binlog_format = STATEMENT",
        "UPDATE members SET diary = '%s?'".formatted(MARKER));
    logged("sync").expect(0);
    shop.execute(
        "SET sql_log_bin = 0",
        "UPDATE members SET mail = '%s@d' WHERE id = 1".formatted(MARKER),
        "UPDATE logins SET n = 7",
        "INSERT INTO visits VALUES ('help', '%1$s', '%1$s')".formatted(MARKER));
    assertThat(logged("verify", "--repair").expect(0).out())
        .contains("id=1: differs in mail", "name=" + hash(MARKER + "1"), "(help): missing");
    project.run("merge", "members");
    assertThat(Hive.once("DESCRIBE " + project.view("members")))
        .map(row -> row.get(0))
        .containsExactly("id", "mail", "city");
    assertNoMarker();
    assertThat(Hdfs.filesWith(project.storageFolder(), "Pune"))
        .as("a value that is not private")
        .isNotEmpty();
  }

  @Test
  void afterAGapATableWhoseColumnsChangedWaitsForTheUser(@TempDir Path data) throws Exception {
    try (Database server = Database.mariaDb(data)) {
      Schema shop = Schema.create(server, "shop");
      List<String> tables = List.of("reused", "swapped", "renamed", "same");
      for (String table : tables) {
        shop.execute(
            "CREATE TABLE %s (id INT PRIMARY KEY, ssn TEXT, city TEXT)".formatted(table),
            "INSERT INTO %s VALUES (1, '%s', 'Oslo')".formatted(table, MARKER));
      }
      String source = source(shop, "{$.re*: {exclude: [ssn]}, $.s*: {exclude: [ssn]}}");
      project.run("sync");
      shop.execute(
          "ALTER TABLE reused RENAME COLUMN ssn TO tax, ADD ssn TEXT",
          "ALTER TABLE swapped RENAME COLUMN ssn TO city, RENAME COLUMN city TO ssn",
          "ALTER TABLE renamed RENAME COLUMN ssn TO tax",
          "RENAME TABLE same TO rotated",
          "CREATE TABLE same LIKE rotated",
          "RESET MASTER");
      assertThat(logged("sync").expect(1).out())
          .contains(
              "2 of 5 tables are current",
              "from (id, ssn, city) to (id, city, ssn)",
              "combline recopy " + shop.name() + ".renamed");
      assertNoMarker();

      project.set(
          source,
          "columns",
          "{$.re*: {exclude: [ssn, tax]}, $.s*: {exclude: [ssn]}, $.swapped: {exclude: [city]}}"
              .replace("$", shop.name()));
      logged("recopy", "reused", "swapped", "renamed").expect(0);
      assertNoMarker();

      project.set(source, "exclude", shop.name() + ".reused").run("sync");
      shop.execute("ALTER TABLE reused RENAME COLUMN tax TO number");
      project.set(source, "exclude", null);
      assertThat(logged("sync").expect(1).out())
          .contains("reused is stale: it has private columns");
      assertNoMarker();
    }
  }

  @Test
  void rulesFollowARenameOnPostgres() throws Exception {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE people (id INT PRIMARY KEY, notes TEXT, born DATE)",
            "INSERT INTO people VALUES (1, '%s', '1990-01-02')".formatted(MARKER));
    source(shop, "{$.people: {exclude: [notes], hash: [born]}}");
    project.run("sync");
    shop.execute(
        "ALTER TABLE people RENAME notes TO remarks",
        "INSERT INTO people VALUES (2, '%s', NULL)".formatted(MARKER));
    project.run("sync");
    shop.execute("ALTER TABLE people RENAME TO members");
    logged("sync").expect(0);
    assertThat(Hive.once("SELECT * FROM " + project.view("members")))
        .containsExactlyInAnyOrder(List.of("1", hash("1990-01-02")), Arrays.asList("2", null));
    assertNoMarker();
  }

  @Test
  void aWrongRuleStopsEverythingBeforeAnythingIsStored() throws IOException {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY, ssn TEXT)");
    Map.of(
            "{$.t: {exclude: [snn]}}", "names snn",
            "{$.nope: {hash: [ssn]}}", "names ssn",
            "{$.*: {only: [id, snn]}}", "names snn",
            "{$.t: {only: [ssn]}}", "part of the key")
        .forEach(
            (rules, cause) -> {
              source(shop, rules);
              assertThat(project.attempt("sync").expect(2).err()).contains(cause);
            });
    assertThat(Hdfs.exists(project.storageFolder())).isFalse();
  }

  @Test
  void purgeErasesWhatIsGoneAndKeepsTheRest() throws Exception {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE people (id INT PRIMARY KEY, name TEXT, card TEXT, phone TEXT)",
            "INSERT INTO people VALUES (1, 'first', '%1$s', '%1$s'), (2, '%1$s', '', ''), (3, '%1$s', '', '')"
                .formatted(MARKER),
            "CREATE TABLE tags (tag TEXT)",
            "INSERT INTO tags VALUES ('%s'), ('kept')".formatted(MARKER),
            "CREATE TABLE quiet (id INT PRIMARY KEY, note TEXT)",
            "INSERT INTO quiet VALUES (1, 'kept')",
            "CREATE TABLE old (id INT PRIMARY KEY, note TEXT)",
            "INSERT INTO old VALUES (1, '%s')".formatted(MARKER));
    String source = source(shop, "{}");
    project.set("history", "true").run("sync");
    shop.execute(
        "UPDATE people SET name = 'second' WHERE id = 1",
        "DELETE FROM people WHERE id > 1",
        "INSERT INTO people VALUES (3, 'another', '', '')",
        "ALTER TABLE people DROP card",
        "DELETE FROM tags WHERE tag <> 'kept'",
        "DROP TABLE old");
    project.run("sync");
    assertThat(Hdfs.filesWith(project.storageFolder(), MARKER)).isNotEmpty();

    project.set(source, "columns", "{%s.people: {exclude: [phone]}}".formatted(shop.name()));
    logged("purge").expect(0);
    assertNoMarker();
    assertThat(
            Hive.once(
                "SELECT id, name FROM %s__history WHERE op = 'I' ORDER BY id, name"
                    .formatted(project.view("people"))))
        .containsExactly(List.of("1", "first"), List.of("1", "second"), List.of("3", "another"));

    Map<String, List<Part>> before = historyParts(source);
    shop.execute(
        "INSERT INTO quiet VALUES (2, '%s')".formatted(MARKER), "DELETE FROM quiet WHERE id = 2");
    logged("purge").expect(0);
    assertNoMarker();
    assertThat(historyParts(source))
        .as("only the history that has changed is rewritten")
        .containsEntry("people", before.get("people"))
        .containsEntry("tags", before.get("tags"))
        .doesNotContainEntry("quiet", before.get("quiet"));
    project.run("verify");
  }

  private Map<String, List<Part>> historyParts(String source) {
    return project.state(source).histories().values().stream()
        .collect(
            Collectors.toMap(
                history -> history.last().name().table(), history -> history.stored().parts()));
  }
}
