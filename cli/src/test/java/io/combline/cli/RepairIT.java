package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.changes.StoredSource;
import io.combline.changes.StoredTable;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TypedRow;
import io.combline.engine.verify.ComparisonResult;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The source changes at the worst moment of {@code verify --repair}: just before its rows are read.
 */
class RepairIT {
  private static final String BEHIND_THE_LOG = "SET sql_log_bin = 0";

  @TempDir Path folder;

  private final Mart mart = Mart.postgres();
  private Project project;
  private String source;

  private void start(Schema schema) {
    project = Project.withoutHive(folder).target(mart);
    source = project.source(schema);
    project.run("sync");
  }

  private List<ComparisonResult> repairAfter(Runnable change) throws InterruptedException {
    AtomicBoolean first = new AtomicBoolean(true);
    try (Intercepted owner =
        new Intercepted(
            project,
            method -> {
              if (method.equals("readKeys") && first.getAndSet(false)) {
                change.run();
              }
            })) {
      List<ComparisonResult> results = owner.repair();
      assertThat(first).isFalse();
      return results;
    }
  }

  @Test
  void aRenameMixesNoRows() throws InterruptedException {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY, whose TEXT)",
            "CREATE TABLE nxt LIKE t",
            "INSERT INTO t SELECT seq, 't' FROM seq_1_to_900",
            "INSERT INTO nxt SELECT seq, 'nxt' FROM seq_1_to_900");
    start(shop);
    shop.execute(BEHIND_THE_LOG, "UPDATE t SET whose = 't, changed'");

    assertThat(repairAfter(() -> shop.execute("RENAME TABLE t TO t_2026, nxt TO t")))
        .singleElement()
        .matches(result -> result.equal() && result.name().table().equals("t_2026"));
    project.assertEqualsSources(mart);
  }

  @Test
  void everySeqnoIsAStateThatTheSourceHad() throws InterruptedException {
    Schema bank = Bank.create(TestServers.mariaDb());
    start(bank);
    bank.execute(
        BEHIND_THE_LOG,
        "UPDATE checking SET balance = balance - 5",
        "UPDATE savings SET balance = balance + 5");

    assertThat(
            repairAfter(
                () ->
                    bank.transact(
                        List.of(
                            "UPDATE checking SET balance = balance - 70 WHERE id = 1",
                            "UPDATE savings SET balance = balance + 70 WHERE id = 2"))))
        .hasSize(2)
        .allMatch(ComparisonResult::equal);
    project.assertEqualsSources(mart);

    SourceState state = project.state(source);
    NavigableMap<Long, Map<String, Long>> balancesBySeqno = new TreeMap<>();
    try (Storage storage = Storage.open(project.storage())) {
      for (Table table : state.sourceTables()) {
        Consumer<TypedRow> note =
            row ->
                balancesBySeqno
                    .computeIfAbsent(row.seqno(), seqno -> new HashMap<>())
                    .put(
                        table.name() + " " + row.values()[0],
                        row.operation() == TypedRow.Operation.DELETE
                            ? 0
                            : ((Number) row.values()[1]).longValue());
        StoredTable reader =
            new StoredSource(storage.source(source)).at(state).table(table.id(), table.served());
        reader.readBase(note);
        reader.readStaged(note);
      }
    }
    Map<String, Long> balances = new HashMap<>();
    assertThat(balancesBySeqno).as("the base, the transfer and the repair").hasSize(3);
    balancesBySeqno.forEach(
        (seqno, changed) -> {
          balances.putAll(changed);
          assertThat("" + balances.values().stream().mapToLong(Long::longValue).sum())
              .as("at seqno %d", seqno)
              .isEqualTo(Bank.TOTAL);
        });
  }

  @Test
  void aBooleanKeyMendsItsOwnRow() {
    Schema shop =
        Schema.create(
            TestServers.oldPostgres(),
            "shop",
            "CREATE TABLE t (id INT, flag BOOLEAN, n INT, PRIMARY KEY (id, flag))",
            "INSERT INTO t VALUES (1, true, 1), (1, false, 2)");
    start(shop);
    mart.execute("UPDATE %s_%s.t SET n = 0 WHERE flag".formatted(source, shop.name()));

    assertThat(project.run("verify", "--repair")).contains("id=1, flag=true: differs in n");
    project.assertEqualsSources(mart);
    project.run("remove", source, "--yes");
  }
}
