package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.cli.output.Console;
import io.combline.core.spi.Progress;
import io.combline.sandbox.TestServers;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.avro.Conversions;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the change feed prints, what it keeps back, and the examples of docs/changes.md. */
class ChangeFormatsIT {
  @TempDir Path folder;
  private Project project;
  private String source;

  private Schema start(String hiveUrl, Schema shop) {
    project = new Project(folder, hiveUrl).set("history", "true");
    source = project.source(shop);
    project.run("sync");
    return shop;
  }

  private String seqno() {
    return project.status().at("/sources/0/seqno").asText();
  }

  @Test
  void printsEachTypeAsSqlDoes() throws IOException {
    types(TestServers.cluster().hiveUrl());
  }

  @Tag("long")
  @Test
  void soItDoesOnHive3() throws IOException {
    types(TestServers.hive3().url());
  }

  private void types(String hiveUrl) throws IOException {
    start(
        hiveUrl,
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE t (id BIGINT PRIMARY KEY, ok BOOLEAN, s SMALLINT, f REAL, d FLOAT8, n NUMERIC(30,10),"
                + " day DATE, at TIMESTAMP, größe TEXT, \"2b\" BYTEA)",
            "INSERT INTO t VALUES (1, true, -7, 0.1, 1e-7, -100, '1582-10-10', '0001-01-01 00:00:00.25', '', '\\x00ff'),"
                + " (2, false, 0, 'NaN', '-0', 'NaN', 'infinity', '2021-03-14 02:30:10', E'a,\"\\n~😀', decode(repeat('ab', 99), 'hex')),"
                + " (3, NULL, NULL, '-Infinity', 1e300, 0.0000000001, NULL, NULL, NULL, ''),"
                + " (4, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL)"));
    String view = project.view("t");
    List<String> rows =
        project.run("sql", "--format", "jsonl", "-e", "SELECT * FROM " + view).lines().toList();
    String header = "{\"op\":\"insert\",\"seqno\":" + seqno() + ",";

    assertThat(project.run("changes", "t", "--since", "start").lines())
        .hasSize(4)
        .containsExactlyInAnyOrderElementsOf(
            rows.stream().map(row -> header + "\"row\":" + row + "}").toList());
    assertThat(
            project
                .run("sql", "--format", "jsonl", "-e", "SELECT * FROM " + view + "__changes")
                .lines())
        .map(line -> line.replaceFirst("\"commit_time\":\"[^\"]+\",", "").replace(header, "{"))
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(project.run("changes", "t", "--since", "start", "--format", "csv"))
        .startsWith("op,seqno,id,ok,s,f,d,n,day,at,größe,2b,n__raw,day__raw\n")
        .contains(
            ",1,true,-7,0.1,1.0E-7,-100.0000000000,1582-10-10,0001-01-01 00:00:00.25,\"\",AP8=,,\n")
        .contains(",\"a,\"\"\n~😀\",", ",NaN,infinity\n", ",4,,,,,0.0000000000,,,,,,\n");
    assertAvro();
    List.of("jsonl", "csv", "avro").forEach(this::assertClosedOutputFails);
  }

  private void assertAvro() throws IOException {
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    model.addLogicalTypeConversion(new TimeConversions.DateConversion());
    model.addLogicalTypeConversion(new TimeConversions.LocalTimestampMicrosConversion());
    byte[] bytes =
        project.start("changes", "t", "--since", "start", "--format", "avro").awaitBytes();
    try (DataFileStream<GenericRecord> file =
        new DataFileStream<>(
            new ByteArrayInputStream(bytes), new GenericDatumReader<>(null, null, model))) {
      assertThat(file.getMetaString("combline.seqno")).isEqualTo(seqno());
      GenericRecord change = file.next();
      GenericRecord row = (GenericRecord) change.get("row");
      assertThat(change.get("op")).hasToString("insert");
      assertThat(List.of("id", "ok", "s", "f", "n", "day", "at", "_2b"))
          .map(row::get)
          .containsExactly(
              1L,
              true,
              -7,
              0.1f,
              new BigDecimal("-100.0000000000"),
              LocalDate.of(1582, 10, 10),
              LocalDateTime.parse("0001-01-01T00:00:00.25"),
              ByteBuffer.wrap(new byte[] {0, -1}));
      assertThat(row.get("gru00f6u00dfe")).hasToString("");
      assertThat((Iterable<GenericRecord>) file).hasSize(3);
    }
  }

  private void assertClosedOutputFails(String format) {
    OutputStream closed =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            throw new IOException("Broken pipe");
          }
        };
    StringWriter err = new StringWriter();
    Path saved = folder.resolve("next");
    Console console =
        new Console(
            InputStream.nullInputStream(),
            new PrintWriter(closed),
            closed,
            new PrintWriter(err),
            Map.of(),
            Progress.NONE);

    int exitCode =
        new Main(console)
            .execute(
                "changes",
                "t",
                "--since=start",
                "--format=" + format,
                "--save-seqno=" + saved,
                "--config=" + project.config());

    assertThat(exitCode).as(err.toString()).isEqualTo(3);
    assertThat(err.toString()).contains("closed or full").doesNotContain("complete through");
    assertThat(saved).doesNotExist();
  }

  @Tag("long")
  @Test
  void keepsPrivateValuesBackAndRefusesWhatItCannotKnow() {
    Schema shop =
        start(
            TestServers.cluster().hiveUrl(),
            Schema.create(
                TestServers.mariaDb(),
                "shop",
                "CREATE TABLE other (id INT PRIMARY KEY)",
                "CREATE TABLE t (id INT PRIMARY KEY, phone TEXT, n INT)",
                "INSERT INTO t VALUES (1, 'secret', 1), (2, 'secret', 70000), (3, 'secret', 3)"));
    String copied = seqno();
    shop.execute(
        "SET sql_mode = ''", "ALTER TABLE t MODIFY n SMALLINT", "DELETE FROM t WHERE id = 3");
    project.run("sync");
    String narrowed = seqno();
    String inGap = "" + (Long.parseLong(narrowed) - 1);
    assertThat(project.attempt("changes", "t", "--since", inGap).expect(2).err())
        .contains("it was stale");

    project.set(source, "columns", "{%s.t: {exclude: [phone]}}".formatted(shop.name())).run("sync");
    Outcome changes =
        project.attempt("changes", "t", "--since", copied, "--until", narrowed, "--format", "csv");
    assertThat(changes.expect(0).err()).contains("columns of", "have changed");
    assertThat(changes.out().lines())
        .containsExactlyInAnyOrder(
            "op,seqno,id,n", "update," + narrowed + ",2,32767", "delete," + narrowed + ",3,3");

    project.run("purge");
    assertThat(project.attempt("changes", "t", "--since", copied).expect(2).err())
        .contains("`purge` has erased", "--since start");
    String purged = seqno();
    shop.execute("INSERT INTO t VALUES (4, 'secret', 4)", "DROP TABLE t");
    project.run("sync");
    Outcome last = project.attempt("changes", "t", "--since", purged).expect(1);
    assertThat(last.out()).endsWith("\"row\":{\"id\":4,\"n\":4}}\n").hasLineCount(1);
    assertThat(last.err())
        .contains("complete through seqno " + (Long.parseLong(seqno()) - 1), "it was dropped");
  }

  @Tag("long")
  @Test
  void followsATableThatIsCreatedAgainButNotOneThatSwapsNames() {
    Schema shop =
        start(
            TestServers.cluster().hiveUrl(),
            Schema.create(
                TestServers.mariaDb(),
                "shop",
                "CREATE TABLE other (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE t LIKE other",
                "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)"));
    String copied = seqno();
    shop.execute(
        "DROP TABLE t",
        "CREATE TABLE t (n INT, id INT PRIMARY KEY)",
        "INSERT INTO t (id, n) VALUES (1, 1), (2, 7), (4, 4)");
    project.run("sync");
    assertThat(project.run("changes", "t", "--since", copied, "--format", "csv").lines())
        .map(line -> line.replaceFirst(",\\d+", ""))
        .containsExactlyInAnyOrder("op,seqno,n,id", "update,7,2", "delete,3,3", "insert,4,4");

    String created = seqno();
    shop.execute("RENAME TABLE t TO spare, other TO t, spare TO other");
    project.run("sync");
    assertThat(project.attempt("changes", "t", "--since", created).expect(2).err())
        .contains("another table had that name then", "--since start");
  }

  @Tag("long")
  @Test
  void theExamplesOfTheDocsWork() throws IOException {
    Schema shop =
        start(
            TestServers.cluster().hiveUrl(),
            Schema.create(
                TestServers.mariaDb(),
                "shop",
                "CREATE TABLE orders (id INT PRIMARY KEY, status TEXT, total DECIMAL(9,2))",
                "INSERT INTO orders VALUES (1, 'paid', 19.9), (2, 'new', 5)"));
    String reports = Project.uniqueName("reports");
    List<String> examples =
        Pattern.compile("(?s)```sql\n(.*?)```")
            .matcher(Files.readString(Path.of("../docs/changes.md")))
            .results()
            .map(
                found ->
                    found
                        .group(1)
                        .replace("main_shop.orders", project.view("orders"))
                        .replace("main__combline", source + "__combline")
                        .replace("reports.", reports + "."))
            .toList();
    project.run("sql", "-e", "CREATE DATABASE " + reports + ";" + String.join("", examples));
    shop.execute(
        "UPDATE orders SET status = 'shipped' WHERE id = 1", "DELETE FROM orders WHERE id = 2");
    project.run("sync");
    project.run("sql", "-e", examples.get(0) + examples.get(0));

    // The rows at a new horizon are no news to a job that has kept up.
    shop.execute("CREATE TABLE others (id INT PRIMARY KEY)", "INSERT INTO others VALUES (1)");
    project.run("sync");
    project.run("sql", "-e", examples.get(0));
    String soft = "id, status, is_deleted FROM " + reports + ".orders_with_deleted";
    assertThat(rows(soft)).containsExactlyInAnyOrder("1 shipped false", "2 new true");
    project.run("merge");
    assertThat(project.set("history", "{retention: 1ms}").run("merge")).contains("Trimmed");
    project.run("sql", "-e", examples.get(0));

    assertThat(rows("op, id, status FROM " + reports + ".order_log WHERE op <> 'through'"))
        .containsExactlyInAnyOrder(
            "insert 1 paid", "insert 2 new", "update 1 shipped", "delete 2 new");
    assertThat(rows("id, year(synced_at) > 2000 FROM " + reports + ".orders_synced"))
        .containsExactly("1 true");
  }

  private static List<String> rows(String query) {
    return Hive.once("SELECT " + query).stream().map(row -> String.join(" ", row)).toList();
  }
}
