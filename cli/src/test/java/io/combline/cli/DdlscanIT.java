package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The command against real servers, as a user who may only SELECT. */
class DdlscanIT {
  private static final String BASE = "ddl-mysql-hive-0.10.vm";
  private static final String PASSWORD = "@pass-word";

  @TempDir Path folder;

  @Test
  void beelineAcceptsTheHiveTemplates() throws IOException, InterruptedException {
    Schema schema =
        schema(
            TestServers.mariaDb(),
            """
            CREATE TABLE `order` (`select` INT UNSIGNED PRIMARY KEY, `a b,(c)` DECIMAL(8,2),
              `x``y;` DATETIME(6), `${z}` BLOB, Größe ENUM('YEAR') COMMENT 'it''s; "${env:HOME}"\\n-- é')
              COMMENT 'a; ''b'' \\\\'
            """,
            "CREATE TABLE `Order` (g GEOMETRY, j JSON, b BIT(64), t TIME)",
            "CREATE TABLE `1.日本 {*}` (id INT PRIMARY KEY)");
    StringBuilder script = new StringBuilder();
    for (String template : List.of("0.10", "0.10-staging", "view")) {
      script.append(
          scan(schema, "-template", "ddl-mysql-hive-" + template + ".vm").expect(0).out());
    }
    script.append(
        scan(schema, "-template", "ddl-mysql-hive-merge.vm", "-tables", "order").expect(0).out());
    assertThat(script).doesNotContain(PASSWORD);
    Path file = Files.writeString(folder.resolve("all.hql"), script);
    Path log = folder.resolve("beeline.log");
    Process beeline =
        new ProcessBuilder(TestServers.cluster().beelineCommand("-f", file.toString()))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(beeline.waitFor()).withFailMessage(() -> contentOf(log.toFile())).isZero();

    assertThat(Hive.once("SHOW TABLES IN " + schema.name())).hasSize(9);
    List<List<String>> columns = Hive.once("DESCRIBE " + schema.name() + ".`order`");
    assertThat(columns.stream().limit(5).map(row -> row.get(0) + " " + row.get(1)))
        .containsExactly(
            "select bigint",
            "a_b__c_ decimal(8,2)",
            "x_y_ timestamp",
            "__z_ binary",
            "größe string");
    // DESCRIBE shows a comment with escapes.
    assertThat(columns.get(4).get(2)).isEqualTo("it's; \\\"${env:HOME}\\\"\\n-- é");
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void ownTemplateWithEveryFlag(Database server) throws IOException {
    Schema schema =
        schema(
            server,
            "CREATE TABLE a (id INT PRIMARY KEY, name VARCHAR(9))",
            "CREATE TABLE b (code CHAR(2) NOT NULL UNIQUE)",
            "CREATE TABLE c (id INT)");
    write(
        "own.vm",
        "$word $table.getName() $table.getPKFromUniqueIndex().getName()"
            + "#foreach($c in $table.getAllColumns()) $c.getName():$c.getLength()#end;");
    Path out = folder.resolve("out.txt");
    String[] flags = {
      "-db", schema.name(),
      "-template", "own.vm",
      "-path", folder.toString(),
      "-tables", "c",
      "-tableFile", write("tables", "b\na\n"),
      "-rename", write("rename.csv", "*,a,*,-,z,-\n*,*,id,-,-,no\n"),
      "-conf", write("c.yaml", "sources:\n" + source("one", schema) + source("two", schema)),
      "-out", out.toString()
    };
    assertThat(run(flags, "-service", "two", "-opt", "word", "table").expect(0).out())
        .startsWith("Rendered 2 tables");
    assertThat(out).hasContent("table b code code:2;table z PRIMARY no:0 name:9;");
    assertThat(run(flags).expect(2).err()).contains("Give -service one of: one, two");
  }

  @Test
  void badInputGivesItsCauseAndWritesNothing() {
    Schema schema = schema(TestServers.mariaDb(), "CREATE TABLE items (id INT)");
    Map.of(
            List.of("-template", BASE, "-tables", "items,ITEMS"), "write items",
            List.of("-template", BASE, "-tables", ","), "names no table",
            List.of("-template", BASE, "-rename", "absent.csv"), "no such file",
            List.of("-template", BASE, "-service", "main"), "either all of",
            List.of("-template", "absent.vm"), "Cannot find the template",
            List.<String>of(), "needs -template")
        .forEach(
            (flags, cause) -> {
              Outcome outcome = scan(schema, flags.toArray(String[]::new)).expect(2);
              assertThat(outcome.err()).contains(cause).doesNotContain(PASSWORD);
              assertThat(outcome.out()).isEmpty();
            });
    String[] flags = {"-url", schema.serverUrl(), "-user", schema.name(), "-template", BASE};
    assertThat(run(flags, "-pass", PASSWORD, "-db", "absent").expect(2).err())
        .contains("no such database");
    Outcome refused = run(flags, "-pass", "mistyped", "-db", schema.name());
    assertThat(refused.exitCode()).isNotZero();
    assertThat(refused.err()).contains("password").doesNotContain("mistyped");
  }

  @Test
  void helpNeedsNoServer() {
    assertThat(run(new String[] {"-help"}).expect(0).out()).contains("-tableFile");
    assertThat(run(new String[] {"-template", BASE, "-opt", "help", "me"}).expect(0).out())
        .contains("-opt schemaPrefix");
  }

  /** With a user of the same name. */
  private static Schema schema(Database server, String... statements) {
    Schema schema = Schema.create(server, "scan", statements);
    schema.execute(
        "CREATE USER %s IDENTIFIED BY '%s'".formatted(schema.name(), PASSWORD),
        "GRANT SELECT ON %s.* TO %1$s".formatted(schema.name()));
    return schema;
  }

  private static String source(String name, Schema schema) {
    return "  %s: {url: \"jdbc:mysql:thin://127.0.0.1:%d/${DBNAME}?createDB=true\", user: %s, password: \"%s\"}\n"
        .formatted(name, schema.server().port(), schema.name(), PASSWORD);
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private static Outcome scan(Schema schema, String... more) {
    String url = "jdbc:mysql://127.0.0.1:" + schema.server().port() + "/" + schema.name();
    String[] flags = {"-user", schema.name(), "-url", url, "-pass", PASSWORD, "-db", schema.name()};
    return run(flags, more);
  }

  private static Outcome run(String[] flags, String... more) {
    List<String> args =
        Stream.of(new String[] {"ddlscan"}, flags, more).flatMap(Stream::of).toList();
    return new Running(args, "", Map.of()).await();
  }
}
