package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Table;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Migrations on PostgreSQL that happen between two syncs, as a target gets them. */
class PostgresMigrationsIT {
  @TempDir Path folder;

  @Test
  void renamedTablesKeepTheirCopiesAndTheirPrivateColumns() {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE person (id int PRIMARY KEY, secret text)",
            "CREATE TABLE blue (id numeric(3,1) PRIMARY KEY, v text)",
            "CREATE TABLE green (id int PRIMARY KEY)",
            "INSERT INTO person VALUES (1, 'one'); INSERT INTO blue VALUES (1, 'blue'); INSERT INTO green VALUES (1)");
    Mart mart = Mart.postgres();
    Project project = Project.withoutHive(folder).target(mart);
    String source = project.source(shop);
    String copies = source + "_" + shop.name() + ".";
    project.set(source, "columns", "{" + shop.name() + ".person: {exclude: [secret]}}").run("sync");
    Map<String, Long> before = ids(project, source);

    shop.execute(
        "INSERT INTO person VALUES (2, 'two'); INSERT INTO blue VALUES (2, 'blue')",
        "ALTER TABLE person RENAME TO customer",
        "ALTER TABLE blue RENAME TO x; ALTER TABLE green RENAME TO blue; ALTER TABLE x RENAME TO green",
        "ALTER TABLE green ALTER id TYPE numeric(9,1), ADD until timestamptz DEFAULT 'infinity'",
        "INSERT INTO customer VALUES (3, 'three'); INSERT INTO blue VALUES (2)",
        "INSERT INTO green VALUES (12345678, 'wide'); DELETE FROM green WHERE id = 1");
    project.run("sync");
    assertThat(ids(project, source))
        .isEqualTo(
            Map.of(
                "customer",
                before.get("person"),
                "blue",
                before.get("green"),
                "green",
                before.get("blue")));
    assertThat(project.state(source).sourceTables()).allMatch(table -> table.recopies() == null);
    assertThat(mart.query("SELECT * FROM " + copies + "customer ORDER BY 1"))
        .hasToString("[[1], [2], [3]]");
    assertThat(mart.query("SELECT * FROM " + copies + "blue ORDER BY 1")).hasToString("[[1], [2]]");
    assertThat(
            mart.query(
                "SELECT id, v, coalesce(until::text, until__raw) FROM "
                    + copies
                    + "green ORDER BY 1"))
        .hasToString("[[2.0, blue, infinity], [12345678.0, wide, infinity]]");

    // The rule names neither of these tables, and one of them has to be copied again.
    shop.execute(
        "ALTER TABLE customer RENAME TO former; ALTER TABLE former ALTER id TYPE bigint",
        "CREATE TABLE customer (LIKE former INCLUDING ALL); INSERT INTO customer SELECT * FROM former");
    project.run("sync");
    for (String table : new String[] {"former", "customer"}) {
      assertThat(mart.query("SELECT * FROM " + copies + table + " ORDER BY 1"))
          .as(table)
          .hasToString("[[1], [2], [3]]");
    }
  }

  @Test
  void aDetachedPartitionLeavesTheCopyAndKeepsItsPrivateColumns() {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE hit (at date PRIMARY KEY, ip text, n numeric(3,1)) PARTITION BY RANGE (at)",
            "CREATE TABLE old PARTITION OF hit FOR VALUES FROM (MINVALUE) TO ('2026-02-01')",
            // Its unchanged file shows that the new type has not rewritten the table.
            "CREATE TABLE late PARTITION OF hit FOR VALUES FROM ('2030-01-01') TO (MAXVALUE)",
            "INSERT INTO hit VALUES ('2026-01-31', 'secret', 'NaN')");
    Mart mart = Mart.postgres();
    Project project = Project.withoutHive(folder).target(mart);
    String source = project.source(shop);
    String copies = source + "_" + shop.name() + ".";
    project.set(source, "columns", "{" + shop.name() + ".hit: {exclude: [ip]}}").run("sync");
    shop.execute(
        "CREATE TABLE new PARTITION OF hit DEFAULT; INSERT INTO hit VALUES ('2026-02-01', 'secret', 'NaN')",
        "ALTER TABLE hit DETACH PARTITION old; ALTER TABLE hit ALTER n TYPE numeric(9,1)",
        "INSERT INTO hit VALUES ('2026-01-01', 'secret', 12345678)");
    project.run("sync");
    assertThat(project.state(source).sourceTables()).allMatch(table -> table.recopies() == null);
    assertThat(mart.query("SELECT at, coalesce(n::text, n__raw) FROM " + copies + "hit ORDER BY 1"))
        .hasToString("[[2026-01-01, 12345678.0], [2026-02-01, NaN]]");
    assertThat(mart.query("SELECT * FROM " + copies + "old").toString())
        .contains("2026-01-31")
        .doesNotContain("secret");
  }

  private static Map<String, Long> ids(Project project, String source) {
    return project.state(source).sourceTables().stream()
        .collect(Collectors.toMap(table -> table.name().table(), Table::id));
  }
}
