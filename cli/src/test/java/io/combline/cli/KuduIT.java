package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.changes.StoredSource;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kudu.client.CreateTableOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What is particular to Kudu, which has no transactions and holds fewer keys and cells than a
 * source.
 */
class KuduIT {
  @TempDir Path folder;

  private final KuduMart kudu = new KuduMart();
  private Schema shop;
  private Project project;
  private String source;

  private void start(String... statements) {
    shop = Schema.create(TestServers.mariaDb(), "shop", statements);
    project = Project.withoutHive(folder).target(kudu);
    source = project.source(shop);
    assertSyncs();
  }

  private String copy(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private void assertSyncs() {
    project.run("sync");
    project.assertEqualsSources(kudu);
  }

  /**
   * Gets the changes into storage alone. A refusal is at once, while an outage takes Kudu's client
   * long to see.
   */
  private void captureOnly() {
    KuduMart.with(
        client ->
            client.createTable(
                "x" + source + "__combline.positions",
                KuduMart.open(copy("t")).getSchema(),
                new CreateTableOptions().setRangePartitionColumns(List.of())));
    assertThat(project.target(kudu, "prefix: x").attempt("sync").expect(3).err())
        .contains("Combline did not make");
  }

  @Test
  void holdsEachTypeAndKeyAndAppliesPartialRows() {
    start(
        "CREATE TABLE t (note TEXT, id BIGINT UNSIGNED PRIMARY KEY, a TINYINT, b SMALLINT, c DECIMAL(38,10), d FLOAT, e DOUBLE, day DATE, at DATETIME(6), bytes BLOB)",
        "CREATE TABLE odd (x DOUBLE, day DATE, n INT, m INT, PRIMARY KEY (day, x))",
        "INSERT INTO t VALUES ('é', 18446744073709551615, -128, -32768, -1.5, 0.1, 1e308, '1582-10-10', '0001-01-01 00:00:00.000001', x'00ff'), (NULL, 0, 1, 2, 3, 4, 5, '9999-12-31', '9999-12-31 23:59:59.999999', '')",
        "INSERT INTO odd VALUES (0.5, '2020-01-01', 1, 1), (1.5, '2020-01-01', 2, 2)");
    String before = kudu.identityOf(copy("t"));
    shop.execute(
        "SET SESSION binlog_row_image = MINIMAL, sql_mode = ''",
        "UPDATE t SET day = '0000-00-00' WHERE id = 0",
        "ALTER TABLE t ADD since DATE DEFAULT '1582-10-07', DROP b, RENAME COLUMN id TO number",
        "UPDATE odd SET n = 7 WHERE x = 0.5",
        "DELETE FROM odd WHERE x = 1.5");
    assertSyncs();
    assertThat(kudu.column(copy("t"), "day__raw")).containsExactlyInAnyOrder("0000-00-00", null);
    assertThat(kudu.identityOf(copy("t"))).isEqualTo(before);
    project.run("verify");

    shop.execute("DROP TABLE odd", "ALTER TABLE t RENAME COLUMN note TO remark");
    assertSyncs();
    assertThat(kudu.column(copy("t"), "remark")).containsExactlyInAnyOrder("é", null);
    assertThat(KuduMart.allTables(source))
        .containsExactlyInAnyOrder(
            copy("t"),
            source + "__combline.positions",
            source + "_" + shop.name() + "__dropped.odd");
  }

  @Test
  void aCellThatIsTooLargeHoldsBackOnlyItsTable() {
    start(
        "CREATE TABLE big (id INT PRIMARY KEY, note LONGTEXT)",
        "CREATE TABLE other (id INT PRIMARY KEY)");
    shop.execute(
        "INSERT INTO big VALUES (1, REPEAT('x', 65536)), (2, REPEAT('x', 65537))",
        "INSERT INTO other VALUES (1)");
    project.attempt("sync").expect(1);
    assertThat(KuduMart.positions(copy("big")).get(copy("big")))
        .containsEntry("state", "stale")
        .extractingByKey("reason")
        .asString()
        .contains("note", "64 KiB");
    assertThat(KuduMart.rows(KuduMart.open(copy("big")), 0)).isEmpty();
    assertThat(kudu.column(copy("other"), "id")).containsExactly("1");

    shop.execute("UPDATE big SET note = 'short' WHERE id = 2");
    assertSyncs();
  }

  @Test
  void aTableOfSomeoneElsesIsLeftAlone() {
    start("CREATE TABLE t (id INT PRIMARY KEY)");
    for (String table : List.of("theirs", "taken")) {
      KuduMart.with(
          client ->
              client.createTable(
                  copy(table),
                  KuduMart.open(copy("t")).getSchema(),
                  new CreateTableOptions().setRangePartitionColumns(List.of())));
    }
    shop.execute("CREATE TABLE taken (id INT PRIMARY KEY)", "INSERT INTO taken VALUES (1)");
    project.attempt("sync").expect(1);
    assertThat(kudu.status(project).toString()).contains("Combline did not make");
    assertThat(KuduMart.rows(KuduMart.open(copy("taken")), 0)).isEmpty();
    assertThat(kudu.tables(source)).contains(copy("theirs"));
  }

  @Test
  void aBatchThatWasWrittenButNotRecordedDoesNoHarm() throws IOException {
    start(
        "CREATE TABLE bag (n INT)",
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
        "INSERT INTO bag VALUES (1), (1), (1), (2)",
        "INSERT INTO t VALUES (1, 1)");
    String before = kudu.identityOf(copy("bag"));
    shop.execute(
        "DELETE FROM bag WHERE n = 1 LIMIT 2",
        "INSERT INTO bag VALUES (2), (3)",
        "INSERT INTO t VALUES (2, 2)",
        "ALTER TABLE t ADD m INT DEFAULT 5",
        "UPDATE t SET m = 6 WHERE id = 1",
        "CREATE TABLE z (id INT PRIMARY KEY)");
    captureOnly();
    SourceState state = project.state(source);
    try (Relay relay = new Relay(kudu.serverPort());
        Storage storage = Storage.open(project.storage())) {
      Target dying =
          AbstractTargetIT.definition(project.target(kudu.through(relay)))
              .open(source, new StoredSource(storage.source(source)));
      relay.observe(
          sent -> {
            if (sent.contains("__combline.work_")) {
              dying.cancel();
            }
          });
      assertThatThrownBy(() -> dying.deliver(state, 0, true)).hasMessageContaining("cancelled");
    }
    assertThat(KuduMart.rows(KuduMart.open(copy("bag")), 0).stream().map(row -> row.get("n")))
        .containsExactlyInAnyOrder("1", "2", "2", "3");
    assertThat(kudu.column(copy("bag"), "n"))
        .as("at the recorded time")
        .containsExactlyInAnyOrder("1", "1", "1", "2");

    shop.execute(
        "INSERT INTO bag VALUES (1)", "DELETE FROM bag WHERE n = 3", "DELETE FROM t WHERE id = 2");
    project.target(kudu);
    assertSyncs();
    assertThat(kudu.identityOf(copy("bag"))).isEqualTo(before);
    assertThat(KuduMart.allTables(source)).hasSize(4);
  }

  @Test
  void theLateWritesOfAReplacedProcessAreUndone() throws IOException {
    start("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)");
    String id = kudu.identityOf(copy("t"));
    shop.execute("UPDATE t SET n = 2");
    captureOnly();
    SourceState state = project.state(source);
    try (Relay relay = new Relay(kudu.serverPort());
        Storage storage = Storage.open(project.storage())) {
      Target deposed =
          AbstractTargetIT.definition(project.target(kudu.through(relay)))
              .open(source, new StoredSource(storage.source(source)));
      AtomicBoolean stalled = new AtomicBoolean();
      // The client asks where the table's tablets are just before its first write.
      relay.observe(
          sent -> {
            if (sent.contains(id) && !stalled.getAndSet(true)) {
              shop.execute("UPDATE t SET n = 3");
              project.target(kudu).run("sync");
            }
          });
      assertThatThrownBy(() -> deposed.deliver(state, 0, true))
          .hasMessageContaining("Another process");
    }
    assertThat(KuduMart.rows(KuduMart.open(copy("t")), 0))
        .containsExactly(Map.of("id", "1", "n", "2"));
    assertThat(kudu.column(copy("t"), "n")).as("at the recorded time").containsExactly("3");
    assertSyncs();
  }
}
