package io.combline.changes;

import static io.combline.changes.TestTable.column;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.RawValue;
import io.combline.hdfs.io.SourceFolder;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A table as a plain list of rows, which random changes and DDL act on while they are also written
 * to storage. It shares no code with the readers, so it tells what they should give.
 */
final class ModelTable {
  /** Which lines the table's log has. */
  enum Lines {
    WHOLE,
    PARTIAL,
    KEYLESS
  }

  /** The key is the third column and then the first, so that its order is not the table's. */
  private static final int KEY_TEXT = 0;

  private static final int KEY_NUMBER = 2;
  private static final int KEY_NUMBERS = 20;
  private static final List<String> KEY_TEXTS = List.of("a", "A", "a ");

  final TestTable table;
  final List<List<Object>> rows = new ArrayList<>();

  /** These are the rows as of {@link #rememberRows}, to which only DDL has been applied since. */
  final List<List<Object>> earlierRows = new ArrayList<>();

  private final Lines lines;
  private final Random random;
  private int lastColumnId = 8;

  ModelTable(SourceFolder folder, Lines lines, Random random) {
    List<Column> columns =
        List.of(
            column(1, Kind.STRING),
            column(2, Kind.FLOAT),
            column(3, Kind.INT),
            column(4, Kind.DATE),
            column(5, ColumnType.decimal(5, 1), null),
            column(6, Kind.BINARY),
            column(7, Kind.SMALLINT),
            column(8, Kind.BOOLEAN));
    this.lines = lines;
    this.random = random;
    this.table =
        new TestTable(
            folder, hasKey() ? TestTable.schema(columns, 3, 1) : TestTable.schema(columns));
    // Each part has its own range of keys, so that a reader can leave some out.
    for (int from = 0; from < KEY_NUMBERS; from += 5) {
      List<List<Object>> part =
          IntStream.range(from, from + 4).mapToObj(number -> randomRow(number, "a")).toList();
      table.addPart(part);
      rows.addAll(part);
    }
    table.commit();
  }

  boolean hasKey() {
    return lines != Lines.KEYLESS;
  }

  RowKey keyOf(List<Object> row) {
    return hasKey() ? RowKey.of(row.get(KEY_NUMBER), row.get(KEY_TEXT)) : RowKey.of(row.toArray());
  }

  List<Object> randomRow() {
    return randomRow(random.nextInt(KEY_NUMBERS), pick(KEY_TEXTS));
  }

  private List<Object> randomRow(int number, String text) {
    List<Object> row = new ArrayList<>();
    table.columns().forEach(one -> row.add(random.nextInt(4) == 0 ? null : value(one.type())));
    row.set(KEY_TEXT, text);
    boolean wide = table.columns().get(KEY_NUMBER).type().kind() == Kind.BIGINT;
    row.set(KEY_NUMBER, wide ? Long.valueOf(number) : (Object) number);
    return row;
  }

  private Object value(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT, SMALLINT, INT -> random.nextInt(3) - 1;
      case BIGINT -> random.nextLong();
      case DECIMAL -> BigDecimal.valueOf(random.nextInt(999) - 500, type.scale());
      case FLOAT -> pick(List.of(0.1f, 0f, -0f, Float.NaN));
      case DOUBLE -> pick(List.of(0.1, 0.0, -0.0, Double.NaN));
      case DATE -> pick(List.of(LocalDate.of(1582, 10, 10), new RawValue("2020-02-30")));
      case TIMESTAMP ->
          pick(List.of(LocalDateTime.of(1969, 1, 2, 3, 4, 5, 6000), new RawValue("infinity")));
      case STRING -> pick(List.of("", "\\N", "é\1\n😀"));
      case BINARY -> new BinaryValue(new byte[] {(byte) random.nextInt(2), '\n'});
    };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void rememberRows() {
    earlierRows.clear();
    rows.forEach(row -> earlierRows.add(new ArrayList<>(row)));
  }

  /** Commits a block of random changes, with some DDL among them. */
  void commitRandomBlock() {
    for (int i = 0; i < 40; i++) {
      if (random.nextInt(25) == 0) {
        alter();
      }
      change();
    }
    table.commit();
  }

  private void change() {
    List<Object> fresh = randomRow();
    List<Object> old =
        rows.stream()
            .filter(
                row ->
                    row.get(KEY_NUMBER).equals(fresh.get(KEY_NUMBER))
                        && row.get(KEY_TEXT).equals(fresh.get(KEY_TEXT)))
            .findFirst()
            .orElse(null);
    if (old == null) {
      insert(fresh);
    } else if (lines == Lines.PARTIAL && random.nextInt(3) > 0) {
      update(old, fresh);
    } else if (lines == Lines.KEYLESS && random.nextBoolean()) {
      insert(new ArrayList<>(old));
    } else {
      table.delete(old);
      rows.remove(old);
      if (random.nextBoolean()) {
        insert(fresh);
      }
    }
  }

  private void insert(List<Object> row) {
    table.insert(row);
    rows.add(row);
  }

  private void update(List<Object> old, List<Object> fresh) {
    boolean[] set = new boolean[old.size()];
    for (int i = 0; i < set.length; i++) {
      set[i] = i == KEY_TEXT || i == KEY_NUMBER || random.nextInt(3) == 0;
      old.set(i, set[i] ? fresh.get(i) : old.get(i));
    }
    table.update(set, fresh);
  }

  private void alter() {
    List<Column> columns = new ArrayList<>(table.columns());
    int place = 1 + random.nextInt(columns.size() - 1);
    int choice = random.nextInt(4);
    if (choice == 0) {
      int at = Math.max(place, KEY_NUMBER + 1);
      columns.add(
          at, column(++lastColumnId, ColumnType.of(Kind.TIMESTAMP), "2001-02-03 04:05:06.5"));
      forEachRow(row -> row.add(at, LocalDateTime.of(2001, 2, 3, 4, 5, 6, 500_000_000)));
    } else if (choice == 1 && place > KEY_NUMBER) {
      columns.remove(place);
      forEachRow(row -> row.remove(place));
    } else {
      widen(columns, place);
    }
    table.alter(columns);
  }

  private void widen(List<Column> columns, int place) {
    switch (columns.get(place).type().kind()) {
      case INT ->
          retype(columns, place, ColumnType.of(Kind.BIGINT), old -> Long.valueOf((Integer) old));
      case SMALLINT -> retype(columns, place, ColumnType.of(Kind.STRING), String::valueOf);
      case FLOAT -> retype(columns, place, ColumnType.of(Kind.DOUBLE), old -> (double) (Float) old);
      case DECIMAL ->
          retype(columns, place, ColumnType.decimal(30, 4), old -> ((BigDecimal) old).setScale(4));
      case DATE ->
          retype(
              columns,
              place,
              ColumnType.of(Kind.TIMESTAMP),
              old ->
                  old instanceof LocalDate date
                      ? date.atStartOfDay()
                      : new RawValue("2020-02-30 00:00:00"));
      default -> {}
    }
  }

  private void retype(
      List<Column> columns, int place, ColumnType type, UnaryOperator<Object> cast) {
    columns.set(place, column(columns.get(place).id(), type, null));
    forEachRow(row -> row.set(place, row.get(place) == null ? null : cast.apply(row.get(place))));
  }

  private void forEachRow(Consumer<List<Object>> change) {
    rows.forEach(change);
    earlierRows.forEach(change);
  }
}
