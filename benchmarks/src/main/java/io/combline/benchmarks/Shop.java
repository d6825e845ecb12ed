package io.combline.benchmarks;

import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Follows a shop whose deletes cascade for ten minutes, and kills Combline every two. */
final class Shop {
  private static final int TRANSACTIONS_PER_SECOND = 30;
  private static final int LIVES = 5;
  private static final int SECONDS_BETWEEN_LOOKS = 2;
  private static final int SECONDS_BETWEEN_JOINS = 10;

  private final Rig rig;
  private final ShopTables tables;
  private final BenchmarkProject project;
  private final int transactions;
  private final AtomicInteger sent = new AtomicInteger();
  private int looks;
  private int currentLooks;
  private long mostBehind;

  private Shop(Rig rig, ShopTables tables) throws IOException {
    this.rig = rig;
    this.tables = tables;
    this.project = new BenchmarkProject(rig, tables.origin(), ShopTables.SCHEMA);
    this.transactions = (int) rig.effort().scaled(600L * TRANSACTIONS_PER_SECOND);
  }

  static void run(Rig rig, Report report) throws Exception {
    ShopTables tables = new ShopTables(rig.origin(SourceKind.MYSQL), rig.effort().scaled(100_000));
    tables.create();
    new Shop(rig, tables).follow(report);
  }

  private void follow(Report report) throws Exception {
    project.run("sync");
    List<Long> orphans;
    try (Connection writer = tables.connect()) {
      long sentBefore = bytesSentToOthers(writer);
      long logBefore = logBytes(writer);
      orphans = load(writer);
      project.run("sync");
      long bytes = bytesSentToOthers(writer) - sentBefore;
      long logged = logBytes(writer) - logBefore;
      report.fact(
          "Shop: sent by the source after the first copy",
          "%,d bytes for %,d of log, or %.2f times"
              .formatted(bytes, logged, (double) bytes / logged));
    }
    report.fact(
        "Shop: looks at which every table was current",
        "%d of %d, in %d s with %d kills"
            .formatted(currentLooks, looks, transactions / TRANSACTIONS_PER_SECOND, LIVES));
    report.fact(
        "Shop: furthest behind at a look",
        "%.0f s".formatted((double) mostBehind / TRANSACTIONS_PER_SECOND));
    report.fact(
        "Shop: orphans",
        "%d in %d joins of all tables"
            .formatted(orphans.stream().mapToLong(Long::longValue).sum(), orphans.size()));
    report.fact("Shop: tables copied again", Long.toString(project.tablesCopiedAgain()));
    tables.requireEqual(rig.hive(), database());
    project.delete();
  }

  /** Gives the number of orphans that each join found. */
  private List<Long> load(Connection writer) throws Exception {
    long firstSeqno = project.state(0).seqno();
    CompletableFuture<List<Long>> writes =
        Writes.inBackground(
            () ->
                Writes.send(
                    writer,
                    TRANSACTIONS_PER_SECOND,
                    n -> n < transactions,
                    n -> ShopTables.transaction(sent.getAndIncrement())));
    CompletableFuture<List<Long>> orphans = Writes.inBackground(() -> joinUntil(writes));
    for (int life = 1; life <= LIVES; life++) {
      try (Daemon run = project.start()) {
        while (sent.get() < transactions * life / LIVES && !writes.isDone()) {
          run.watch(SECONDS_BETWEEN_LOOKS * 1000L);
          look(firstSeqno);
        }
        run.kill();
      }
    }
    Writes.requireOnTime(writes.join(), (double) transactions / TRANSACTIONS_PER_SECOND);
    return orphans.join();
  }

  private void look(long firstSeqno) throws IOException {
    SourceState state = project.state(0);
    looks++;
    if (state.sourceTables().stream().allMatch(table -> table.state() == Table.State.CURRENT)) {
      currentLooks++;
    }
    mostBehind = Math.max(mostBehind, sent.get() - (state.seqno() - firstSeqno));
  }

  private List<Long> joinUntil(Future<?> writes) throws SQLException, InterruptedException {
    List<Long> orphans = new ArrayList<>();
    while (!writes.isDone()) {
      TimeUnit.SECONDS.sleep(SECONDS_BETWEEN_JOINS);
      orphans.add(
          rig.hive().query(ShopTables.orphansQuery(database())).stream()
              .mapToLong(row -> Long.parseLong(row.get(0)))
              .sum());
    }
    return orphans;
  }

  private String database() {
    return project.source(0) + "_" + ShopTables.SCHEMA;
  }

  /** The server's only other client is Combline. */
  private static long bytesSentToOthers(Connection writer) throws SQLException {
    return sum(writer, "SHOW GLOBAL STATUS LIKE 'Bytes_sent'")
        - sum(writer, "SHOW SESSION STATUS LIKE 'Bytes_sent'");
  }

  private static long logBytes(Connection writer) throws SQLException {
    return sum(writer, "SHOW BINARY LOGS");
  }

  /** Adds up the second column. */
  private static long sum(Connection connection, String query) throws SQLException {
    return Sql.query(connection, query).stream().mapToLong(row -> Long.parseLong(row.get(1))).sum();
  }
}
