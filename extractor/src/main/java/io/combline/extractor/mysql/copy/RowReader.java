package io.combline.extractor.mysql.copy;

import static java.util.stream.Collectors.joining;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.CapturingSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.server.LargeRows;
import io.combline.extractor.mysql.server.RowTooLargeException;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import io.combline.extractor.mysql.value.Temporals;
import io.combline.extractor.mysql.value.Utf8;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;

/** Selects a table's columns in forms that lose nothing, and gives them to a sink. */
public final class RowReader {
  private static final int SMALL_ROWS_IN_MEMORY = 128;

  private interface Getter {
    void push(ResultSet row, int index, RowSink sink) throws SQLException;
  }

  private interface BytesGetter {
    void push(byte[] value, RowSink sink);
  }

  private final TableSchema table;
  private final String select;
  private final String selectLargest;
  private final String from;
  private final Getter[] getters;
  private final int rowsInMemory;

  RowReader(TableSchema table) {
    this.table = table;
    List<Column> columns = table.columns();
    select = columns.stream().map(RowReader::expression).collect(joining(", ", "SELECT ", ""));
    selectLargest =
        columns.stream()
            .filter(column -> mayBeHuge(SqlType.of(column)))
            .map(column -> " + COALESCE(LENGTH(" + expression(column) + "), 0)")
            .collect(joining("", "SELECT MAX(0", ")"));
    from = " FROM " + SqlSession.quote(table.name()) + " WHERE ";
    getters = columns.stream().map(RowReader::getter).toArray(Getter[]::new);
    rowsInMemory =
        columns.stream().map(SqlType::of).anyMatch(RowReader::mayBeHuge) ? 1 : SMALL_ROWS_IN_MEMORY;
  }

  /** Returns a reader of one column that belongs to no table. */
  public static RowReader of(Column column) {
    TableDraft draft = new TableDraft(new TableName("", ""));
    draft.columns().add(column);
    return new RowReader(draft.build());
  }

  void read(SqlSession session, String condition, RowSink sink) throws SQLException {
    try (LargeRows large = LargeRows.watch()) {
      // The result is left open, since closing it after a failure would read all the rest of it.
      // Closing the session frees it.
      ResultSet rows = session.scan(select + from + condition, rowsInMemory);
      while (rows.next()) {
        push(rows, sink);
        large.nextRow();
      }
    }
  }

  /** Returns the start of a query for the columns. */
  public String select() {
    return select;
  }

  /** Runs SQL that has {@link #select} once or more, and lends each row of its few results. */
  public void readValues(SqlSession session, String sql, Consumer<TypedRow> lines)
      throws SQLException {
    List<Integer> ids = table.columns().stream().map(Column::id).toList();
    RowSink sink = new CapturingSink(table, ids, DiscardingRowSink.INSTANCE, lines);
    try (Statement statement = session.run(sql)) {
      for (ResultSet rows = statement.getResultSet();
          rows != null;
          rows = statement.getMoreResults() ? statement.getResultSet() : null) {
        while (rows.next()) {
          push(rows, sink);
        }
      }
    }
  }

  private void push(ResultSet row, RowSink sink) throws SQLException {
    sink.beginInsert();
    for (int i = 0; i < getters.length; i++) {
      getters[i].push(row, i + 1, sink);
    }
    sink.endRow();
  }

  /**
   * Turns a failure of {@link #read} into an error for the user. The driver does not say how large
   * a row that it refused is, so this asks the server.
   */
  ComblineException failure(
      SourceServer server, String purpose, String condition, SQLException cause) {
    if (!SqlFailures.rowTooLarge(cause)) {
      return server.failures().of(purpose, cause);
    }
    long largest =
        server.call(
            purpose,
            session -> {
              ResultSet found = session.scan(selectLargest + from + condition, 1);
              return found.next() ? found.getLong(1) : 0;
            });
    return server
        .failures()
        .of(
            purpose,
            new RowTooLargeException(Math.max(largest, RowTooLargeException.MAX_ROW_BYTES)));
  }

  private static boolean mayBeHuge(SqlType type) {
    return type.isLargeObject()
        || type.family() == SqlType.Family.JSON
        || type.family() == SqlType.Family.OPAQUE;
  }

  private static String expression(Column column) {
    String name = SqlSession.quote(column.name());
    SqlType type = SqlType.of(column);
    return switch (type.family()) {
      case INTEGER, YEAR, BIT, DECIMAL -> {
        // Adding zero drops the leading zeros of ZEROFILL, and turns a BIT into a number.
        boolean plain = type.family() == SqlType.Family.INTEGER && !type.zerofill();
        String number = plain ? name : name + " + 0";
        yield isLong(column) ? number : "CONCAT(" + number + ")";
      }
      // The server prints a FLOAT with only 6 digits, but prints a product with all of them.
      case FLOAT, DOUBLE -> name + " * 1e0";
      case DATE, DATETIME, TIMESTAMP, TIME, PRINTED -> "CONCAT(" + name + ")";
      // The driver fails on a result that has MySQL's type for vectors.
      case OPAQUE -> type.name().equals("vector") ? "CAST(" + name + " AS BINARY)" : name;
      case TEXT, ENUM, SET, JSON, BYTES -> name;
    };
  }

  private static boolean isLong(Column column) {
    return column.type().kind() != ColumnType.Kind.DECIMAL
        && column.type().kind() != ColumnType.Kind.STRING;
  }

  private static Getter getter(Column column) {
    SqlType type = SqlType.of(column);
    // These are read as strings. The driver gives no bytes for JSON, and the bytes of labels and of
    // binary text need not be UTF-8.
    if (type.family() == SqlType.Family.JSON
        || !type.labels().isEmpty()
        || (type.hasCharset() && ColumnTraits.of(column).charset().equals(CharacterSets.BINARY))) {
      return (row, index, sink) -> TextValues.push(column.type(), row.getString(index), sink);
    }
    return switch (column.type().kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT -> RowReader::integer;
      case FLOAT -> (row, index, sink) -> approximate(row, index, true, sink);
      case DOUBLE -> (row, index, sink) -> approximate(row, index, false, sink);
      case DECIMAL -> bytes((value, sink) -> sink.decimal(value, 0, value.length));
      case DATE, TIMESTAMP -> bytes(RowReader::moment);
      case STRING -> bytes((value, sink) -> Utf8.push(value, 0, value.length, sink));
      case BINARY -> bytes((value, sink) -> sink.binary(value, 0, value.length));
    };
  }

  private static Getter bytes(BytesGetter getter) {
    return (row, index, sink) -> {
      byte[] value = row.getBytes(index);
      if (value == null) {
        sink.nullValue();
      } else {
        getter.push(value, sink);
      }
    };
  }

  private static void integer(ResultSet row, int index, RowSink sink) throws SQLException {
    long value = row.getLong(index);
    if (row.wasNull()) {
      sink.nullValue();
    } else {
      sink.integer(value);
    }
  }

  private static void approximate(ResultSet row, int index, boolean single, RowSink sink)
      throws SQLException {
    double value = row.getDouble(index);
    if (row.wasNull()) {
      sink.nullValue();
    } else if (single) {
      sink.float32((float) value);
    } else {
      sink.float64(value);
    }
  }

  /**
   * Parses a date such as {@code 2021-03-14}, which a time such as {@code 02:30:00.700} may follow.
   */
  private static void moment(byte[] text, RowSink sink) {
    int year = number(text, 0, 4);
    int month = number(text, 5, 2);
    int day = number(text, 8, 2);
    if (text.length == 10) {
      Temporals.date(year, month, day, sink);
      return;
    }
    int digits = Math.max(0, text.length - 20);
    long packed =
        Temporals.pack(
            year, month, day, number(text, 11, 2), number(text, 14, 2), number(text, 17, 2));
    Temporals.dateTime(packed, Temporals.micros(number(text, 20, digits), digits), digits, sink);
  }

  private static int number(byte[] text, int from, int digits) {
    int value = 0;
    for (int at = from; at < from + digits; at++) {
      value = value * 10 + text[at] - '0';
    }
    return value;
  }
}
