package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.changes.StoredSource;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.TestServers;
import io.combline.warehouse.Warehouse;
import io.combline.warehouse.dialect.ChangeJoin;
import io.combline.warehouse.dialect.MariaDbDialect;
import io.combline.warehouse.model.TargetColumnType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Counts what a batch asks of its dialect, to show that unchanged and failing tables add little
 * work.
 */
class TargetBatchCostIT {
  @TempDir Path folder;

  private final Mart mart = Mart.mariaDb();
  private final CountingDialect dialect = new CountingDialect();
  private Schema shop;
  private Project project;
  private String source;

  /** Like SingleStore, it uses no savepoints. */
  private static final class CountingDialect extends MariaDbDialect {
    final Map<String, Integer> appliesByTable = new TreeMap<>();
    int columnsTyped;
    int maxTables = Integer.MAX_VALUE;

    @Override
    public int maxTablesInTransaction() {
      return maxTables;
    }

    @Override
    public boolean hasSavepoints() {
      return false;
    }

    @Override
    public TargetColumnType sqlType(ColumnType type, long maxBytes, boolean inKey) {
      columnsTyped++;
      return super.sqlType(type, maxBytes, inKey);
    }

    @Override
    public String insertRows(ChangeJoin join, String duplicatesTable) {
      appliesByTable.merge(join.table().replaceAll(".*\\.|`", ""), 1, Integer::sum);
      return super.insertRows(join, duplicatesTable);
    }
  }

  private void start(List<String> tables) {
    shop = Schema.create(TestServers.mariaDb(), "shop");
    tables.forEach(
        table -> shop.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, a INT, b INT)"));
    project = Project.withoutHive(folder).target(mart);
    source = project.source(shop);
    project.run("sync");
  }

  private String copy(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private Warehouse open(Storage storage) {
    SourceFolder stored = storage.source(source);
    return new Warehouse(
        Mart.settings(project), dialect, source, stored.location(), new StoredSource(stored));
  }

  @Test
  void withoutSavepointsFailingTablesCostTheOthersOneRepetition() throws IOException {
    List<String> all = IntStream.range(0, 9).mapToObj(i -> "t" + i).toList();
    List<String> failing = List.of("t1", "t3", "t5", "t7");
    start(all);
    failing.forEach(table -> mart.execute("ALTER TABLE " + copy(table) + " ADD CHECK (id < 0)"));
    all.forEach(table -> shop.execute("INSERT INTO " + table + " (id) VALUES (1)"));
    AbstractTargetIT.captureOnly(project, mart);

    try (Storage storage = Storage.open(project.storage())) {
      TargetProgress progress = open(storage).deliver(project.state(source), 0, true);
      assertThat(progress.tables().values())
          .filteredOn(table -> table.state() == Table.State.STALE)
          .hasSize(failing.size());
    }
    for (String table : all) {
      boolean fails = failing.contains(table);
      assertThat(dialect.appliesByTable.get(table)).as(table).isBetween(1, fails ? 1 : 2);
      assertThat(mart.column(copy(table), "id")).as(table).hasSize(fails ? 0 : 1);
    }
  }

  @Test
  void tablesBeyondATransactionsLimitWaitAndThenGoFirst() throws IOException {
    List<String> all = List.of("t0", "t1", "t2");
    start(all);
    dialect.maxTables = 2;
    try (Storage storage = Storage.open(project.storage())) {
      Warehouse warehouse = open(storage);
      for (int id = 1; id <= 2; id++) {
        for (String table : all) {
          shop.execute("INSERT INTO %s (id) VALUES (%d)".formatted(table, id));
        }
        if (id == 1) {
          shop.execute("ALTER TABLE t2 ADD c INT DEFAULT 7");
        }
        AbstractTargetIT.captureOnly(project, mart);
        TargetProgress progress = warehouse.deliver(project.state(source), 0, true);
        assertThat(progress.waitingFor(TargetProgress.Wait.NEXT_BATCH)).hasSize(1);
        assertThat(progress.tables().values())
            .filteredOn(table -> table.state() == Table.State.CURRENT)
            .hasSize(2);
        assertThat(mart.column(copy("t2"), "id")).hasSize(id == 1 ? 0 : 2);
      }
      TargetProgress last = warehouse.deliver(project.state(source), 0, true);
      assertThat(last.tables().values()).allMatch(table -> table.state() == Table.State.CURRENT);
      assertThat(last.conflicts()).isZero();
    }
    mart.assertEqual(all.stream().map(table -> new Copies.Pair(shop, table, copy(table))).toList());
  }

  @Test
  void theColumnsOfAnUnchangedTableAreWorkedOutOnce() throws IOException {
    start(List.of("busy", "renamed", "idle"));
    try (Storage storage = Storage.open(project.storage())) {
      Warehouse warehouse = open(storage);
      assertThat(columnsTypedInBatch(warehouse)).isEqualTo(9);
      assertThat(columnsTypedInBatch(warehouse)).isZero();

      shop.execute("INSERT INTO busy (id) VALUES (1)", "ALTER TABLE renamed RENAME COLUMN a TO c");
      AbstractTargetIT.captureOnly(project, mart);
      assertThat(columnsTypedInBatch(warehouse)).as("of the two tables that changed").isEqualTo(6);
      assertThat(mart.column(copy("busy"), "id")).containsExactly("1");
      assertThat(mart.column(copy("renamed"), "c")).isEmpty();
    }
  }

  private int columnsTypedInBatch(Warehouse warehouse) {
    dialect.columnsTyped = 0;
    warehouse.deliver(project.state(source), 0, true);
    return dialect.columnsTyped;
  }
}
