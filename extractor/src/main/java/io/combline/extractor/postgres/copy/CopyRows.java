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
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/** Reads rows with COPY, whose text format sends one line a message. */
final class CopyRows {
  /** Lines up to this length share one buffer. */
  private static final int BUFFER_BYTES = 1 << 14;

  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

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
    byte[] buffer = new byte[BUFFER_BYTES + Long.BYTES];
    try {
      protocol.start("COPY (SELECT " + names(table.columns()) + " FROM " + from + ") TO STDOUT");
      for (int length = protocol.next(); length != CopyProtocol.END; length = protocol.next()) {
        if (length != CopyProtocol.OTHER) {
          row(protocol, length, buffer, values, sink);
        }
      }
    } catch (IOException e) {
      throw CopyProtocol.broken(e);
    }
  }

  private static void row(
      CopyProtocol protocol, int length, byte[] buffer, ValueDecoder values, RowSink sink)
      throws IOException {
    if (length > RowSizeLimit.BYTES) {
      throw ComblineException.check(RowSizeLimit.REASON);
    }
    try {
      byte[] line = length > BUFFER_BYTES ? new byte[length + Long.BYTES] : buffer;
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
    int from = skipPlainText(line, start);
    int to = from;
    for (byte next = line[from++]; next != '\t' && next != '\n'; next = line[from++]) {
      line[to++] = next == '\\' ? unescape(line[from++]) : next;
    }
    values.push(column, line, start, to - start, sink);
    return from;
  }

  /**
   * Finds the first backslash, or control character up to LF, by testing eight bytes at a time.
   * Subtracting n from each byte sets the high bit of the first that is below n, and the XOR turns
   * a backslash into zero.
   *
   * @param line has room for a long after its LF
   */
  private static int skipPlainText(byte[] line, int start) {
    for (int at = start; ; at += Long.BYTES) {
      long word = (long) WORDS.get(line, at);
      long backslashes = word ^ (ONES * '\\');
      long found = ((word - ONES * ('\n' + 1)) | (backslashes - ONES)) & ~word & HIGH_BITS;
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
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
