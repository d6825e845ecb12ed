package io.combline.extractor.postgres.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.extractor.common.RowSizeLimit;
import io.combline.extractor.postgres.server.CopyProtocol;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.value.ValueDecoder;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/** Reads rows with COPY, whose text format sends one line a message. */
final class CopyRows {
  private CopyRows() {}

  /**
   * Begins a transaction that sees one state of a table. The lock comes first, since a snapshot
   * that is older than a rewrite finds the table empty. The lock blocks only DDL.
   */
  static void begin(SqlSession session, String rowsOf) throws SQLException {
    session.beginReading();
    session.execute("LOCK " + rowsOf + " IN ACCESS SHARE MODE");
  }

  /**
   * Does as {@link #begin}, but gives up on the lock sooner. It is used at the start of a copy,
   * while the log reader waits.
   */
  static void beginWithShortWait(SqlSession session, String rowsOf) throws SQLException {
    session.beginReading();
    try {
      session.execute("SET LOCAL lock_timeout = '2s'; LOCK " + rowsOf + " IN ACCESS SHARE MODE");
    } catch (SQLException e) {
      if (SqlSession.LOCK_TIMEOUT.equals(e.getSQLState())) {
        throw ComblineException.outside("another session has locked it", e);
      }
      throw e;
    }
  }

  static String names(List<Column> columns) {
    return columns.stream()
        .map(column -> SqlSession.quote(column.name()))
        .collect(Collectors.joining(", "));
  }

  /**
   * Gives the sink the rows of a query.
   *
   * @param from the query's FROM and WHERE clauses, without the word FROM
   */
  static void read(SqlSession session, TableSchema table, String from, RowSink sink)
      throws SQLException {
    ValueDecoder values = new ValueDecoder(table);
    CopyProtocol protocol = new CopyProtocol(session.connection());
    try {
      protocol.start("COPY (SELECT " + names(table.columns()) + " FROM " + from + ") TO STDOUT");
      for (int length = protocol.next(); length != CopyProtocol.END; length = protocol.next()) {
        if (length != CopyProtocol.OTHER) {
          row(protocol, length, values, sink);
        }
      }
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
  }

  private static void row(CopyProtocol protocol, int length, ValueDecoder values, RowSink sink)
      throws IOException {
    if (length > RowSizeLimit.BYTES) {
      throw ComblineException.check(RowSizeLimit.REASON);
    }
    try {
      byte[] line = new byte[length];
      protocol.read(line, 0, length);
      sink.beginInsert();
      int at = 0;
      for (int column = 0; at < length; column++) {
        at = field(line, at, values, column, sink);
      }
      sink.endRow();
    } catch (OutOfMemoryError e) {
      if (length <= RowSizeLimit.SMALL_BYTES) {
        throw e;
      }
      throw ComblineException.check(RowSizeLimit.REASON);
    }
  }

  /** Takes the escapes out of one field in place, and gives the start of the next. */
  private static int field(byte[] line, int start, ValueDecoder values, int column, RowSink sink) {
    if (line[start] == '\\' && line[start + 1] == 'N') {
      sink.nullValue();
      return start + 3;
    }
    int from = start;
    int to = start;
    for (byte next = line[from++]; next != '\t' && next != '\n'; next = line[from++]) {
      line[to++] = next == '\\' ? unescape(line[from++]) : next;
    }
    values.push(column, line, start, to - start, sink);
    return from;
  }

  private static byte unescape(byte letter) {
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0B;
      default -> letter;
    };
  }
}
