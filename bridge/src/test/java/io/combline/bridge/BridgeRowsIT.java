package io.combline.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Finding;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.Source;
import io.combline.extractor.query.QueryConnector;
import io.combline.extractor.testing.MemoryReplica;
import io.combline.extractor.testing.MemoryTable;
import io.combline.extractor.testing.TextRows;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the bridge does with values, and with changes that it cannot be sure of. */
@Tag("long")
class BridgeRowsIT {
  private StandInDatabase database;
  private MemoryReplica replica;

  private void start(Database server, String... statements) throws SQLException {
    database = new StandInDatabase(server);
    database.run(statements);
    replica = new MemoryReplica(database.source());
    replica.takeLost();
  }

  @AfterEach
  void close() throws SQLException {
    if (replica != null) {
      replica.close();
    }
    database.close();
  }

  /** Returns the rows that the log has led to, once they have proved equal to a new read. */
  private List<String> synced() {
    replica.sync();
    MemoryTable table = replica.sink.tables.get(database.name("t"));
    assertThat(table.rows())
        .containsExactlyInAnyOrderElementsOf(
            TextRows.read(
                table.schema(),
                sink -> replica.source.chunkReader(table.schema()).read(KeyRange.ALL, sink)));
    return table.rows().stream().map(List::toString).sorted().toList();
  }

  @Test
  void theLogGivesTheValuesThatAQueryGives() throws SQLException {
    start(
        TestServers.newPostgres(),
        """
        CREATE TABLE t (id numeric PRIMARY KEY, i int DEFAULT 7, b bigint, d numeric(38,2), f real,
          g float8, s text DEFAULT 'x', y bytea, ms timestamp(3), us timestamp)
        """);
    database.run(
        """
        INSERT INTO t VALUES
          (0.50, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
          (1e40, -2147483648, 9223372036854775807, -0.5, 1.1, 'NaN', '😀', '\\x00ff',
            '0001-01-01 00:00:00.001', '9999-12-31 23:59:59.999999'),
          (2, 0, 0, 0, 0, 0.1, '', '', '1582-10-10', '1969-12-31 23:59:59.999999')
        """);
    assertThat(synced())
        .containsExactly(
            "[0.5, null, null, null, null, null, null, null, null, null]",
            "[1"
                + "0".repeat(40)
                + ", -2147483648, 9223372036854775807, -0.50, 1.1, NaN, 😀, AP8=, 0001-01-01 00:00:00.001000, 9999-12-31 23:59:59.999999]",
            "[2, 0, 0, 0.00, 0.0, 0.1, , , 1582-10-10 00:00:00.000000, 1969-12-31 23:59:59.999999]");
    assertThat(replica.takeLost()).isEmpty();
    TableSchema schema = replica.source.describe(database.name("t")).orElseThrow();
    assertThat(
            TextRows.read(
                schema,
                sink -> replica.source.chunkReader(schema).readKeys(List.of(List.of("0.5")), sink)))
        .hasSize(1);

    database.run("UPDATE t SET us = '10000-01-01' WHERE id = 2");
    assertThat(synced().get(2)).contains("raw 10000-01-01");
    assertThat(replica.takeLost()).isEqualTo("t");
  }

  @Test
  void aValueThatTheLogLacksKeepsItsOldValue() throws SQLException {
    start(
        TestServers.newPostgres(),
        "CREATE TABLE t (id int PRIMARY KEY, n int, s text, y bytea)",
        "ALTER TABLE t ALTER s SET STORAGE EXTERNAL, ALTER y SET STORAGE EXTERNAL",
        "INSERT INTO t VALUES (1, 1, repeat('a', 9000), repeat('b', 9000)::bytea)");
    database.run("UPDATE t SET n = 2");
    assertThat(synced().get(0)).startsWith("[1, 2, aaaa");
    assertThat(replica.takeLost()).isEmpty();

    database.run("UPDATE t SET id = 5");
    assertThat(synced().get(0)).startsWith("[5, 2, aaaa");
    assertThat(replica.takeLost()).isEqualTo("t");
  }

  @Test
  void keysThatMoveOntoEachOtherLoseNoRow() throws SQLException {
    start(
        TestServers.newPostgres(),
        "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, n int)",
        "ALTER TABLE t REPLICA IDENTITY FULL",
        "INSERT INTO t VALUES (1, 10), (2, 20)");
    database.run("UPDATE t SET id = id + 1");
    assertThat(synced()).containsExactly("[2, 10]", "[3, 20]");
  }

  @Test
  void ddlThatIsNotReportedCostsACopy() throws SQLException {
    start(
        TestServers.newPostgres(),
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t VALUES (1, 1)");
    database.run("ALTER TABLE t ADD extra int DEFAULT 7");
    assertThat(synced()).containsExactly("[1, 1, 7]");
    assertThat(replica.takeLost()).isEqualTo("t");
    database.run("TRUNCATE t", "INSERT INTO t VALUES (2, 2, 2)");
    assertThat(synced()).containsExactly("[2, 2, 2]");
    assertThat(replica.takeLost()).isEmpty();
  }

  @Test
  void theSchemaHistoryOfAPositionHasExactlyTheDdlBeforeIt() throws SQLException {
    start(TestServers.mysql(), "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c INT)");
    database.run(
        "INSERT INTO t VALUES (9, 9, 9, 9)",
        "TRUNCATE TABLE t",
        "INSERT INTO t VALUES (1, 2, 3, 4)",
        "ALTER TABLE t DROP COLUMN a",
        "INSERT INTO t VALUES (2, 3, 4)",
        "ALTER TABLE t DROP COLUMN b",
        "INSERT INTO t VALUES (3, 4)");
    restartAfterEachTransaction();
    assertThat(synced()).containsExactly("[1, 4]", "[2, 4]", "[3, 4]");
    assertThat(replica.takeLost()).isEmpty();

    try (Source narrower = database.source("other")) {
      assertThatThrownBy(() -> narrower.openLog(replica.position()))
          .isInstanceOf(LogGapException.class);
    }
  }

  @Test
  void aRestartInTheMiddleOfAnOpenTransactionLosesNoneOfItsRows() throws SQLException {
    start(TestServers.newPostgres(), "CREATE TABLE t (id int PRIMARY KEY)");
    try (Connection open = database.connect(database.name)) {
      QueryConnector.setUp(open, List.of("BEGIN", "INSERT INTO t VALUES (1)"));
      database.run("INSERT INTO t VALUES (2)");
      QueryConnector.setUp(open, List.of("INSERT INTO t VALUES (3), (4)", "COMMIT"));
    }
    restartAfterEachTransaction();
    assertThat(synced()).containsExactly("[1]", "[2]", "[3]", "[4]");
    assertThat(replica.takeLost()).isEmpty();
  }

  private void restartAfterEachTransaction() {
    Position end = replica.source.end();
    while (!replica.source.reached(replica.position(), end)) {
      if (replica.step()) {
        replica.disconnect();
      }
    }
  }

  @Test
  void aTableWithAnUnknownTypeIsNotCopied() throws SQLException {
    database = new StandInDatabase(TestServers.newPostgres());
    database.run("CREATE TABLE t (id int PRIMARY KEY, p point)");
    try (Source source = database.source()) {
      assertThat(source.check())
          .map(Finding::text)
          .contains("public.t stays stale: the bridge cannot follow its column p of type POINT.");
      assertThatThrownBy(() -> source.snapshot(database.name("t"), source.end()))
          .hasMessageContaining("column p of type POINT");
    }
  }
}
