package io.combline.extractor.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.ComblineException;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.extractor.mysql.copy.ChunkReader;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.testing.TextRows;
import io.combline.sandbox.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Chunks, reads by key, and snapshots. */
class CopyIT {
  private static final int ROWS = 240;
  private static final int CHUNK_ROWS = 50;

  /** A key's columns, and their values in row number n. */
  private static final String KEYS =
      """
      a BIGINT UNSIGNED | 18446744073709551615 - n * n
      a INT, b INT | IF(n < 200, 1, n), -n
      a CHAR(36) | UUID()
      a BINARY(16) | UNHEX(MD5(n))
      a VARBINARY(9) | CONCAT(REPEAT(0x00, n % 5), CHAR(n DIV 5))
      a VARCHAR(9) COLLATE utf8mb4_general_ci | CONCAT(ELT(1 + n % 5, 'é', 'E', '_', 'z,', ''''), n)
      a VARCHAR(9) CHARSET utf16, b DATE | ELT(1 + n % 2, '語', '🦉'), IF(n < 3, '0000-00-00', '2020-01-01' + INTERVAL n DAY)
      a VARCHAR(9) CHARSET latin1 | CONCAT('€', n)
      a ENUM('z', '2', 'm', 'a'), b INT | 1 + n % 4, n
      a DECIMAL(60,25) | n - 100.0000000000000000000000001
      a TIME(2), b BIT(64) | SEC_TO_TIME((n DIV 2 - 60) / 4), 0xFFFFFFFFFFFFFF00 + n
      a TIMESTAMP(3), b YEAR | FROM_UNIXTIME(1000 + n DIV 3 / 8), 1901 + n
      a INT, b FLOAT, c SET('x', 'y') | (n + 1) DIV 2, n / 10, 3
      """;

  @OnEachServer
  void chunksAreEvenAndHoldEachRowOnceWhateverTheKey(Database server) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run(
          "SET sql_mode = ''",
          "CREATE TABLE numbers (n INT)",
          "INSERT INTO numbers VALUES "
              + IntStream.rangeClosed(1, ROWS).mapToObj(n -> "(" + n + ")").collect(joining(",")));
      String own = sql.isMariaDb() ? "a UUID | UUID()\na INET6 | CONCAT('::', HEX(n))" : "";
      int number = 0;
      for (String line : (KEYS + own).lines().toList()) {
        String[] parts = line.split(" \\| ");
        String table = "t" + number++;
        String key =
            parts[0].contains(", c ") ? "a, b, c" : parts[0].contains(", b ") ? "a, b" : "a";
        sql.run(
            "CREATE TABLE %s (%s, n INT, PRIMARY KEY (%s))".formatted(table, parts[0], key),
            "INSERT INTO %s (%s, n) SELECT %s, n FROM numbers".formatted(table, key, parts[1]));
        TableSchema schema = source.describe(sql.name(table)).orElseThrow();
        TableReader reader = smallChunks(sql, schema);
        List<List<List<String>>> chunks = chunks(schema, reader);
        List<List<String>> rows = chunks.stream().flatMap(List::stream).toList();
        Replica.assertSameRows(line, rows, Oracle.rows(sql, schema.name()));
        assertThat(chunks.stream().map(List::size)).as(line).containsExactly(50, 50, 50, 50, 40);
        List<List<String>> wanted = List.of(rows.get(0), rows.get(77), rows.get(ROWS - 1));
        List<List<String>> keys =
            wanted.stream()
                .map(
                    row ->
                        row.stream()
                            .limit(schema.key().size())
                            .map(value -> value.replace(TextRows.RAW, ""))
                            .toList())
                .toList();
        Replica.assertSameRows(
            line, TextRows.read(schema, sink -> reader.readKeys(keys, sink)), wanted);
      }
    }
  }

  private static TableReader smallChunks(Sql sql, TableSchema schema) {
    SourceServer server =
        new SourceServer(new SourceSettings("main", sql.url(), "root", "", TableFilter.ALL));
    return new ChunkReader(
        server, new TableSelection(server, TableFilter.ALL), schema, Optional::empty, CHUNK_ROWS);
  }

  private static List<List<List<String>>> chunks(TableSchema schema, TableReader reader) {
    List<List<List<String>>> chunks = new ArrayList<>();
    String after = null;
    do {
      KeyRange chunk = new KeyRange(after, reader.split(new KeyRange(after, null)).orElse(null));
      chunks.add(TextRows.read(schema, sink -> reader.read(chunk, sink)));
      after = chunk.through();
    } while (after != null);
    return chunks;
  }

  /** In a table without a key, a change that is missed or applied twice shows as a wrong count. */
  @OnEachServer
  void snapshotsAreExactUnderWrites(Database server) throws Exception {
    try (Sql sql = Sql.fresh(server)) {
      sql.run("CREATE TABLE inno (n INT) ENGINE InnoDB", "CREATE TABLE isam (n INT) ENGINE MyISAM");
      AtomicBoolean stop = new AtomicBoolean();
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                while (!stop.get()) {
                  sql.run("INSERT INTO inno VALUES (1)", "INSERT INTO isam VALUES (1)");
                }
              });
      try (Replica replica = new Replica(sql.source())) {
        stop.set(true);
        writer.get();
        replica.verify(server, "");
      } finally {
        stop.set(true);
      }
    }
  }

  @OnEachServer
  void aSnapshotGivesUpOnAPreparedTransaction(Database server) {
    try (Sql sql = Sql.fresh(server);
        Source source = sql.source()) {
      sql.run("CREATE TABLE t (n INT)");
      Position start = source.visible(Optional.empty());
      try (Sql other = sql.another()) {
        other.run(
            "XA START 'held'", "INSERT INTO t VALUES (1)", "XA END 'held'", "XA PREPARE 'held'");
      }
      try {
        Faults.assertFails(
            ComblineException.Fault.OUTSIDE,
            "Let the transaction",
            () -> source.snapshot(sql.name("t"), start));
      } finally {
        sql.run("XA ROLLBACK 'held'");
      }
      assertThat(source.snapshot(sql.name("absent"), start)).isEmpty();
    }
  }
}
