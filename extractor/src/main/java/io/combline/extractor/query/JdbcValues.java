package io.combline.extractor.query;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Maps a result's columns to ours, and reads their values. */
public final class JdbcValues {
  private static final int LAST_YEAR = 9999;

  private JdbcValues() {}

  static ColumnType type(ResultSetMetaData result, int i) throws SQLException {
    String name = String.valueOf(result.getColumnTypeName(i)).toLowerCase(Locale.ROOT);
    return switch (result.getColumnType(i)) {
      case Types.BOOLEAN -> ColumnType.of(Kind.BOOLEAN);
      case Types.BIT -> ColumnType.of(name.equals("bool") ? Kind.BOOLEAN : bits(result, i));
      // Some databases have a TINYINT that holds 255, and do not say so.
      case Types.TINYINT -> ColumnType.of(Kind.SMALLINT);
      case Types.SMALLINT -> ColumnType.integer(Short.SIZE, result.isSigned(i));
      case Types.INTEGER -> ColumnType.integer(Integer.SIZE, result.isSigned(i));
      case Types.BIGINT -> ColumnType.integer(Long.SIZE, result.isSigned(i));
      case Types.DECIMAL, Types.NUMERIC -> decimal(result.getPrecision(i), result.getScale(i));
      case Types.REAL -> ColumnType.of(Kind.FLOAT);
      case Types.FLOAT, Types.DOUBLE ->
          ColumnType.of(name.equals("money") ? Kind.STRING : Kind.DOUBLE);
      case Types.DATE -> ColumnType.of(Kind.DATE);
      case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> ColumnType.of(Kind.TIMESTAMP);
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          ColumnType.of(name.equals("uuid") ? Kind.STRING : Kind.BINARY);
      default -> ColumnType.of(Kind.STRING);
    };
  }

  private static Kind bits(ResultSetMetaData result, int i) throws SQLException {
    if (result.getPrecision(i) == 1) {
      return Kind.BOOLEAN;
    }
    return Set.of("[B", "byte[]").contains(result.getColumnClassName(i))
        ? Kind.BINARY
        : Kind.STRING;
  }

  /** A number without a declared precision stays text. */
  private static ColumnType decimal(int precision, int scale) {
    return precision <= 0 || scale < 0 || scale > precision
        ? ColumnType.of(Kind.STRING)
        : ColumnType.decimalOrNaN(precision, scale);
  }

  static boolean hasZone(ResultSetMetaData result, int i) throws SQLException {
    return result.getColumnType(i) == Types.TIMESTAMP_WITH_TIMEZONE
        || "timestamptz".equals(result.getColumnTypeName(i));
  }

  /**
   * Gives the sink one value. A value that its column cannot hold is never rounded: it becomes raw
   * text, or else the read fails.
   *
   * @return the length of a text or binary value, and otherwise zero
   */
  public static int push(ResultSet row, int i, Column column, boolean hasZone, RowSink sink)
      throws SQLException {
    ColumnType type = column.type();
    switch (type.kind()) {
      case BOOLEAN -> {
        boolean value = row.getBoolean(i);
        if (!pushedNull(row, sink)) {
          sink.integer(value ? 1 : 0);
        }
      }
      case FLOAT -> {
        float value = row.getFloat(i);
        if (!pushedNull(row, sink)) {
          sink.float32(value);
        }
      }
      case DOUBLE -> {
        double value = row.getDouble(i);
        if (!pushedNull(row, sink)) {
          sink.float64(value);
        }
      }
      case TINYINT, SMALLINT, INT, BIGINT -> {
        long value = row.getLong(i);
        if (!pushedNull(row, sink)) {
          sink.integer(value);
        }
      }
      case DECIMAL -> TextValues.push(type, checked(row.getString(i), column), sink);
      case STRING -> {
        String text = row.getString(i);
        TextValues.push(type, text, sink);
        return text == null ? 0 : text.length();
      }
      case BINARY -> {
        byte[] bytes = row.getBytes(i);
        if (bytes == null) {
          sink.nullValue();
        } else {
          sink.binary(bytes, 0, bytes.length);
          return bytes.length;
        }
      }
      case DATE, TIMESTAMP -> pushTime(row, i, type, hasZone, sink);
    }
    return 0;
  }

  private static boolean pushedNull(ResultSet row, RowSink sink) throws SQLException {
    boolean isNull = row.wasNull();
    if (isNull) {
      sink.nullValue();
    }
    return isNull;
  }

  /**
   * Gives the sink a time in UTC, or as raw text if its instant is unknown. For NULL and for a zero
   * date it gives nothing, and returns false.
   *
   * @param epochAt the column that has the time as seconds since the epoch
   */
  static boolean pushEpoch(ResultSet row, int i, int epochAt, RowSink sink) throws SQLException {
    BigDecimal seconds = row.getBigDecimal(epochAt);
    if (seconds == null || seconds.signum() == 0) {
      return false;
    }
    if (seconds.signum() < 0) {
      sink.raw(row.getString(i));
      return true;
    }
    sink.timestamp(
        LocalDateTime.ofEpochSecond(seconds.longValue(), 0, ZoneOffset.UTC),
        seconds.remainder(BigDecimal.ONE).movePointRight(6).intValue());
    return true;
  }

  private static @Nullable String checked(@Nullable String text, Column column)
      throws SQLException {
    if (text == null || text.equals("NaN")) {
      return text;
    }
    BigDecimal value = new BigDecimal(text).stripTrailingZeros();
    ColumnType type = column.type();
    if (value.scale() > type.scale()
        || (value.signum() != 0
            && value.precision() - value.scale() > type.precision() - type.scale())) {
      throw new SQLException(
          "%s does not fit the %s that the driver gives for %s; CAST that column"
              .formatted(text, type, column.name()));
    }
    return text;
  }

  private static void pushTime(ResultSet row, int i, ColumnType type, boolean hasZone, RowSink sink)
      throws SQLException {
    Optional<LocalDateTime> time =
        time(row, i, type, hasZone)
            .filter(
                one ->
                    one.getYear() >= 1
                        && one.getYear() <= LAST_YEAR
                        && one.truncatedTo(ChronoUnit.MICROS).equals(one));
    if (time.isPresent()) {
      TextValues.pushTime(type, time.get(), sink);
      return;
    }
    String text = row.getString(i);
    if (text == null) {
      sink.nullValue();
    } else {
      sink.raw(text);
    }
  }

  /** Returns empty for NULL, and for an invalid date such as one with a zero month. */
  private static Optional<LocalDateTime> time(
      ResultSet row, int i, ColumnType type, boolean hasZone) throws SQLException {
    try {
      if (type.kind() == Kind.DATE) {
        return Optional.ofNullable(row.getObject(i, LocalDate.class)).map(LocalDate::atStartOfDay);
      }
      return hasZone
          ? Optional.ofNullable(row.getObject(i, OffsetDateTime.class))
              .map(time -> time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime())
          : Optional.ofNullable(row.getObject(i, LocalDateTime.class));
    } catch (DateTimeException | SQLDataException notADate) {
      return Optional.empty();
    }
  }
}
