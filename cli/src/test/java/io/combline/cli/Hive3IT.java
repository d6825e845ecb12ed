package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.hive.session.HiveErrors;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.Hive3;
import io.combline.sandbox.Listeners;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class Hive3IT {
  @Test
  void listensOnlyOnLoopback() throws Exception {
    assertThat(TestServers.hive3().listeners())
        .isNotEmpty()
        .allMatch(listener -> listener.address().equals(Listeners.LOOPBACK));
  }

  @Test
  void aQueryThatHoldsItsLocksStopsNeitherPublishingNorOtherReaders(@TempDir Path folder)
      throws Exception {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY)",
            "INSERT INTO t VALUES (1)");
    String url = TestServers.hive3().url();
    Project project = new Project(folder, url);
    String source = project.source(shop);
    assertThat(project.run("check")).contains("Hive 3.1.3", "Hive merged it");
    project.run("sync");
    try (Hive slow = new Hive(url);
        Hive other = new Hive(url)) {
      // The locks that a query takes. A real one would keep the sandbox's only task busy.
      for (String table :
          slow.query("SHOW TABLES IN " + source + "__combline").stream()
              .map(row -> row.get(0))
              .toList()) {
        slow.query("LOCK TABLE %s__combline.%s SHARED".formatted(source, table));
      }
      slow.query("LOCK TABLE " + project.view("t") + " SHARED");
      other.query("SET hive.lock.numretries=1");
      assertThatThrownBy(() -> other.query("DROP VIEW " + project.view("t")))
          .hasStackTraceContaining("Locks");

      shop.execute("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD n INT DEFAULT 7");
      project.run("sync");
      project.run("merge");
      assertThat(other.query("SELECT sum(id), sum(n) FROM " + project.view("t")))
          .containsExactly(List.of("3", "14"));
      assertThat(
              other.query(
                  "SELECT source_table, state FROM %s__combline.table_states WHERE complete_through > '2020-01-01'"
                      .formatted(source)))
          .containsExactly(List.of("t", "current"));
    }
  }

  @Test
  @Tag("long")
  void theWhitelistAndTheTransactionManagerNeedNoChange(@TempDir Path folder) {
    // Hive 3 gets other statements for a table this wide.
    String columns =
        IntStream.range(0, 320).mapToObj(i -> ", c" + i + " INT").collect(Collectors.joining());
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE wide (id INT PRIMARY KEY" + columns + ")",
            "INSERT INTO wide (id) VALUES (1)");
    try (Hive3 hive = authorizing("DbTxnManager")) {
      Project project = project(folder, hive);
      project.source(shop);
      assertThat(project.attempt("sql", "SET hive.support.concurrency=false").err())
          .contains("Cannot modify");
      assertThat(project.run("sql", "SHOW TRANSACTIONS")).containsIgnoringCase("txnid");
      assertThat(project.run("check")).contains("Hive merged it").doesNotContain("lock manager");
      project.run("sync");
      shop.execute("INSERT INTO wide (id, c7) VALUES (2, 7)", "CREATE TABLE later (id INT)");
      project.run("sync");
      assertThat(project.run("merge")).contains("Merged 1 staged");
      assertThat(project.run("verify")).contains("wide is equal", "later is equal");
    }
  }

  /**
   * On Hive 4 this lock manager spares views, so only Hive 3 shows that publishing needs none of
   * their locks.
   */
  @Test
  @Tag("long")
  void locksThatCannotBeTurnedOffStopNeitherPublishingNorMerges(@TempDir Path folder) {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY, day DATE)",
            "CREATE TABLE gone (id INT PRIMARY KEY)",
            "INSERT INTO t VALUES (1, '2024-01-01')");
    try (Hive3 hive = authorizing("DummyTxnManager");
        HiveSession slow = HiveSession.open(new HiveSettings(hive.url(), "etl", null))) {
      Project project = project(folder, hive);
      String source = project.source(shop);
      project.partitionEveryTable().run("sync");
      String gone = project.view("gone");
      // These are the locks that a query takes. A real one would keep the only task busy.
      for (List<String> table : slow.show("SHOW TABLES IN " + source + "__combline")) {
        slow.execute("LOCK TABLE %s__combline.%s SHARED".formatted(source, table.get(0)));
      }
      slow.execute("LOCK TABLE " + project.view("t") + " SHARED");
      slow.execute("LOCK TABLE " + gone + " SHARED");
      assertThatThrownBy(() -> slow.execute("DROP VIEW IF EXISTS " + gone))
          .isInstanceOf(HiveErrors.Refused.class)
          .hasMessageContaining("A query has a lock");
      shop.execute(
          "INSERT INTO t VALUES (2, '2025-01-01'), (3, '2026-01-01')",
          "ALTER TABLE t ADD n INT DEFAULT 7",
          "DROP TABLE gone");
      project.run("sync");
      project.run("merge");
      assertThat(slow.show("SHOW LOCKS EXTENDED").toString()).doesNotContain("DROP ");
      assertThat(slow.show("SELECT sum(id), sum(n) FROM " + project.view("t")))
          .containsExactly(List.of("6", "21"));
    }
  }

  private static Hive3 authorizing(String transactionManager) {
    return Hive3.authorizing(
        TestServers.newFolder("hive3"), TestServers.cluster().hdfsUri(), transactionManager);
  }

  private static Project project(Path folder, Hive3 hive) {
    return new Project(folder).set("hive", "{url: '%s', user: etl}".formatted(hive.url()));
  }
}
