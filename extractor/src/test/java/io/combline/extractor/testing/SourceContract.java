package io.combline.extractor.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Column;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.core.spi.UnknownServerException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The tests that every {@link Source} must pass. A subclass supplies a real server, whose own
 * answers to SELECT are the oracle. Each test starts with two tables: {@code item}, which has a
 * key, and {@code bag}, which has none. A change that is lost or applied twice shows in {@code bag}
 * as a wrong number of rows.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class SourceContract {
  private static final Comparator<List<String>> ROW_ORDER = Comparator.comparing(List::toString);

  private TestDatabase database;
  private MemoryReplica replica;

  protected abstract TestDatabase newDatabase() throws SQLException;

  /** The server must share no history with that of {@link #newDatabase}. */
  protected abstract TestDatabase newDatabaseOnAnotherServer() throws SQLException;

  @BeforeEach
  void createTables() throws SQLException {
    database = newDatabase();
    run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT, label VARCHAR(20))",
        "INSERT INTO item VALUES (1, 10, 'one'), (2, 20, 'two'), (3, NULL, NULL)",
        "CREATE TABLE bag (n INT)",
        "INSERT INTO bag VALUES (1), (1)");
    database.logWholeRows("bag");
  }

  @AfterEach
  void closeAll() throws SQLException {
    if (replica != null) {
      replica.close();
    }
    database.close();
  }

  @Test
  void transactionsArriveWholeAndInOrder() throws SQLException {
    start();
    assertReplays(writeTransactions(), () -> {});
  }

  @Test
  void readingResumesFromEachPositionExactlyOnce() throws SQLException {
    start();
    assertReplays(writeTransactions(), replica::disconnect);
  }

  @Test
  void aTransactionWhoseSinkFailedIsGivenAgain() throws SQLException {
    start();
    run("INSERT INTO bag VALUES (2), (3)");
    ChangeSink failing =
        (ChangeSink)
            Proxy.newProxyInstance(
                ChangeSink.class.getClassLoader(),
                new Class<?>[] {ChangeSink.class},
                (self, method, arguments) -> {
                  if (method.getName().equals("commit") && replica.sink.savepoint() > 0) {
                    throw new IllegalStateException("the disk is full");
                  }
                  return method.invoke(replica.sink, arguments);
                });
    assertThatThrownBy(() -> readForever(replica.log(), failing)).hasMessage("the disk is full");
    replica.disconnect();
    assertFollowedWithoutCopy();
  }

  @Test
  void whatWasRolledBackNeverArrives() throws SQLException {
    start();
    Connection connection = database.connection();
    connection.setAutoCommit(false);
    run("INSERT INTO bag VALUES (2)", "DELETE FROM item");
    connection.rollback();
    run("INSERT INTO bag VALUES (3)");
    Savepoint savepoint = connection.setSavepoint();
    run("INSERT INTO bag VALUES (4)", "UPDATE item SET n = 0");
    connection.rollback(savepoint);
    run("INSERT INTO bag VALUES (5)");
    connection.commit();
    connection.setAutoCommit(true);
    assertFollowedWithoutCopy();
    assertThat(copied().get("bag")).hasToString("[[1], [1], [3], [5]]");
  }

  @Test
  void aTableWithoutAKeyKeepsItsDuplicates() throws SQLException {
    start();
    assertThat(schema("bag").key()).isEmpty();
    run(
        "INSERT INTO bag VALUES (1), (2), (2), (NULL), (NULL)",
        "UPDATE bag SET n = 2 WHERE n = 1",
        "DELETE FROM bag WHERE n IS NULL");
    assertFollowedWithoutCopy();
    assertThat(copied().get("bag")).hasSize(5);
  }

  @Test
  void aCopyInChunksThatOverlapsWritesIsRightOnceTheLogHasCaughtUp() throws SQLException {
    start();
    replica.copy(
        database.name("item"),
        () ->
            run(
                "UPDATE item SET id = 4 WHERE id = 1",
                "INSERT INTO item VALUES (1, 11, 'again')",
                "DELETE FROM item WHERE id = 2",
                "UPDATE item SET n = 30 WHERE id = 3"));
    run("UPDATE item SET label = 'later' WHERE id = 4");
    assertFollowedWithoutCopy();
  }

  @Test
  void aSnapshotHasExactlyTheTransactionsBeforeItsPosition() throws SQLException {
    start();
    run("INSERT INTO bag VALUES (2)");
    List<List<String>> atItsStart = select("bag");
    replica.copy(database.name("bag"), () -> run("INSERT INTO bag VALUES (3)"));
    assertThat(copied().get("bag")).isEqualTo(atItsStart);
    assertFollowedWithoutCopy();
  }

  @Test
  void rowsAreReadByTheirKeys() {
    try (Source source = database.source()) {
      TableSchema table = source.describe(database.name("item")).orElseThrow();
      TableReader reader = source.chunkReader(table);
      List<List<String>> keys = List.of(List.of("3"), List.of("9"), List.of("1"));
      assertThat(TextRows.read(table, sink -> reader.readKeys(keys, sink)))
          .map(List::toString)
          .containsExactlyInAnyOrder("[1, 10, one]", "[3, null, null]");
      assertThat(TextRows.read(table, sink -> reader.readKeys(List.of(), sink))).isEmpty();
    }
  }

  /** An outside failure would be tried again for ever, and the copy would never start anew. */
  @Test
  void changedColumnsFailAReadWithoutBlamingTheServer() {
    TableName name = database.name("item");
    try (Source source = database.source()) {
      for (String change :
          List.of(
              database.changeToText("item", "n"),
              "ALTER TABLE item DROP COLUMN n",
              "DROP TABLE item")) {
        TableReader reader = source.chunkReader(source.describe(name).orElseThrow());
        run(change);
        assertFails(
            Fault.CHECK,
            change.startsWith("DROP") ? name.toString() : database.changedColumnsText(name),
            () -> reader.read(KeyRange.ALL, DiscardingRowSink.INSTANCE));
      }
      assertThat(source.describe(name)).isEmpty();
    }
  }

  @Test
  void everydayDdlCostsNoCopy() throws SQLException {
    assumeTrue(database.reportsDdl(), "The source is not told of DDL");
    start();
    for (String statement :
        List.of(
            "ALTER TABLE item ADD extra INT DEFAULT 7",
            "INSERT INTO item VALUES (4, 40, 'four', 8)",
            "ALTER TABLE item RENAME COLUMN label TO title",
            "ALTER TABLE item DROP COLUMN n",
            "UPDATE item SET title = 'changed' WHERE id = 1",
            "TRUNCATE TABLE item",
            "INSERT INTO item VALUES (5, 'five', 9)",
            "DROP TABLE bag")) {
      run(statement);
      assertFollowedWithoutCopy();
    }
    assertThat(schema("item").columns()).map(Column::id).containsExactly(1, 3, 4);
    assertThat(copied()).containsOnlyKeys("item");
  }

  /** A source may follow these changes, or ask for a copy. */
  @Test
  void newRenamedAndRetypedTablesEndRight() throws SQLException {
    start();
    run("CREATE TABLE fresh (id INT PRIMARY KEY)", "INSERT INTO fresh VALUES (1)");
    assertEqualToSource();
    run("ALTER TABLE item RENAME TO goods", "DELETE FROM goods WHERE id = 1");
    assertEqualToSource();
    run(database.changeToText("goods", "n"), "UPDATE goods SET n = 'text' WHERE id = 3");
    assertEqualToSource();
    assertThat(copied()).containsOnlyKeys("bag", "fresh", "goods");
  }

  @Test
  void anExcludedTableNeverReachesTheSink() throws SQLException {
    start("bag", "tmp_*");
    run(
        "INSERT INTO bag VALUES (2)",
        "CREATE TABLE tmp_1 (id INT PRIMARY KEY)",
        "INSERT INTO tmp_1 VALUES (1)",
        "DELETE FROM item WHERE id = 1");
    assertFollowedWithoutCopy();
    assertThat(copied()).containsOnlyKeys("item");
    assertThat(replica.source.selects(database.name("item"))).isTrue();
    assertThat(replica.source.selects(database.name("tmp_1"))).isFalse();
    assertThat(replica.source.excludes(database.name("tmp_1"))).isTrue();
    assertThat(replica.source.excludes(new TableName("other", "tmp_1"))).isFalse();
  }

  @Test
  void onlyTheServerThatWasReadIsKnown() throws SQLException {
    start();
    replica.requireKnown();
    try (TestDatabase elsewhere = newDatabaseOnAnotherServer();
        Source other = elsewhere.source()) {
      assertThatThrownBy(() -> other.requireKnown(replica.position(), Optional.of(replica.first)))
          .isInstanceOf(UnknownServerException.class)
          .hasMessageContainingAll(replica.first.toString(), other.identity().toString());
      assertThatThrownBy(() -> other.openLog(replica.position()))
          .isInstanceOf(UnknownServerException.class);
    }
  }

  @Test
  void aLogThatLacksUnreadChangesIsAGap() throws SQLException {
    start();
    replica.disconnect();
    run("INSERT INTO bag VALUES (2)");
    database.discardLog();
    assertThatThrownBy(replica::log).isInstanceOf(LogGapException.class);
    replica.requireKnown();
  }

  @Test
  void closingFromAnotherThreadEndsAReadInProgress() {
    start();
    ChangeLog log = replica.log();
    CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(log::close);
    assertFails(Fault.OUTSIDE, "Cannot read the log", () -> readForever(log, replica.sink));
  }

  /** Makes the first copy. */
  private void start(String... excluded) {
    replica = new MemoryReplica(database.source(excluded));
    replica.takeLost();
  }

  /** Commits a few transactions over both tables, and returns each state that the source had. */
  private List<Map<String, List<List<String>>>> writeTransactions() throws SQLException {
    List<Map<String, List<List<String>>>> states = new ArrayList<>();
    states.add(Map.of("bag", select("bag"), "item", select("item")));
    database.connection().setAutoCommit(false);
    for (String change :
        List.of(
            "INSERT INTO item VALUES (4, 40, 'four')",
            "UPDATE item SET id = 5 WHERE id = 1",
            "DELETE FROM item WHERE id = 2",
            "UPDATE item SET n = id, label = NULL")) {
      run("INSERT INTO bag VALUES (2)", change, "UPDATE bag SET n = n + 1");
      states.add(Map.of("bag", select("bag"), "item", select("item")));
      database.connection().commit();
    }
    database.connection().setAutoCommit(true);
    return states;
  }

  /** Asserts that the replica goes through just these states, whatever follows each transaction. */
  private void assertReplays(List<Map<String, List<List<String>>>> states, Runnable afterEach) {
    Position end = replica.source.end();
    List<Map<String, List<List<String>>>> seen = new ArrayList<>(List.of(copied()));
    while (!replica.source.reached(replica.position(), end)) {
      if (replica.step() && !copied().equals(seen.get(seen.size() - 1))) {
        seen.add(copied());
        afterEach.run();
      }
    }
    assertThat(seen).isEqualTo(states);
    assertThat(replica.sink.transactionIds).doesNotHaveDuplicates();
  }

  private void assertFollowedWithoutCopy() throws SQLException {
    assertEqualToSource();
    assertThat(replica.sink.losses).isEmpty();
  }

  private void assertEqualToSource() throws SQLException {
    replica.sync();
    Map<String, List<List<String>>> expected = new TreeMap<>();
    for (Source.Estimate estimate : replica.source.tables()) {
      String table = estimate.table().table();
      expected.put(table, select(table));
      assertThat(schema(table).columns())
          .map(Column::name)
          .isEqualTo(
              replica.source.describe(estimate.table()).orElseThrow().columns().stream()
                  .map(Column::name)
                  .toList());
    }
    assertThat(copied()).isEqualTo(expected);
  }

  private static void assertFails(Fault fault, String text, Runnable action) {
    assertThatThrownBy(action::run)
        .isNotInstanceOf(LogGapException.class)
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(
            ComblineException.class, e -> assertThat(e.fault()).isEqualTo(fault));
  }

  private static void readForever(ChangeLog log, ChangeSink sink) {
    while (true) {
      assertThat(log.read(sink, Duration.ofHours(1))).isTrue();
    }
  }

  private TableSchema schema(String table) {
    return replica.sink.tables.get(database.name(table)).schema();
  }

  private Map<String, List<List<String>>> copied() {
    Map<String, List<List<String>>> tables = new TreeMap<>();
    replica.sink.tables.forEach(
        (name, table) ->
            tables.put(
                name.table(),
                table.rows().stream()
                    .<List<String>>map(ArrayList::new)
                    .sorted(ROW_ORDER)
                    .toList()));
    return tables;
  }

  private List<List<String>> select(String table) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = database.connection().createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
    }
    rows.sort(ROW_ORDER);
    return rows;
  }

  private void run(String... statements) {
    for (String sql : statements) {
      try (Statement statement = database.connection().createStatement()) {
        statement.execute(sql);
      } catch (SQLException e) {
        throw new AssertionError(sql, e);
      }
    }
  }
}
