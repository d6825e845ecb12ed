package io.combline.engine;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * The simulated source, with a random workload. It remembers its tables at each position of its
 * log, which makes it the oracle. Position n is just after the nth transaction.
 */
final class FakeDatabase {
  static final int KEYS = 8;
  private static final List<TableName> NAMES =
      Stream.of("a", "b", "c", "d").map(table -> new TableName("shop", table)).toList();

  /** What the log says of one table. */
  sealed interface Event {}

  record Change(TableName table, String op, List<String> values) implements Event {}

  record Created(TableSchema table) implements Event {}

  record Altered(TableName before, TableSchema after) implements Event {}

  record Truncated(TableName table) implements Event {}

  record Dropped(TableName table) implements Event {}

  /** The table has changed in a way that the log does not show. */
  record Unlogged(TableName table) implements Event {}

  /**
   * A row's first value has changed, which may have cascaded.
   *
   * @param after null if the row was deleted
   * @param schemas all tables at that moment
   */
  record ParentChanged(TableName table, String before, String after, List<TableSchema> schemas)
      implements Event {}

  /** The rows with a first value below a bound are gone. */
  record PartitionDropped(TableName table, long bound) implements Event {}

  record Transaction(long millis, List<Event> events, NavigableMap<TableName, Rows> tablesAfter) {}

  private final RandomGenerator random;
  private final Clock clock;
  private final List<Transaction> log = new ArrayList<>();
  private final Set<List<List<String>>> pastRows = new HashSet<>();
  private int oldestPosition;
  private long lastValue = 100;

  /** No source has a cascade and DDL in one transaction. */
  private boolean inDdl;

  // These belong to the open transaction.
  private NavigableMap<TableName, Rows> tables = new TreeMap<>();
  private List<Event> events = new ArrayList<>();

  FakeDatabase(RandomGenerator random, Clock clock) {
    this.random = random;
    this.clock = clock;
    commit();
    create(NAMES.get(0));
    create(NAMES.get(1));
    create(NAMES.get(2));
    commit();
    for (int i = 0; i < 2 * KEYS; i++) {
      transact();
    }
  }

  int end() {
    return log.size() - 1;
  }

  Transaction transaction(int position) {
    return log.get(position);
  }

  NavigableMap<TableName, Rows> tablesAt(int position) {
    return log.get(position).tablesAfter();
  }

  /** Whether some table had just these rows after some transaction. */
  boolean everHad(List<List<String>> rows) {
    return rows.isEmpty() || pastRows.contains(rows);
  }

  boolean continuesFrom(int position) {
    return position >= oldestPosition;
  }

  void purgeLog() {
    oldestPosition = end();
  }

  /** Changes a few rows, often of several tables. */
  void transact() {
    for (int left = 1 + random.nextInt(3); left > 0 && !tables.isEmpty(); left--) {
      changeRow(pick(List.copyOf(tables.keySet())));
    }
    commit();
  }

  private void changeRow(TableName name) {
    TableSchema schema = tables.get(name).schema();
    List<List<String>> rows = tables.get(name).list();
    boolean keyed = !schema.key().isEmpty();
    String key = Integer.toString(random.nextInt(KEYS));
    Optional<List<String>> old = rows.stream().filter(row -> row.get(0).equals(key)).findFirst();
    List<String> fresh = new ArrayList<>(List.of(key));
    schema.columns().stream().skip(1).forEach(column -> fresh.add(Long.toString(++lastValue)));
    if (!schema.foreignKeys().isEmpty()) {
      fresh.set(1, Integer.toString(random.nextInt(KEYS)));
    }
    int choice = random.nextInt(3);
    if (old.isPresent() && random.nextInt(10) == 0) {
      changeKey(name, old.get(), Integer.toString(random.nextInt(KEYS)));
    } else if (old.isEmpty()) {
      change(name, "I", fresh);
    } else if (choice == 0 && !keyed) {
      change(name, "I", old.get());
    } else if (choice == 0 && fresh.size() > 1) {
      int last = fresh.size() - 1;
      Collections.fill(fresh.subList(1, last), Rows.NULL);
      change(name, "U1" + "0".repeat(last - 1) + "1", fresh);
    } else {
      delete(name, old.get());
      // An update is logged like a REPLACE, but only the latter cascades.
      if (choice != 1 || random.nextBoolean()) {
        cascade(name, key, null);
      }
      if (choice == 1) {
        change(name, "I", fresh);
      }
    }
  }

  private void delete(TableName name, List<String> row) {
    boolean keyed = !tables.get(name).schema().key().isEmpty();
    List<String> deleted = new ArrayList<>(row);
    Collections.fill(deleted.subList(keyed ? 1 : deleted.size(), deleted.size()), Rows.NULL);
    change(name, "D", deleted);
  }

  private void changeKey(TableName name, List<String> row, String key) {
    if (row.get(0).equals(key) || tables.get(name).hasKey(key)) {
      return;
    }
    NavigableMap<TableName, Rows> before = new TreeMap<>(tables);
    int logged = events.size();
    List<String> changed = new ArrayList<>(row);
    changed.set(0, key);
    delete(name, row);
    change(name, "I", changed);
    if (!cascade(name, row.get(0), key)) {
      tables = before;
      events.subList(logged, events.size()).clear();
    }
  }

  private boolean cascade(TableName name, String before, String after) {
    if (inDdl) {
      return true;
    }
    events.add(
        new ParentChanged(
            name, before, after, tables.values().stream().map(Rows::schema).toList()));
    return FakeForeignKeys.cascade(
        tables, name, before, after, after == null ? List.of() : List.of(name));
  }

  private void change(TableName name, String op, List<String> values) {
    Rows changed = tables.get(name).as(tables.get(name).schema());
    changed.apply(op, changed.schema(), values);
    tables.put(name, changed);
    events.add(new Change(name, op, values));
  }

  /** Runs one DDL statement. As in PostgreSQL, its transaction may change rows too. */
  void ddl() {
    inDdl = true;
    TableName name = pick(NAMES);
    if (!tables.containsKey(name)) {
      create(name);
    } else {
      if (random.nextBoolean()) {
        changeRow(name);
      }
      // A dropped table's last state includes what its last transaction changed before.
      pastRows.add(tables.get(name).list());
      alter(name, tables.get(name).schema());
    }
    if (random.nextBoolean()) {
      commit();
    } else {
      transact();
    }
    inDdl = false;
  }

  private void create(TableName name) {
    TableSchema schema =
        schema(
            name,
            List.of(column(1, null), column(2, null)),
            random.nextInt(4) > 0,
            FakeForeignKeys.choose(random, pick(NAMES.subList(0, 3))),
            2);
    tables.put(name, new Rows(schema));
    events.add(new Created(schema));
  }

  private void alter(TableName name, TableSchema old) {
    List<Column> columns = new ArrayList<>(old.columns());
    boolean keyed = !old.key().isEmpty();
    switch (random.nextInt(7)) {
      case 0 -> {
        columns.add(column(old.lastColumnId() + 1, random.nextBoolean() ? "7" : null));
        replace(name, schema(name, columns, keyed, old.foreignKeys(), old.lastColumnId() + 1));
      }
      case 1 ->
          replace(
              name,
              schema(
                  name,
                  columns.subList(0, Math.max(2, columns.size() - 1)),
                  keyed,
                  old.foreignKeys(),
                  old.lastColumnId()));
      case 2 ->
          NAMES.stream()
              .filter(free -> !tables.containsKey(free))
              .findFirst()
              .ifPresent(
                  free ->
                      replace(
                          name,
                          schema(free, columns, keyed, old.foreignKeys(), old.lastColumnId())));
      case 3 -> {
        tables.put(name, new Rows(old));
        events.add(new Truncated(name));
      }
      case 4 -> {
        tables.remove(name);
        events.add(new Dropped(name));
      }
      case 5 -> {
        long bound = random.nextInt(KEYS);
        Rows kept = new Rows(old);
        tables.get(name).list().stream()
            .filter(row -> Long.parseLong(row.get(0)) >= bound)
            .forEach(row -> kept.apply("I", old, row));
        tables.put(name, kept);
        events.add(new PartitionDropped(name, bound));
      }
      default -> {
        int logged = events.size();
        changeRow(name);
        events.subList(logged, events.size()).clear();
        events.add(new Unlogged(name));
      }
    }
  }

  private void replace(TableName before, TableSchema after) {
    tables.put(after.name(), tables.remove(before).as(after));
    events.add(new Altered(before, after));
  }

  private static TableSchema schema(
      TableName name,
      List<Column> columns,
      boolean keyed,
      List<ForeignKey> foreignKeys,
      int lastColumnId) {
    return new TableSchema(
        name,
        "",
        columns,
        keyed ? List.of(1) : List.of(),
        List.of(),
        foreignKeys,
        lastColumnId,
        false,
        Map.of());
  }

  private static Column column(int id, String fill) {
    return new Column(
        id, "v" + id, "bigint", ColumnType.of(ColumnType.Kind.BIGINT), id > 1, "", fill, Map.of());
  }

  private void commit() {
    Map<TableName, Rows> before = log.isEmpty() ? Map.of() : tablesAt(end());
    tables.forEach(
        (name, rows) -> {
          if (before.get(name) != rows) {
            pastRows.add(rows.list());
          }
        });
    log.add(new Transaction(clock.millis(), events, tables));
    tables = new TreeMap<>(tables);
    events = new ArrayList<>();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
