package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a script is handed, and what comes of its failures. */
class ScriptBatchesIT {
  /** Keeps a copy of each batch in {@code seen/<n>}, and then does what {@code then.sh} says. */
  private static final String RECORDER =
      """
      mkdir -p seen
      cp -R "$1" seen/$(ls seen | wc -l | tr -d ' ')
      ls -ld "$1" | cut -c1-10 >mode
      echo "$1" >path
      [ ! -f then.sh ] || . ./then.sh
      """;

  @TempDir Path folder;
  private Schema shop;
  private Project project;

  @BeforeEach
  void create() throws IOException {
    shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE item (id INT PRIMARY KEY, name TEXT, n INT)",
            "CREATE TABLE bag (n INT)",
            "INSERT INTO item VALUES (1, NULL, 1), (2, '', 2), (3, 'a,\"b\"\\r\\n', 3)",
            "INSERT INTO bag VALUES (7), (7), (7)");
    Files.writeString(folder.resolve("load it.sh"), RECORDER);
    project = Project.withoutHive(folder).set("merge", "{grace: 0s}");
    project.source(shop);
    script("command: [sh, load it.sh]");
  }

  private void script(String keys) {
    project.set("targets", "{own: {type: script, " + keys + "}}");
  }

  private Path seen(int number) {
    return folder.resolve("seen/" + number);
  }

  private int runs() {
    String[] names = folder.resolve("seen").toFile().list();
    return names == null ? 0 : names.length;
  }

  private JsonNode batch(int number) throws IOException {
    return new ObjectMapper().readTree(seen(number).resolve("batch.json").toFile());
  }

  private JsonNode table(int number, String name) throws IOException {
    return batch(number)
        .get("tables")
        .valueStream()
        .filter(table -> table.get("table").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private Path file(int number, String table, String list) throws IOException {
    assertThat(table(number, table).get(list)).hasSize(1);
    return seen(number).resolve(table(number, table).get(list).get(0).asText());
  }

  @Test
  void batchesHaveReducedWholeRows() throws IOException {
    project.run("check");
    assertThat(runs()).isZero();
    project.run("sync");
    project.run("sync");
    assertThat(runs()).isOne();
    assertThat(batch(0).get("previous").isNull()).isTrue();
    assertThat(table(0, "item").get("replace").asBoolean()).isTrue();
    assertThat(table(0, "item").get("key")).hasToString("[\"id\"]");
    assertThat(Files.readString(file(0, "item", "inserts")))
        .isEqualTo("id,name,n\r\n1,,1\r\n2,\"\",2\r\n3,\"a,\"\"b\"\"\r\n\",3\r\n");
    assertThat(folder.resolve("mode")).hasContent("drwx------");
    assertThat(Path.of(Files.readString(folder.resolve("path")).strip()).getParent())
        .doesNotExist();

    shop.execute(
        "SET binlog_row_image = MINIMAL",
        "UPDATE item SET n = 8 WHERE id = 2",
        "UPDATE item SET n = 9 WHERE id = 2",
        "DELETE FROM item WHERE id = 1",
        "DELETE FROM bag LIMIT 2",
        "INSERT INTO bag VALUES (8)");
    project.run("sync");
    assertThat(batch(1).get("previous")).isEqualTo(batch(0).get("id"));
    assertThat(batch(1).get("seqno").asLong()).isGreaterThan(batch(0).get("seqno").asLong());
    assertThat(batch(1).findValuesAsText("replace")).containsExactly("false", "false");
    assertThat(file(1, "item", "deletes")).hasContent("id\n2\n1");
    assertThat(file(1, "item", "inserts")).hasContent("id,name,n\n2,\"\",9");
    assertThat(file(1, "bag", "deletes")).hasContent("n\n7\n7");
    assertThat(file(1, "bag", "inserts")).hasContent("n\n8");

    shop.execute(
        "DROP TABLE bag",
        "DELETE FROM item WHERE id = 3",
        "ALTER TABLE item ADD born DATE DEFAULT '2020-01-02'");
    script("command: [sh, load it.sh], format: AVRO");
    project.run("sync");
    assertThat(batch(2).get("dropped").findValuesAsText("table")).containsExactly("bag");
    assertThat(table(2, "item").get("replace").asBoolean()).isTrue();
    assertThat(table(2, "item").get("old_columns")).isEqualTo(table(0, "item").get("columns"));
    try (var rows =
        new DataFileReader<>(file(2, "item", "inserts").toFile(), new GenericDatumReader<>())) {
      assertThat(rows.next()).hasToString("{\"id\": 2, \"name\": \"\", \"n\": 9, \"born\": 18263}");
      assertThat(rows.hasNext()).isFalse();
    }
    assertThat(project.attempt("verify").expect(1).out()).contains("only a script");
  }

  @Test
  void aFailedBatchComesAgainThroughMergesAndLaterChanges() throws IOException {
    Path then =
        Files.writeString(folder.resolve("then.sh"), "seq 100; echo no such table >&2; exit 7");
    project.attempt("sync").expect(3);
    assertThat(project.attempt("status").out())
        .contains("exited with 7", "100", "no such table")
        .doesNotContain("\n50\n");
    shop.execute("UPDATE item SET n = 0", "INSERT INTO bag VALUES (8)");
    project.attempt("sync").expect(3);
    project.attempt("merge");
    Files.delete(then);
    project.run("sync");

    int last = runs() - 1;
    for (int run = 1; run < last; run++) {
      assertThat(batch(run)).isEqualTo(batch(0));
      assertThat(file(run, "item", "inserts")).hasSameBinaryContentAs(file(0, "item", "inserts"));
    }
    assertThat(batch(last).get("previous")).isEqualTo(batch(0).get("id"));
    assertThat(file(last, "bag", "inserts")).hasContent("n\n8");
  }

  @Test
  void aBatchThatCannotComeAgainGivesWayToAFreshStart() throws IOException {
    project.run("sync");
    shop.execute("INSERT INTO bag VALUES (8)", "CREATE TABLE extra (id INT PRIMARY KEY)");
    Path then = Files.writeString(folder.resolve("then.sh"), "exit 1");
    project.attempt("sync").expect(3);
    Files.delete(then);
    script("command: [sh, load it.sh], exclude: ['*.extra']");
    project.run("sync");
    JsonNode fresh = batch(runs() - 1);
    assertThat(fresh.get("previous").isNull()).isTrue();
    assertThat(fresh.findValuesAsText("replace")).containsExactly("true", "true");
    assertThat(fresh.get("dropped").findValuesAsText("table")).containsExactly("extra");
  }

  @Test
  void aMissingOrHangingScriptHoldsUpNoOtherTarget() throws IOException {
    Files.writeString(folder.resolve("then.sh"), "sleep 600 & echo $! >child; echo waiting; wait");
    project.set(
        "targets",
        "{gone: {type: script, command: python3 load.py}, own: {type: script, command: [sh, load it.sh], timeout: 1s}, pg: {%s}}"
            .formatted(Mart.postgres().keys()));
    assertThat(project.attempt("check").out()).contains("no program python3 load.py", "as a list");
    project.attempt("sync").expect(3);
    assertThat(project.attempt("status").out())
        .contains("`timeout` of 1 s", "waiting", "as a list");
    project.assertEqualsSources(Mart.postgres());
    Path child = Path.of("/proc", Files.readString(folder.resolve("child")).strip(), "cmdline");
    await().until(() -> !Files.exists(child) || Files.readString(child).isEmpty());
  }

  @Test
  void theExampleLoadsDuckDb() throws Exception {
    String python = TestServers.duckDbHome().resolve("bin/python3").toString();
    script(
        "command: ['%s', '%s', lake.duckdb]"
            .formatted(python, Path.of("../dist/load-duckdb.py").toAbsolutePath()));
    shop.execute(
        "SET sql_mode = ''",
        "CREATE TABLE odd (day DATE, `select` VARBINARY(9), x DOUBLE, d DECIMAL(30,9), t DATETIME(6), PRIMARY KEY (day, `select`))",
        "INSERT INTO odd VALUES ('0000-00-00', x'00ff', 1e300, 1.000000001, '2020-01-01 00:00:00.000001'), ('0000-00-00', '', 0, 0, NULL)",
        "INSERT INTO bag VALUES (NULL), (NULL)",
        "CREATE TABLE gone (id INT)");
    project.run("sync");
    shop.execute(
        "DELETE FROM bag WHERE n = 7 LIMIT 2",
        "DELETE FROM bag WHERE n IS NULL LIMIT 1",
        "DELETE FROM odd WHERE x = 0",
        "UPDATE item SET n = -n",
        "DROP TABLE gone");
    project.run("sync");

    List<String> command = new ArrayList<>(List.of(python, "-c"));
    command.add(
        """
        import duckdb
        db = duckdb.connect("lake.duckdb")
        for schema, table in db.sql("SELECT schema_name, table_name FROM duckdb_tables() WHERE schema_name <> 'main' ORDER BY 2").fetchall():
            print(table, db.sql(f"SELECT COLUMNS(*)::VARCHAR FROM {schema}.{table} ORDER BY ALL").fetchall())
        """);
    Process query =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    assertThat(new String(query.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .isEqualTo(
            """
            bag [('7',), (None,)]
            item [('1', None, '-1'), ('2', '', '-2'), ('3', 'a,"b"\\r\\n', '-3')]
            odd [(None, '\\\\x00\\\\xFF', '1e+300', '1.000000001', '2020-01-01 00:00:00.000001', '0000-00-00')]
            """);
  }
}
