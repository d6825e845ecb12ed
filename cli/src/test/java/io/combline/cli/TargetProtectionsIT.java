package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.sandbox.TestServers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What users give a target's tables outlasts whatever the source does to them. */
class TargetProtectionsIT {
  private static final String TABLE = "CREATE TABLE %s (id INT PRIMARY KEY, n INT, note TEXT)";
  private static final String ROWS = "INSERT INTO %s (id, n) VALUES (1, 1), (2, 2), (3, 3)";

  @TempDir Path folder;
  private final String analyst = Project.uniqueName("analyst");
  private final String owner = Project.uniqueName("owner");
  private Mart mart;
  private Schema shop;
  private Project project;
  private String source;
  private String schema;

  /** On PostgreSQL Combline is no superuser, and the analyst may read whatever it creates. */
  private void start(Mart chosen, String... tables) {
    mart = chosen;
    String etl = Project.uniqueName("etl");
    if (mart.server().isPostgres()) {
      mart.execute(
          "CREATE ROLE " + analyst,
          "CREATE ROLE " + owner,
          "CREATE USER " + etl + " IN ROLE " + owner,
          "GRANT CREATE ON DATABASE postgres TO " + etl,
          "ALTER DEFAULT PRIVILEGES FOR ROLE " + etl + " GRANT SELECT ON TABLES TO " + analyst);
      mart = mart.fedBy(etl);
    }
    shop = Schema.create(TestServers.mariaDb(), "shop");
    for (String table : tables) {
      shop.execute(TABLE.formatted(table), ROWS.formatted(table));
    }
    project = Project.withoutHive(folder).target(mart);
    source = project.source(shop);
    schema = source + "_" + shop.name();
    project.run("sync");
    if (mart.server().isPostgres()) {
      mart.execute("GRANT USAGE ON SCHEMA " + schema + " TO " + analyst + ", " + owner);
    }
  }

  private String copy(String table) {
    return schema + "." + table;
  }

  private void sync(String... statements) {
    shop.execute(statements);
    project.run("sync");
    project.assertEqualsSources(mart);
  }

  /** On PostgreSQL the analyst then sees one row, and nobody else any. */
  private void protect(String table) {
    String name = copy(table);
    if (mart.server().isPostgres()) {
      mart.execute(
          "ALTER TABLE " + name + " ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
          "CREATE POLICY one ON " + name + " TO " + analyst + " USING (n = 1)",
          "GRANT UPDATE (n) ON " + name + " TO " + analyst,
          "CREATE INDEX mine ON " + name + " (n)",
          "COMMENT ON COLUMN " + name + ".n IS 'mine'",
          "CREATE TRIGGER mine BEFORE UPDATE OF n ON %s FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()"
              .formatted(name),
          "ALTER TABLE " + name + " OWNER TO " + owner);
    } else {
      mart.execute(
          "USE " + schema,
          "ALTER TABLE " + name + " ADD INDEX mine (n), MODIFY n INT COMMENT 'mine'",
          "CREATE TRIGGER mine AFTER UPDATE ON " + name + " FOR EACH ROW SET @seen = 1");
    }
  }

  private void assertProtected(String table) throws SQLException {
    if (!mart.server().isPostgres()) {
      assertThat(
              mart.query(
                  """
                  SELECT index_name FROM information_schema.statistics WHERE table_schema = '%1$s' AND table_name = '%2$s' AND column_name = 'n' AND index_name <> 'PRIMARY'
                  UNION ALL SELECT column_comment FROM information_schema.columns WHERE table_schema = '%1$s' AND table_name = '%2$s' AND column_name = 'n'
                  UNION ALL SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = '%1$s' AND event_object_table = '%2$s'
                  """
                      .formatted(schema, table)))
          .containsExactly(List.of("mine"), List.of("mine"), List.of("mine"));
      return;
    }
    assertThat(mart.valueAs(analyst, "SELECT count(*) FROM " + copy(table))).isEqualTo("1");
    assertThat(
            mart.value(
                """
                SELECT concat_ws(' ', relowner::regrole, relforcerowsecurity, col_description(c.oid, a.attnum),
                  has_column_privilege('%s', c.oid, 'n', 'UPDATE'),
                  (SELECT count(*) FROM pg_index WHERE indrelid = c.oid AND NOT indisprimary),
                  (SELECT string_agg(tgname, '') FROM pg_trigger WHERE tgrelid = c.oid))
                FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid AND attname = 'n'
                WHERE c.oid = '%s'::regclass
                """
                    .formatted(analyst, copy(table))))
        .isEqualTo(owner + " t mine t 1 mine");
  }

  private void assertDenied(String table) {
    assertThatThrownBy(() -> mart.valueAs(analyst, "SELECT count(*) FROM " + table))
        .hasMessageContaining("permission denied");
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void theyOutlastEveryLoadAndChange(Mart chosen) throws SQLException {
    start(chosen, "t", "other");
    protect("t");
    for (List<String> change :
        List.of(
            List.of("DELETE FROM t WHERE id = 3", "UPDATE t SET note = 'changed'"),
            List.of("TRUNCATE t", ROWS.formatted("t")),
            List.of("ALTER TABLE t MODIFY n BIGINT, MODIFY id BIGINT"),
            List.of("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (n, id)"),
            List.of("ALTER TABLE t MODIFY note INT, ADD made DOUBLE DEFAULT (RAND())"),
            List.of("ALTER TABLE t RENAME COLUMN note TO made, RENAME COLUMN made TO note"))) {
      sync(change.toArray(String[]::new));
      assertProtected("t");
    }
    sync(
        "RENAME TABLE t TO passing, other TO t, passing TO other", "DELETE FROM other WHERE n = 2");
    assertProtected("other");
    project.run("recopy", "other");
    assertProtected("other");
    project.run("verify");
    assertThat(mart.query("SELECT * FROM " + copy("combline_conflicts"))).isEmpty();
  }

  @Test
  void aRevokeOutlastsDefaultPrivilegesAndConflictsShowNoHiddenKey() throws SQLException {
    start(Mart.postgres(), "closed", "filtered", "open");
    protect("filtered");
    mart.execute("REVOKE ALL ON " + copy("closed") + " FROM " + analyst);
    for (String table : List.of("closed", "filtered", "open")) {
      mart.execute("DELETE FROM " + copy(table) + " WHERE id = 3");
      shop.execute("DELETE FROM " + table + " WHERE id = 3");
    }
    sync("ALTER TABLE closed ADD first INT FIRST");
    assertDenied(copy("closed"));
    String conflicts =
        "SELECT string_agg(table_name, ' ' ORDER BY table_name) FROM " + copy("combline_conflicts");
    assertThat(mart.value(conflicts)).isEqualTo("closed filtered open");
    assertThat(mart.valueAs(analyst, conflicts)).isEqualTo("open");
  }

  @Test
  void aPolicyThatCannotBeKeptMakesItsTableStale() throws SQLException {
    start(Mart.postgres(), "t");
    protect("t");
    shop.execute("ALTER TABLE t MODIFY n VARCHAR(20)");
    assertThat(project.attempt("sync").expect(1).out())
        .contains("does not fit the new type of [n]");
    assertProtected("t");
    shop.execute("ALTER TABLE t DROP n");
    assertThat(project.attempt("sync").expect(1).out()).contains("cannot drop column n");
    assertProtected("t");
    mart.execute("DROP POLICY one ON " + copy("t"), "DROP TRIGGER mine ON " + copy("t"));
    sync();
    assertThat(mart.valueAs(analyst, "SELECT count(*) FROM " + copy("t"))).isEqualTo("0");
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void aSnapshotKeepsItsRowsOrFails(Mart chosen) throws SQLException {
    List<String> rewritten = List.of("widened", "indexed", "moved", "narrowed");
    start(chosen, "first", "emptied", "widened", "indexed", "moved", "narrowed");
    mart.execute("CREATE INDEX mine ON " + copy("indexed") + " (n)");
    try (Connection reader = snapshot()) {
      sync(
          "TRUNCATE emptied",
          "INSERT INTO emptied (id, n) VALUES (9, 9)",
          "ALTER TABLE widened MODIFY n BIGINT",
          "ALTER TABLE indexed MODIFY n BIGINT",
          "ALTER TABLE moved MODIFY n INT FIRST",
          "ALTER TABLE narrowed MODIFY n SMALLINT",
          "UPDATE widened SET n = 0",
          "UPDATE narrowed SET n = 0");
      project.run("recopy", "emptied");
      assertThat(Mart.value(reader, "SELECT sum(n) FROM " + copy("emptied"))).isEqualTo("6");
      for (String table : rewritten) {
        String sum = "SELECT sum(n) FROM " + copy(table);
        if (mart.server().isPostgres()) {
          assertThat(Mart.value(reader, sum)).as(table).isEqualTo("6");
        } else {
          assertThatThrownBy(() -> Mart.value(reader, sum), table)
              .hasMessageContaining("definition has changed");
        }
      }
    }
  }

  @Test
  void aRewriteWaitsForASnapshotThatLacksTheTablesLastChange() throws SQLException {
    start(Mart.postgres(), "first", "t");
    try (Connection reader = snapshot()) {
      sync("DELETE FROM t WHERE id = 3");
      shop.execute("ALTER TABLE t MODIFY n BIGINT");
      assertThat(project.attempt("sync").expect(1).out())
          .contains("process ids are [" + Mart.value(reader, "SELECT pg_backend_pid()"));
      assertThat(Mart.value(reader, "SELECT sum(n) FROM " + copy("t"))).isEqualTo("6");
    }
    sync();
  }

  private Connection snapshot() throws SQLException {
    Connection reader = mart.connect();
    reader.setAutoCommit(false);
    reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    assertThat(Mart.value(reader, "SELECT count(*) FROM " + copy("first"))).isEqualTo("3");
    return reader;
  }

  @Test
  void droppedColumnsDoNotUseUpTheLimit() {
    start(Mart.postgres(), "t");
    mart.execute("REVOKE ALL ON " + copy("t") + " FROM " + analyst);
    sync("ALTER TABLE t " + columns("ADD a%d TINYINT"));
    sync("ALTER TABLE t " + columns("DROP a%d"), "ALTER TABLE t " + columns("ADD b%d TINYINT"));
    assertDenied(copy("t"));
  }

  private static String columns(String clause) {
    return IntStream.range(0, 810).mapToObj(clause::formatted).collect(Collectors.joining(", "));
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void aDroppedTableIsKeptAndItsSuccessorIsProtected(Mart chosen) throws SQLException {
    start(chosen, "t", "other");
    protect("t");
    shop.execute("DELETE FROM t WHERE id = 3", "DROP TABLE t");
    project.run("sync");
    assertThatThrownBy(() -> mart.value("SELECT 1 FROM " + copy("t")))
        .hasMessageContaining("exist");
    assertThat(keptSums()).containsExactly("3");
    if (mart.server().isPostgres()) {
      String kept = mart.keptTables(source).get(0);
      assertThat(mart.valueAs(analyst, "SELECT count(*) FROM " + kept)).isEqualTo("1");
    }

    sync(TABLE.formatted("t"), ROWS.formatted("t"));
    assertProtected("t");
    sync(
        "INSERT INTO t (id, n) VALUES (4, 4)",
        "DROP TABLE t",
        "CREATE TABLE t (id BIGINT PRIMARY KEY, n INT)",
        ROWS.formatted("t"));
    assertProtected("t");
    assertThat(keptSums()).containsExactlyInAnyOrder("3", "10");
    if (mart.server().isPostgres()) {
      for (String kept : mart.keptTables(source)) {
        assertThat(mart.valueAs(analyst, "SELECT count(*) FROM " + kept)).isEqualTo("1");
      }
    }

    project.run("purge");
    assertThat(keptSums()).isEmpty();
    assertProtected("t");
  }

  @Test
  void aNameStaysProtectedWhenItsTableIsRenamed() throws SQLException {
    start(Mart.postgres(), "t", "nxt", "closed", "spare", "later", "differing", "rival");
    for (String table : List.of("t", "later", "differing", "rival")) {
      filterThroughSubquery(table, table.equals("rival") ? 2 : 1);
    }
    mart.execute("REVOKE ALL ON " + copy("closed") + " FROM " + analyst);
    sync(
        "RENAME TABLE t TO t_2026, nxt TO t, closed TO closed_old, spare TO closed",
        "RENAME TABLE later TO later_old");
    assertDenied(copy("closed"));
    sync("RENAME TABLE later_old TO later_older");
    sync("CREATE TABLE later LIKE later_older", ROWS.formatted("later"));
    for (String table : List.of("t", "t_2026", "later", "later_older")) {
      assertThat(seen(copy(table))).as(table).isEqualTo("1");
    }

    shop.execute("RENAME TABLE differing TO differing_old, rival TO differing");
    assertThat(project.attempt("sync").expect(1).out()).contains("whose policies differ");
    assertThatThrownBy(() -> seen(copy("differing"))).hasMessageContaining("does not exist");
    mart.execute("DROP POLICY one ON " + copy("rival"));
    filterThroughSubquery("rival", 1);
    sync();
    assertThat(seen(copy("differing"))).isEqualTo("1");
  }

  /** The policy names its own table. */
  private void filterThroughSubquery(String table, int n) {
    mart.execute(
        "ALTER TABLE " + copy(table) + " ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY one ON %s USING (EXISTS (SELECT FROM (VALUES (%d)) acl (n) WHERE acl.n = %s.n))"
            .formatted(copy(table), n, table));
  }

  private String seen(String table) throws SQLException {
    return mart.valueAs(analyst, "SELECT sum(n) FROM " + table);
  }

  @Test
  void protectedRowsDoNotPassIntoATableThatMoreMayRead() throws SQLException {
    start(Mart.postgres(), "a", "revoked", "b", "columns", "c", "filtered", "d", "ghost");
    filterThroughSubquery("c", 2);
    filterThroughSubquery("filtered", 1);
    mart.execute(
        "REVOKE ALL ON " + copy("revoked") + ", " + copy("columns") + " FROM " + analyst,
        "GRANT SELECT (id) ON " + copy("columns") + " TO " + analyst,
        "GRANT SELECT ON " + copy("d") + " TO " + owner);
    Map<String, String> heirs =
        Map.of("revoked", "a", "columns", "b", "filtered", "c", "ghost", "d");
    heirs.forEach(
        (donor, home) ->
            shop.execute(
                "UPDATE " + donor + " SET note = 'secret'",
                "DROP TABLE " + home,
                "RENAME TABLE " + donor + " TO " + home));
    assertThat(project.attempt("sync").expect(1).out())
        .contains(".a is stale", ".b is stale", "may read more", "lacks the row security")
        .doesNotContain(".d is stale");
    for (String table : List.of("a", "b", "c")) {
      assertThat(mart.value("SELECT count(note) FROM " + copy(table))).as(table).isEqualTo("0");
    }
    assertThat(mart.valueAs(owner, "SELECT count(note) FROM " + copy("d"))).isEqualTo("3");

    mart.execute(
        "REVOKE ALL ON " + copy("a") + ", " + copy("b") + " FROM " + analyst,
        "DROP POLICY one ON " + copy("c"));
    filterThroughSubquery("c", 1);
    sync();
    assertDenied(copy("a"));
    assertThat(mart.keptTables(source)).hasSize(4);
    String keptC =
        mart.keptTables(source).stream()
            .filter(name -> name.contains(".\"c"))
            .findFirst()
            .orElseThrow();
    assertThat(seen(keptC)).isEqualTo("2");
  }

  @Test
  void revokesReachTheSchemaOfDroppedTablesAndStay() throws SQLException {
    start(Mart.postgres(), "a", "b", "c");
    String kept = schema + "__dropped";
    String users =
        "SELECT concat(has_schema_privilege('%s', '%s', 'USAGE'), has_schema_privilege('%s', '%2$s', 'USAGE'))"
            .formatted(analyst, kept, owner);
    sync("DROP TABLE a");
    assertThat(mart.value(users)).isEqualTo("tt");
    mart.execute("REVOKE USAGE ON SCHEMA " + kept + " FROM " + analyst);
    sync("DROP TABLE b");
    assertThat(mart.value(users)).isEqualTo("ft");
    mart.execute("REVOKE USAGE ON SCHEMA " + schema + " FROM " + owner);
    sync();
    assertThat(mart.value(users)).isEqualTo("ff");
  }

  private List<String> keptSums() {
    return mart.keptTables(source).stream()
        .map(table -> mart.value("SELECT sum(n) FROM " + table))
        .toList();
  }

  @Test
  void nobodyReadsAnExcludedTableAndPurgeEmptiesOneThatHasAView() throws SQLException {
    start(Mart.postgres(), "t", "other");
    protect("t");
    String view = copy("report");
    mart.execute(
        "CREATE VIEW " + view + " AS SELECT n FROM " + copy("t"),
        "ALTER VIEW " + view + " OWNER TO " + analyst);
    String exclude = "[" + shop.name() + ".t]";
    project.set(source, "exclude", exclude).run("sync");
    assertThat(keptSums()).containsExactly("6");
    assertDenied(mart.keptTables(source).get(0));
    assertDenied(view);

    project.set(source, "exclude", null);
    sync();
    assertProtected("t");
    assertThat(mart.valueAs(analyst, "SELECT count(*) FROM " + view)).isEqualTo("1");
    mart.keptTables(source).forEach(this::assertDenied);

    project.set(source, "exclude", exclude).run("sync");
    project.run("purge");
    assertThat(keptSums()).containsExactly((String) null);
    mart.execute("DROP VIEW " + view);
    project.run("sync");
    assertThat(keptSums()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void aTableThatTakesAnothersNameInheritsThem(Mart chosen) throws SQLException, IOException {
    start(chosen, "t", "next");
    protect("t");
    sync("RENAME TABLE t TO t_2026", TABLE.formatted("t"), ROWS.formatted("t"));
    assertProtected("t");
    if (mart.server().isPostgres()) {
      assertThat(mart.valueAs(analyst, "SELECT count(*) FROM " + copy("t_2026"))).isEqualTo("1");
    }

    sync("DROP TABLE t", "RENAME TABLE next TO t", "DELETE FROM t WHERE id = 2");
    assertProtected("t");

    sync(
        TABLE.formatted("_t_gho"),
        ROWS.formatted("_t_gho"),
        "RENAME TABLE t TO _t_del, _t_gho TO t",
        "DROP TABLE _t_del");
    assertProtected("t");

    FileUtils.deleteDirectory(new File(project.storageFolder()));
    sync("DELETE FROM t WHERE id = 3");
    assertProtected("t");
  }
}
