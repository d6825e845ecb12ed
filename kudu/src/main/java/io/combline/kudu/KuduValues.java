package io.combline.kudu;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TypedValues;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Type;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.util.DecimalUtil;
import org.jspecify.annotations.Nullable;

/** Maps types and values between storage and Kudu. */
final class KuduValues {
  /** This is the default of the servers' {@code max_cell_size_bytes}. */
  static final int MAX_CELL_BYTES = 64 * 1024;

  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  /** The client takes only this class, whose own calendar lacks ten days of October 1582. */
  private static final class ExactDate extends java.sql.Date {
    private static final long serialVersionUID = 1;

    private final LocalDate date;

    ExactDate(LocalDate date) {
      super(0);
      this.date = date;
    }

    @Override
    public LocalDate toLocalDate() {
      return date;
    }
  }

  private KuduValues() {}

  static ColumnSchema.ColumnSchemaBuilder column(String name, ColumnType type) {
    ColumnSchema.ColumnSchemaBuilder column =
        new ColumnSchema.ColumnSchemaBuilder(
            name,
            switch (type.kind()) {
              case BOOLEAN -> Type.BOOL;
              case TINYINT -> Type.INT8;
              case SMALLINT -> Type.INT16;
              case INT -> Type.INT32;
              case BIGINT -> Type.INT64;
              case DECIMAL -> Type.DECIMAL;
              case FLOAT -> Type.FLOAT;
              case DOUBLE -> Type.DOUBLE;
              case DATE -> Type.DATE;
              case TIMESTAMP -> Type.UNIXTIME_MICROS;
              case STRING -> Type.STRING;
              case BINARY -> Type.BINARY;
            });
    return type.kind() == ColumnType.Kind.DECIMAL
        ? column.typeAttributes(DecimalUtil.typeAttributes(type.precision(), type.scale()))
        : column;
  }

  /** Returns a value as the client takes it, for a row or for a column's default. */
  static @Nullable Object toKudu(@Nullable Object value, ColumnType type) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case TINYINT -> Byte.valueOf(((Integer) value).byteValue());
      case SMALLINT -> Short.valueOf(((Integer) value).shortValue());
      case DATE -> new ExactDate((LocalDate) value);
      case TIMESTAMP -> Long.valueOf(ChronoUnit.MICROS.between(EPOCH, (LocalDateTime) value));
      case BINARY -> ((BinaryValue) value).array();
      case BOOLEAN, INT, BIGINT, DECIMAL, FLOAT, DOUBLE, STRING -> value;
    };
  }

  /** Returns a cell that is not NULL as storage spells it. */
  static String text(RowResult row, int index) {
    return TypedValues.text(
        switch (row.getColumnType(index)) {
          case DATE -> LocalDate.ofEpochDay(row.getInt(index));
          case UNIXTIME_MICROS -> EPOCH.plus(row.getLong(index), ChronoUnit.MICROS);
          case BINARY -> new BinaryValue(row.getBinaryCopy(index));
          default -> row.getObject(index);
        });
  }

  static boolean fitsCell(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length() <= MAX_CELL_BYTES / 3
          || text.getBytes(StandardCharsets.UTF_8).length <= MAX_CELL_BYTES;
    }
    return !(value instanceof BinaryValue bytes) || bytes.array().length <= MAX_CELL_BYTES;
  }
}
