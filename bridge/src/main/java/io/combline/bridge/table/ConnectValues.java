package io.combline.bridge.table;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Converts a connector's values to those that a JDBC read of the same column gives. */
public final class ConnectValues {
  private static final int LAST_YEAR = 9999;

  private ConnectValues() {}

  /** The result is empty unless the column holds the value exactly. */
  public static Optional<Object> convert(Object value, Schema schema, Column column) {
    try {
      return Optional.ofNullable(exact(value, schema, column));
    } catch (ArithmeticException | DateTimeException e) {
      return Optional.empty();
    }
  }

  private static @Nullable Object exact(Object value, Schema schema, Column column) {
    ColumnType type = column.type();
    if (type.isExactNumber() || TableQuery.isNumberAsText(column)) {
      BigDecimal number = number(value, schema);
      return number == null ? null : fit(number, type);
    }
    return switch (type.kind()) {
      case STRING -> value instanceof String && schema.name() == null ? value : null;
      case FLOAT -> value instanceof Float ? value : null;
      case DOUBLE -> value instanceof Double ? value : null;
      case BINARY -> bytes(value).map(BinaryValue::new).orElse(null);
      case TIMESTAMP -> value instanceof Long count ? time(count, schema) : null;
      default -> null;
    };
  }

  private static @Nullable BigDecimal number(Object value, Schema schema) {
    if (value instanceof BigDecimal decimal) {
      return decimal;
    }
    if (value instanceof Struct parts
        && "io.debezium.data.VariableScaleDecimal".equals(schema.name())) {
      return new BigDecimal(new BigInteger(parts.getBytes("value")), parts.getInt32("scale"));
    }
    // A named schema gives an integer another meaning, such as a day.
    return switch (schema.type()) {
      case INT8, INT16, INT32, INT64 ->
          schema.name() == null ? BigDecimal.valueOf(((Number) value).longValue()) : null;
      default -> null;
    };
  }

  private static @Nullable Object fit(BigDecimal number, ColumnType type) {
    return switch (type.kind()) {
      case STRING -> text(number);
      case INT -> number.intValueExact();
      case BIGINT -> number.longValueExact();
      case DECIMAL -> {
        BigDecimal scaled = number.setScale(type.scale());
        yield scaled.precision() <= type.precision() ? scaled : null;
      }
      default -> null;
    };
  }

  static String text(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  /** The result is empty if the value is not binary. */
  public static Optional<byte[]> bytes(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return Optional.of(bytes);
    }
    return value instanceof byte[] bytes ? Optional.of(bytes) : Optional.empty();
  }

  private static @Nullable LocalDateTime time(long count, Schema schema) {
    ChronoUnit unit =
        switch (String.valueOf(schema.name())) {
          case "io.debezium.time.Timestamp" -> ChronoUnit.MILLIS;
          case "io.debezium.time.MicroTimestamp" -> ChronoUnit.MICROS;
          default -> null;
        };
    if (unit == null) {
      return null;
    }
    LocalDateTime time = LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC);
    return time.getYear() >= 1 && time.getYear() <= LAST_YEAR ? time : null;
  }
}
