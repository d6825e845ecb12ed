package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import io.combline.core.ComblineException;
import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.RawValue;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Source;
import io.combline.core.spi.TextValues;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.testing.Spelling;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drives a PostgreSQL source as the pipeline does, into memory. */
final class Mirror implements ChangeSink, AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** A table's rows, changed the way a live view would show them. */
  static final class Copy {
    TableSchema schema;
    final Position start;
    final List<List<String>> rows = new ArrayList<>();

    Copy(TableSchema schema, Position start) {
      this.schema = schema;
      this.start = start;
    }

    private List<String> key(List<String> row) {
      return schema.key().isEmpty()
          ? row
          : schema.keyColumns().stream()
              .map(column -> row.get(schema.columns().indexOf(column)))
              .toList();
    }

    void apply(Spelling.Line line) {
      assertThat(line.values()).hasSameSizeAs(schema.columns());
      List<String> key = key(line.values());
      List<String> old = rows.stream().filter(row -> key(row).equals(key)).findFirst().orElse(null);
      if (line.set() != null) {
        IntStream.range(0, line.set().length)
            .filter(i -> old != null && line.set()[i])
            .forEach(i -> old.set(i, line.values().get(i)));
        return;
      }
      if (line.delete() || !schema.key().isEmpty()) {
        assertThat(rows.remove(old) || !schema.key().isEmpty())
            .as("%s is in %s", key, schema.name())
            .isTrue();
      }
      if (!line.delete()) {
        rows.add(line.values());
      }
    }

    /** Returns one of a row's values as the engine would read it from storage. */
    Object typed(List<String> row, int id) {
      Column column = schema.column(id);
      String text = row.get(schema.columns().indexOf(column));
      if (text == null) {
        return null;
      }
      if (column.type().mayNeedRaw() && text.startsWith("raw ")) {
        return new RawValue(text.substring("raw ".length()));
      }
      return switch (column.type().kind()) {
        case BOOLEAN -> text.equals("1");
        case BINARY -> new BinaryValue(HexFormat.of().parseHex(text));
        case DATE, TIMESTAMP ->
            time(Stream.of(text.split(" ", -1)).mapToInt(Integer::parseInt).toArray());
        default -> TypedValues.parse(column.type(), text);
      };
    }

    private static Object time(int[] parts) {
      LocalDate date = LocalDate.of(parts[0], parts[1], parts[2]);
      return parts.length == 3 ? date : date.atTime(parts[3], parts[4], parts[5], parts[6] * 1000);
    }

    void alter(TableSchema after) {
      List<Integer> ids = schema.columns().stream().map(Column::id).toList();
      rows.replaceAll(
          row ->
              after.columns().stream()
                  .map(
                      column ->
                          ids.contains(column.id())
                              ? row.get(ids.indexOf(column.id()))
                              : fill(column))
                  .collect(Collectors.toCollection(ArrayList::new)));
      schema = after;
    }

    private static String fill(Column column) {
      return Spelling.rows(
              sink -> {
                sink.beginInsert();
                TextValues.push(column.type(), column.fill(), sink);
                sink.endRow();
              })
          .get(0)
          .get(0);
    }
  }

  Source source;
  boolean keepsHistory;
  final Set<String> copying = new TreeSet<>();

  /** This is run after each transaction, with its place in the log. */
  LongConsumer afterCommit = lsn -> {};

  final Map<TableName, Copy> tables = new TreeMap<>();
  private final Db db;
  private final Set<TableName> waiting = new TreeSet<>();
  private final Map<String, String> losses = new TreeMap<>();
  private Position position;
  private ChangeLog log;
  private boolean dying;

  Mirror(Db db) {
    this(db, db.source());
  }

  /** Makes the first copy. */
  Mirror(Db db, Source source) {
    this.db = db;
    this.source = source;
    position = source.visible(Optional.empty());
    sync();
  }

  void sync() {
    catchUp();
    tables.values().stream()
        .filter(table -> table.schema.unlogged().isPresent())
        .forEach(table -> waiting.add(table.schema.name()));
    while (!waiting.isEmpty()) {
      List.copyOf(waiting).forEach(this::copy);
      catchUp();
    }
  }

  void catchUp() {
    Position goal = source.end();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    do {
      assertThat(System.nanoTime())
          .as("reaching %s from %s", goal, position())
          .isLessThan(deadline);
      step();
    } while (!source.reached(position(), goal));
  }

  boolean step() {
    return log().read(this, Duration.ofMillis(5));
  }

  ChangeLog log() {
    if (log == null) {
      log = source.openLog(position);
      tables
          .values()
          .forEach(
              table ->
                  log.follow(
                      table.schema,
                      source.reached(position, table.start) ? position : table.start));
    }
    return log;
  }

  Position position() {
    return log == null ? position : log.position();
  }

  void confirm() {
    log().confirm(position());
    db.awaitSlot(
        "confirmed_flush_lsn = '" + WalPosition.print(WalPosition.parse(position()).lsn()) + "'");
  }

  /** Reads one transaction and then loses the connection, even if the read would have gone on. */
  void dieAfterOneTransaction() {
    dying = true;
    readUntil(() -> !dying);
  }

  private void readUntil(BooleanSupplier done) {
    try {
      await()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(1))
          .atMost(PATIENCE)
          .until(() -> step() || done.getAsBoolean());
    } catch (ComblineException e) {
      assertThat(dying).as("%s", e).isFalse();
    }
    dying = false;
    disconnect();
  }

  /** What follows starts from the position's text and the schemas alone. */
  void disconnect() {
    position = position();
    if (log != null) {
      log.close();
      log = null;
    }
  }

  /** Goes on with another source, as after an edit of the config. */
  void restartWith(Source edited) {
    close();
    source = edited;
  }

  /**
   * Makes changes while the log is not read, and then reads them with a restart after each
   * transaction. Returns the states that some view of the tables went through.
   */
  List<String> statesThrough(String statements, Supplier<Object> view) throws SQLException {
    disconnect();
    db.run(statements.split("; ", -1));
    List<String> states = new ArrayList<>(List.of(view.get().toString()));
    Position goal = source.end();
    afterCommit =
        lsn -> {
          String state = view.get().toString();
          if (!state.equals(states.get(states.size() - 1))) {
            states.add(state);
          }
        };
    while (!source.reached(position(), goal)) {
      dying = true;
      readUntil(() -> !dying || source.reached(position(), goal));
    }
    afterCommit = lsn -> {};
    return states;
  }

  /** Returns why a table had to be copied again since the last {@link #verify(String)}. */
  String reason(String table) {
    return losses.get(table);
  }

  void copy(TableName name) {
    dropped(name);
    Optional<Source.Start> start = source.startChunks(name, position());
    if (start.isPresent()) {
      TableSchema schema = start.get().schema();
      keep(
          schema,
          start.get().position(),
          rows -> source.chunkReader(schema).read(KeyRange.ALL, rows));
    } else {
      source
          .snapshot(name, position())
          .ifPresent(
              snapshot -> {
                try (snapshot) {
                  keep(snapshot.schema(), snapshot.position(), snapshot::read);
                }
              });
    }
  }

  private void keep(TableSchema schema, Position start, Consumer<RowSink> reader) {
    Copy copy = new Copy(schema, start);
    copy.rows.addAll(Spelling.rows(reader));
    log().follow(schema, start);
    tables.put(schema.name(), copy);
  }

  Copy table(String name) {
    return tables.get(new TableName("public", name));
  }

  /** Syncs, and compares every table with the server's. */
  void verify() throws SQLException {
    sync();
    assertThat(tables.keySet())
        .containsExactlyElementsOf(source.tables().stream().map(Source.Estimate::table).toList());
    for (Copy table : tables.values()) {
      TableSchema now = source.describe(table.schema.name()).orElseThrow();
      assertThat(outline(table.schema)).isEqualTo(outline(now));
      assertThat(table.rows).as("%s", now.name()).containsExactlyInAnyOrderElementsOf(db.rows(now));
    }
  }

  /** Also asserts that just these followed tables had to be copied again since the last call. */
  void verify(String lost) throws SQLException {
    verify();
    assertThat(String.join(" ", losses.keySet())).as(losses.toString()).isEqualTo(lost);
    losses.clear();
  }

  /**
   * Makes changes, and verifies after each. Some are made while the log is not being read.
   *
   * @param changes has a line for each: the tables that it costs a new copy, a bar, and its
   *     statements
   */
  void verifyEach(String changes) throws SQLException {
    for (String change : changes.lines().toList()) {
      String[] parts = change.split("\\|", 2);
      db.run(parts[1].split("; ", -1));
      if (change.length() % 2 == 0) {
        disconnect();
      }
      assertThatCode(() -> verify(parts[0].strip())).as(change).doesNotThrowAnyException();
    }
  }

  private static List<?> outline(TableSchema table) {
    return table.columns().stream()
        .map(one -> List.of(one.name(), one.type(), one.comment()))
        .toList();
  }

  @Override
  public RowSink rows(TableName table) {
    return Spelling.sink(tables.get(table)::apply);
  }

  @Override
  public void altered(TableName before, TableSchema after) {
    Copy copy = tables.remove(before);
    copy.alter(after);
    assertThat(tables.put(after.name(), copy)).as("the table that was %s", after.name()).isNull();
  }

  @Override
  public void truncated(TableName table) {
    tables.get(table).rows.clear();
  }

  @Override
  public void deleteWhere(TableName table, RowFilter rows, String reason) {
    Copy copy = tables.get(table);
    copy.rows.removeIf(
        row ->
            rows.matches().test(rows.columns().stream().map(id -> copy.typed(row, id)).toList()));
  }

  @Override
  public boolean isCurrent(TableName table) {
    return !copying.contains(table.table());
  }

  @Override
  public boolean keepsHistory(TableName table) {
    return keepsHistory;
  }

  @Override
  public void dropped(TableName table) {
    tables.remove(table);
    waiting.remove(table);
  }

  @Override
  public void lost(TableName table, String reason) {
    if (tables.remove(table) != null) {
      losses.put(table.table(), reason);
    }
    waiting.add(table);
  }

  @Override
  public void commit(long epochMicros, byte[] id, int idLength) {
    assertThat(Instant.ofEpochMilli(epochMicros / 1000))
        .isBetween(Instant.now().minusSeconds(3600), Instant.now());
    afterCommit.accept(WalPosition.lsn(new String(id, 0, idLength, StandardCharsets.US_ASCII)));
    if (dying) {
      dying = false;
      log.close();
    }
  }

  @Override
  public Map<TableName, String> cascade(ForeignKeyGraph graph, RowEdit edit) {
    throw unused();
  }

  @Override
  public int savepoint() {
    throw unused();
  }

  @Override
  public void rollbackTo(int savepoint) {
    throw unused();
  }

  @Override
  public void rollback() {
    throw unused();
  }

  @Override
  public void created(TableSchema table) {
    throw unused();
  }

  private static AssertionError unused() {
    return new AssertionError("PostgreSQL's log has only what was committed, and no DDL");
  }

  @Override
  public void close() {
    disconnect();
    source.close();
  }
}
