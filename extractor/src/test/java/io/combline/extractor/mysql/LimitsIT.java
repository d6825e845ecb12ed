package io.combline.extractor.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Large rows and transactions, under the heap of 512 MiB that the build gives these tests. */
class LimitsIT {
  private static final int ROW_BYTES = 64 << 20;

  @OnEachServer
  void aRowOf64MiB(Database server) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, body LONGBLOB)");
      TableSchema schema = source.describe(sql.name("t")).orElseThrow();
      Position start = source.visible(Optional.empty());
      sql.run(
          "INSERT INTO t VALUES (1, 0, REPEAT('0123456789abcdef', %d))".formatted(ROW_BYTES / 16),
          "UPDATE t SET n = 1");
      long checksum = Long.parseLong(sql.value("SELECT CRC32(body) FROM t"));
      assertThat(tally(source, start, schema).checksums).isEqualTo(2 * checksum);
      Tally copied = new Tally();
      source.chunkReader(schema).read(KeyRange.ALL, copied.rows);
      assertThat(copied.checksums).isEqualTo(checksum);
    }
  }

  @OnEachServer
  void aRowPastTheLimitCostsOnlyItsTable(Database server) {
    pastTheLimit(server, "LONGBLOB", "DO 0", "REPEAT('x', 99 << 20)", 100);
  }

  /** Each is small in the log, and grows when it is read. */
  @Tag("long")
  @OnEachServer
  void aRowThatGrowsPastTheLimitCostsOnlyItsTable(Database server) {
    String value = "REPEAT('x', 99 << 20)";
    if (server.toString().equals("MariaDB")) {
      pastTheLimit(server, "LONGBLOB COMPRESSED", "DO 0", value, 100);
      try (Sql sql = new Sql(server, "")) {
        try {
          pastTheLimit(server, "LONGBLOB", "SET GLOBAL log_bin_compress = ON", value, 100);
        } finally {
          sql.run("SET GLOBAL log_bin_compress = OFF");
        }
      }
    } else {
      pastTheLimit(server, "LONGBLOB", "SET binlog_transaction_compression = ON", value, 100);
    }
    pastTheLimit(server, "LONGTEXT CHARSET latin1", "DO 0", "REPEAT(_latin1 0x80, 33 << 20)", 0);
  }

  /**
   * @param mebibytes the size that the reason must give; zero for any
   */
  private static void pastTheLimit(
      Database server, String type, String setting, String value, int mebibytes) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run("CREATE TABLE t (id INT PRIMARY KEY, body " + type + ")", "CREATE TABLE u (b BLOB)");
      TableSchema large = source.describe(sql.name("t")).orElseThrow();
      TableSchema other = source.describe(sql.name("u")).orElseThrow();
      Position start = source.visible(Optional.empty());
      sql.run(setting, "BEGIN", "INSERT INTO t VALUES (1, " + value + ")");
      sql.run("INSERT INTO u VALUES ('a')", "COMMIT");
      String size = "a row of about " + (mebibytes == 0 ? "" : mebibytes + " MiB");
      Tally tally = tally(source, start, large, other);
      assertThat(tally.losses).singleElement().asString().contains(size, "-Xmx");
      assertThat(tally.checksums).isEqualTo(Long.parseLong(sql.value("SELECT CRC32('a')")));
      assertThatThrownBy(
              () -> source.chunkReader(large).read(KeyRange.ALL, DiscardingRowSink.INSTANCE))
          .isInstanceOfSatisfying(
              ComblineException.class, e -> assertThat(e.summary()).contains(size, "-Xmx"));
      sql.run("DROP TABLE t");
    }
  }

  @Test
  void aStatementPastTheLimitDoesNotStopTheLog() {
    try (Sql sql = Sql.fresh(TestServers.mariaDb());
        Source source = sql.source()) {
      sql.run("CREATE TABLE t (id INT)");
      TableSchema schema = source.describe(sql.name("t")).orElseThrow();
      Position start = source.visible(Optional.empty());
      sql.run(
          "SET binlog_format = STATEMENT",
          "SET @s = CONCAT('INSERT INTO t VALUES (', REPEAT(' ', 20 << 20), '1)')",
          "EXECUTE IMMEDIATE @s");
      assertThat(tally(source, start, schema).losses).singleElement().asString().contains("-Xmx");
    }
  }

  /** Together they would take twice the heap. */
  @Tag("long")
  @OnEachServer
  void readersOfLargeRowsTakeTurns(Database server) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run(
          "CREATE TABLE t (id INT PRIMARY KEY, body LONGBLOB)",
          "INSERT INTO t VALUES (1, REPEAT('x', %d))".formatted(ROW_BYTES));
      TableReader reader = source.chunkReader(source.describe(sql.name("t")).orElseThrow());
      Callable<Long> read =
          () -> {
            Tally copied = new Tally();
            reader.read(KeyRange.ALL, copied.rows);
            return copied.checksums;
          };
      long checksum = Long.parseLong(sql.value("SELECT CRC32(body) FROM t"));
      for (Future<Long> result : threads.invokeAll(Collections.nCopies(8, read))) {
        assertThat(result.get()).isEqualTo(checksum);
      }
    } finally {
      threads.shutdown();
    }
  }

  /** Enough to overflow what is held of an XA transaction, and the buffer for a compressed one. */
  @OnEachServer
  void largeTransactions(Database server) {
    transactions(server, 600, 60_000);
  }

  @Tag("long")
  @OnEachServer
  void transactionsOfFiveMillionRows(Database server) {
    transactions(server, 5_000_000, 120);
  }

  private static void transactions(Database server, int rows, int rowBytes) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run(
          "CREATE TABLE digits (d INT)",
          "INSERT INTO digits VALUES "
              + IntStream.range(0, 200).mapToObj(d -> "(" + d + ")").collect(joining(",")),
          "CREATE TABLE t (body MEDIUMBLOB)");
      TableSchema schema = source.describe(sql.name("t")).orElseThrow();
      int random = Math.min(1024, rowBytes);
      String insert =
          "INSERT INTO t SELECT RPAD(CONCAT(RANDOM_BYTES(%d), RANDOM_BYTES(%d)), %d, 'x') FROM digits a, digits b, digits c LIMIT %d"
              .formatted(random / 2, random, rowBytes, rows);
      List<List<String>> forms =
          new ArrayList<>(
              List.of(
                  List.of(insert),
                  List.of(
                      "XA START 'large'",
                      insert,
                      "XA END 'large'",
                      "XA PREPARE 'large'",
                      "XA COMMIT 'large'")));
      if (!sql.isMariaDb()) {
        forms.add(List.of("SET binlog_transaction_compression = ON", insert));
      }
      for (List<String> form : forms) {
        sql.run("TRUNCATE t");
        Position start = source.visible(Optional.empty());
        form.forEach(sql::run);
        assertThat(tally(source, start, schema).checksums)
            .as(form.get(0))
            .isEqualTo(Long.parseLong(sql.value("SELECT SUM(CRC32(body)) FROM t")));
      }
      sql.run("DROP TABLE t");
    }
  }

  private static Tally tally(Source source, Position start, TableSchema... tables) {
    Tally tally = new Tally();
    Position end = source.end();
    try (ChangeLog log = source.openLog(start)) {
      List.of(tables).forEach(table -> log.follow(table, start));
      while (!source.reached(log.position(), end)) {
        log.read(tally.changes, Duration.ofMillis(10));
      }
    }
    return tally;
  }

  /** Adds up the checksums of binary values, and keeps nothing. */
  private static final class Tally {
    long checksums;
    final List<Object> losses = new ArrayList<>();
    final Object sink =
        Proxy.newProxyInstance(
            ChangeSink.class.getClassLoader(),
            new Class<?>[] {ChangeSink.class, RowSink.class},
            (self, method, arguments) -> {
              if (method.getName().equals("binary")) {
                CRC32 crc = new CRC32();
                crc.update((byte[]) arguments[0], (int) arguments[1], (int) arguments[2]);
                checksums += crc.getValue();
              } else if (method.getName().equals("lost")) {
                losses.add(arguments[1]);
              }
              return self;
            });
    final ChangeSink changes = (ChangeSink) sink;
    final RowSink rows = (RowSink) sink;
  }
}
