package io.combline.extractor.mysql.copy;

import static io.combline.extractor.common.AsciiNumbers.pair;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.CapturingSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.extractor.common.AsciiNumbers;
import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.server.RowTooLargeException;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import io.combline.extractor.mysql.value.Temporals;
import io.combline.extractor.mysql.value.Utf8;
import io.combline.extractor.mysql.value.ValueDecoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** Selects a table's columns in forms that lose nothing, and gives them to a sink. */
public final class RowReader {
  /** This stands in place of the length of a NULL. */
  private static final byte NULL = (byte) 0xFB;

  private final TableSchema table;
  private final String select;
  private final String selectLargest;
  private final String from;
  private final ValueDecoder[] decoders;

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
    decoders = columns.stream().map(RowReader::decoder).toArray(ValueDecoder[]::new);
  }

  /** Returns a reader of one column that belongs to no table. */
  public static RowReader of(Column column) {
    TableDraft draft = new TableDraft(new TableName("", ""));
    draft.columns().add(column);
    return new RowReader(draft.build());
  }

  void read(SqlSession session, String condition, RowSink sink) throws SQLException {
    session.scanPackets(select + from + condition, packet -> push(packet, sink));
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
    session.queryPackets(sql, packet -> push(packet, sink));
  }

  private void push(byte[] packet, RowSink sink) {
    Bytes row = new Bytes(packet);
    sink.beginInsert();
    for (ValueDecoder decoder : decoders) {
      if (packet[row.at()] == NULL) {
        row.skip(1);
        sink.nullValue();
      } else {
        int length = (int) row.packed();
        decoder.push(packet, row.skip(length), length, sink);
      }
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
      // Adding zero drops the leading zeros of ZEROFILL, and turns a BIT into a number.
      case INTEGER, DECIMAL -> type.zerofill() ? name + " + 0" : name;
      case YEAR, BIT -> name + " + 0";
      // The server prints a FLOAT with only 6 digits, but prints a product with all of them.
      case FLOAT, DOUBLE -> name + " * 1e0";
      case PRINTED -> "CONCAT(" + name + ")";
      case OPAQUE, DATE, DATETIME, TIMESTAMP, TIME, TEXT, ENUM, SET, JSON, BYTES -> name;
    };
  }

  private static ValueDecoder decoder(Column column) {
    SqlType type = SqlType.of(column);
    // The bytes of JSON, of labels and of binary text need not be UTF-8.
    if (type.family() == SqlType.Family.JSON
        || !type.labels().isEmpty()
        || (type.hasCharset() && ColumnTraits.of(column).charset().equals(CharacterSets.BINARY))) {
      return (bytes, from, length, sink) ->
          TextValues.push(column.type(), new String(bytes, from, length, UTF_8), sink);
    }
    return switch (column.type().kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT -> RowReader::integer;
      case FLOAT ->
          (bytes, from, length, sink) -> sink.float32((float) approximate(bytes, from, length));
      case DOUBLE -> (bytes, from, length, sink) -> sink.float64(approximate(bytes, from, length));
      case DECIMAL -> (bytes, from, length, sink) -> sink.decimal(bytes, from, length);
      case DATE, TIMESTAMP -> RowReader::moment;
      case STRING -> Utf8::push;
      case BINARY -> (bytes, from, length, sink) -> sink.binary(bytes, from, length);
    };
  }

  private static void integer(byte[] text, int from, int length, RowSink sink) {
    sink.integer(AsciiNumbers.signed(text, from, length));
  }

  private static double approximate(byte[] text, int from, int length) {
    return Double.parseDouble(new String(text, from, length, ISO_8859_1));
  }

  /**
   * Parses a date such as {@code 2021-03-14}, which a time such as {@code 02:30:00.700} may follow.
   */
  private static void moment(byte[] text, int from, int length, RowSink sink) {
    int year = 100 * pair(text, from) + pair(text, from + 2);
    int month = pair(text, from + 5);
    int day = pair(text, from + 8);
    if (length == 10) {
      Temporals.date(year, month, day, sink);
      return;
    }
    int digits = Math.max(0, length - 20);
    int fraction = (int) AsciiNumbers.unsigned(text, from + 20, digits);
    long packed =
        Temporals.pack(
            year, month, day, pair(text, from + 11), pair(text, from + 14), pair(text, from + 17));
    Temporals.dateTime(packed, Temporals.micros(fraction, digits), digits, sink);
  }
}
