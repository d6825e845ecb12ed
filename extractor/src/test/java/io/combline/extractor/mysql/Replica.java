package io.combline.extractor.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.sandbox.Database;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Drives a source as the pipeline does, into memory. */
final class Replica implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  final Source source;
  final ServerIdentity first;
  final MemorySink sink = new MemorySink();
  private final Map<TableName, Position> starts = new HashMap<>();
  private Position position;
  private ChangeLog log;

  /** Makes the first copy. */
  Replica(Source source) {
    this.source = source;
    first = source.identity();
    position = source.visible(Optional.empty());
    source.tables().forEach(table -> sink.waiting.add(table.table()));
    sync();
  }

  /** Proves that the server is the first one, or its successor. */
  void requireKnown() {
    source.requireKnown(position(), Optional.of(first));
  }

  /** Catches up, copying the tables that need it. */
  void sync() {
    catchUp();
    while (!unsound().isEmpty()) {
      unsound().forEach(this::copy);
      catchUp();
    }
  }

  private List<TableName> unsound() {
    return Stream.concat(
            sink.waiting.stream(),
            sink.tables.keySet().stream().filter(name -> sink.tables.get(name).needsNewCopy()))
        .toList();
  }

  void catchUp() {
    Position goal = source.end();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!source.reached(log().position(), goal)) {
      assertThat(System.nanoTime())
          .as("reaching %s from %s", goal, log.position())
          .isLessThan(deadline);
      step();
    }
  }

  boolean step() {
    ChangeLog open = log();
    try {
      return open.read(sink, Duration.ofMillis(1));
    } catch (RuntimeException e) {
      disconnect();
      throw e;
    }
  }

  ChangeLog log() {
    if (log == null) {
      log = source.openLog(position);
      sink.tables.forEach(
          (name, table) -> {
            Position start = starts.getOrDefault(name, position);
            log.follow(table.schema(), source.reached(position, start) ? position : start);
          });
    }
    return log;
  }

  Position position() {
    return log == null ? position : log.position();
  }

  /** What follows starts from the position's text and the schemas alone. */
  void disconnect() {
    if (log != null) {
      position = log.position();
      log.close();
      log = null;
      sink.rollback();
    }
  }

  void copy(TableName name) {
    Position start = source.visible(Optional.of(position()));
    sink.dropped(name);
    Optional<TableSchema> described = source.describe(name);
    if (described.isEmpty()) {
      return;
    }
    MemoryTable table = new MemoryTable(described.get());
    if (described.get().key().isEmpty()) {
      try (Snapshot snapshot = source.snapshot(name, start).orElseThrow()) {
        start = snapshot.position();
        snapshot.read(new TextRows(snapshot.schema(), table::apply));
      }
    } else {
      source
          .chunkReader(table.schema())
          .read(KeyRange.ALL, new TextRows(table.schema(), table::apply));
    }
    log().follow(table.schema(), start);
    starts.put(name, start);
    sink.tables.put(name, table);
  }

  /** The names of the tables that were lost since the last call, in order and joined by spaces. */
  String takeLost() {
    String names =
        sink.losses.stream()
            .map(loss -> loss.split(": ", 2)[0])
            .distinct()
            .sorted()
            .collect(joining(" "));
    sink.losses.clear();
    return names;
  }

  /** Syncs, and asserts that all is right and that just these tables had to be copied again. */
  void verify(Database server, String lost) {
    verify(server);
    String reasons = sink.losses.toString();
    assertThat(takeLost()).as(reasons).isEqualTo(lost);
  }

  /** Syncs, and compares every table with the server's and with a new copy. */
  void verify(Database server) {
    sync();
    List<TableName> published =
        sink.tables.keySet().stream()
            .filter(name -> !sink.tables.get(name).schema().shadow())
            .toList();
    assertThat(published).isEqualTo(source.tables().stream().map(Source.Estimate::table).toList());
    try (Sql sql = new Sql(server, "")) {
      for (TableName name : published) {
        MemoryTable table = sink.tables.get(name);
        TableSchema schema = table.schema();
        assertThat(outline(schema))
            .as("%s", name)
            .isEqualTo(outline(source.describe(name).orElseThrow()));
        List<List<String>> expected = Oracle.rows(sql, name);
        assertSameRows(name + " by the log", table.rows(), expected);
        assertSameRows(
            name + " by a copy",
            TextRows.read(schema, rows -> source.chunkReader(schema).read(KeyRange.ALL, rows)),
            expected);
      }
    }
  }

  private static List<String> outline(TableSchema table) {
    return Stream.concat(
            Stream.of(table.comment()),
            table.columns().stream()
                .map(c -> c.name() + " " + c.type() + " " + c.nullable() + " " + c.comment()))
        .toList();
  }

  static void assertSameRows(String what, List<List<String>> actual, List<List<String>> expected) {
    Map<List<String>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    List<String> differences =
        surplus.entrySet().stream()
            .filter(row -> row.getValue() != 0)
            .map(
                row ->
                    "\n%.600s %s"
                        .formatted(row.getKey(), row.getValue() > 0 ? "is extra" : "is missing"))
            .sorted()
            .limit(10)
            .toList();
    assertThat(differences).as(what).isEmpty();
  }

  @Override
  public void close() {
    disconnect();
    source.close();
  }
}
