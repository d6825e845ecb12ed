package io.combline.hive.session;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.hive.jdbc.HiveBaseResultSet;
import org.jspecify.annotations.Nullable;

/**
 * A result's values as the server sent them. The driver's own getters pass dates through the JVM's
 * zone and the Julian calendar, which alters some. Columns count from zero.
 */
public final class HiveRows {
  /** How to present a column's text. */
  public enum Kind {
    BOOLEAN,
    /** The text is digits, perhaps with an exponent, or is NaN, Infinity or -Infinity. */
    NUMBER,
    TEXT,
    BINARY
  }

  private static final long BATCH_BYTES = 8L << 20;
  private static final long BATCH_ROWS = 5000;

  private final ResultSet results;
  private final List<String> names = new ArrayList<>();
  private final List<Integer> types = new ArrayList<>();
  private final Field sentRow;
  private long largestRow = 1;
  private long rows;

  /** Takes a result of a {@link HiveSession} before its first row. */
  public HiveRows(ResultSet results) throws SQLException {
    this.results = results;
    ResultSetMetaData columns = results.getMetaData();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      // SELECT * gives table.column, and Hive allows no dot in a column's name.
      String label = columns.getColumnLabel(column);
      names.add(label.substring(label.lastIndexOf('.') + 1));
      types.add(columns.getColumnType(column));
    }
    try {
      sentRow = HiveBaseResultSet.class.getDeclaredField("row");
      sentRow.setAccessible(true);
    } catch (NoSuchFieldException e) {
      throw new LinkageError("The Hive driver is not the one that Combline was built with", e);
    }
  }

  /** Returns the columns' names, without the name of their table. */
  public List<String> names() {
    return List.copyOf(names);
  }

  public Kind kind(int column) {
    return switch (types.get(column)) {
      case Types.BOOLEAN -> Kind.BOOLEAN;
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.DECIMAL,
          Types.FLOAT,
          Types.DOUBLE ->
          Kind.NUMBER;
      case Types.BINARY -> Kind.BINARY;
      default -> Kind.TEXT;
    };
  }

  public boolean next() throws SQLException {
    // Batches start small and stay within a size, since one row may have many megabytes.
    long fitting = BATCH_BYTES / largestRow;
    results.setFetchSize((int) Math.max(1, Math.min(BATCH_ROWS, Math.min(fitting, 4 * rows))));
    if (!results.next()) {
      return false;
    }
    long size = 0;
    for (int column = 0; column < types.size(); column++) {
      Object value = sent(column);
      size +=
          value instanceof byte[] bytes
              ? bytes.length
              : value instanceof String text ? text.length() : Long.BYTES;
    }
    largestRow = Math.max(largestRow, size);
    rows++;
    return true;
  }

  /** Returns a value's exact text, which is base64 for BINARY and null for NULL. */
  public @Nullable String text(int column) {
    Object value = sent(column);
    if (value == null) {
      return null;
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return switch (types.get(column)) {
      // The server sends a FLOAT as the double that has the same decimal digits.
      case Types.FLOAT -> Float.valueOf(value.toString()).toString();
      case Types.DECIMAL -> new BigDecimal(value.toString()).toPlainString();
      default -> value.toString();
    };
  }

  private @Nullable Object sent(int column) {
    try {
      return ((Object[]) sentRow.get(results))[column];
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot read the Hive driver's row", e);
    }
  }
}
