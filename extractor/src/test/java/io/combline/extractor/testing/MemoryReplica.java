package io.combline.extractor.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Drives a source as the pipeline does, into memory. */
public class MemoryReplica implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  public final Source source;
  public final ServerIdentity first;
  public final MemorySink sink = new MemorySink();
  private final Map<TableName, Position> starts = new HashMap<>();
  private Position position;
  private ChangeLog log;

  /** Makes the first copy. */
  public MemoryReplica(Source source) {
    this.source = source;
    first = source.identity();
    position = source.visible(Optional.empty());
    source.tables().forEach(table -> sink.waiting.add(table.table()));
    sync();
  }

  /** Proves that the server is the first one, or its successor. */
  public void requireKnown() {
    source.requireKnown(position(), Optional.of(first));
  }

  /** Catches up, copying the tables that need it. */
  public void sync() {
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

  public void catchUp() {
    Position goal = source.end();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!source.reached(log().position(), goal)) {
      assertThat(System.nanoTime())
          .as("reaching %s from %s", goal, log.position())
          .isLessThan(deadline);
      step();
    }
  }

  public boolean step() {
    ChangeLog open = log();
    try {
      return open.read(sink, Duration.ofMillis(1));
    } catch (RuntimeException e) {
      disconnect();
      throw e;
    }
  }

  public ChangeLog log() {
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

  public Position position() {
    return log == null ? position : log.position();
  }

  /** What follows starts from the position's text and the schemas alone. */
  public void disconnect() {
    if (log != null) {
      position = log.position();
      log.close();
      log = null;
      sink.rollback();
    }
  }

  public void copy(TableName name) {
    copy(name, () -> {});
  }

  /**
   * Copies a table in the way that its source chooses.
   *
   * @param meanwhile runs after the copy has begun and before its rows are read
   */
  public void copy(TableName name, Runnable meanwhile) {
    Position visible = source.visible(Optional.of(position()));
    sink.dropped(name);
    Optional<Source.Start> chunks = source.startChunks(name, visible);
    if (chunks.isPresent()) {
      TableSchema schema = chunks.get().schema();
      meanwhile.run();
      keep(
          schema,
          chunks.get().position(),
          rows -> source.chunkReader(schema).read(KeyRange.ALL, rows));
    } else if (source.describe(name).isPresent()) {
      try (Snapshot snapshot = source.snapshot(name, visible).orElseThrow()) {
        meanwhile.run();
        keep(snapshot.schema(), snapshot.position(), snapshot::read);
      }
    }
  }

  private void keep(TableSchema schema, Position start, Consumer<RowSink> reader) {
    MemoryTable table = new MemoryTable(schema);
    reader.accept(new TextRows(schema, table::apply));
    log().follow(schema, start);
    starts.put(schema.name(), start);
    sink.tables.put(schema.name(), table);
  }

  /** The names of the tables that were lost since the last call, in order and joined by spaces. */
  public String takeLost() {
    String names =
        sink.losses.stream()
            .map(loss -> loss.split(": ", 2)[0])
            .distinct()
            .sorted()
            .collect(joining(" "));
    sink.losses.clear();
    return names;
  }

  @Override
  public void close() {
    disconnect();
    source.close();
  }
}
