package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * One process's connections to the {@link FakeDatabase}, which goes on changing during each call.
 */
final class FakeSource implements Source {
  private static final int KEYS_PER_CHUNK = 3;

  private final SimulatedProcess process;
  private final FakeDatabase database;
  private final Sabotage sabotage;

  FakeSource(SimulatedProcess process, FakeDatabase database, Sabotage sabotage) {
    this.process = process;
    this.database = database;
    this.sabotage = sabotage;
  }

  static Position position(int number) {
    return new Position(Integer.toString(number));
  }

  static int number(Position position) {
    return Integer.parseInt(position.text());
  }

  /** Returns the tables as one statement sees them. */
  private NavigableMap<TableName, Rows> query() {
    process.call(Hazard.SOURCE_ERROR);
    return database.tablesAt(database.end());
  }

  @Override
  public List<Finding> check() {
    return List.of();
  }

  @Override
  public Optional<Duration> retention() {
    return Optional.empty();
  }

  @Override
  public List<Estimate> tables() {
    return query().keySet().stream().map(name -> new Estimate(name, 1, 1)).toList();
  }

  @Override
  public boolean selects(TableName table) {
    return true;
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    return Optional.ofNullable(query().get(table)).map(Rows::schema);
  }

  @Override
  public Position end() {
    query();
    return position(database.end());
  }

  @Override
  public Position visible(Optional<Position> notBefore) {
    return end();
  }

  @Override
  public boolean reached(Position at, Position goal) {
    return !at.equals(Position.NONE) && number(at) >= number(goal);
  }

  @Override
  public ChangeLog openLog(Position from) {
    query();
    return new FakeLog(process, database, number(from), sabotage == Sabotage.LOW_WATERMARK);
  }

  @Override
  public Optional<Start> startChunks(TableName table, Position visible) {
    return describe(table)
        .filter(schema -> !schema.key().isEmpty())
        .map(schema -> new Start(schema, position(database.end())));
  }

  @Override
  public TableReader chunkReader(TableSchema table) {
    return new TableReader() {
      @Override
      public Optional<String> split(KeyRange range) {
        query();
        int bound = after(range) + KEYS_PER_CHUNK;
        return bound < through(range) ? Optional.of(Integer.toString(bound)) : Optional.empty();
      }

      @Override
      public void read(KeyRange range, RowSink sink) {
        select(table, key -> key > after(range) && key <= through(range), sink);
      }

      @Override
      public void readKeys(List<List<String>> keys, RowSink sink) {
        select(table, key -> keys.contains(List.of(Integer.toString(key))), sink);
      }
    };
  }

  private static int after(KeyRange range) {
    return range.after() == null ? -1 : Integer.parseInt(range.after());
  }

  private static int through(KeyRange range) {
    return range.through() == null ? FakeDatabase.KEYS : Integer.parseInt(range.through());
  }

  private void select(TableSchema expected, IntPredicate keys, RowSink sink) {
    Rows rows = query().get(expected.name());
    if (rows == null || !rows.schema().equals(expected)) {
      throw ComblineException.check("its columns changed while it was read");
    }
    insert(rows, keys, sink);
  }

  private void insert(Rows rows, IntPredicate keys, RowSink sink) {
    for (List<String> row : rows.list()) {
      if (keys.test(Integer.parseInt(row.get(0)))) {
        sink.beginInsert();
        FakeLog.push(row, sink);
      }
    }
    process.call(Hazard.SOURCE_ERROR);
  }

  @Override
  public Optional<Snapshot> snapshot(TableName table, Position notBefore) {
    Rows rows = query().get(table);
    Position position = position(database.end());
    return Optional.ofNullable(rows)
        .map(
            unused ->
                new Snapshot() {
                  @Override
                  public TableSchema schema() {
                    return rows.schema();
                  }

                  @Override
                  public Position position() {
                    return position;
                  }

                  @Override
                  public void read(RowSink sink) {
                    insert(rows, key -> true, sink);
                  }

                  @Override
                  public void close() {}
                });
  }

  @Override
  public void close() {}
}
