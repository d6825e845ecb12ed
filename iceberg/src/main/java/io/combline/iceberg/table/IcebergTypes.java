package io.combline.iceberg.table;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Maps types and values between storage and Iceberg's generic records. */
final class IcebergTypes {
  private IcebergTypes() {}

  static Type.PrimitiveType of(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case TINYINT, SMALLINT, INT -> Types.IntegerType.get();
      case BIGINT -> Types.LongType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DATE -> Types.DateType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case STRING -> Types.StringType.get();
      case BINARY -> Types.BinaryType.get();
    };
  }

  /** Returns the widest type in storage that {@link #of} maps to this one. */
  static ColumnType inStorage(Type type) {
    if (type instanceof Types.DecimalType decimal) {
      return ColumnType.decimal(decimal.precision(), decimal.scale());
    }
    return ColumnType.of(
        switch (type.typeId()) {
          case INTEGER -> ColumnType.Kind.INT;
          case LONG -> ColumnType.Kind.BIGINT;
          default -> ColumnType.Kind.valueOf(type.typeId().name());
        });
  }

  static @Nullable Object toRecord(@Nullable Object value) {
    return value instanceof BinaryValue bytes ? ByteBuffer.wrap(bytes.array()) : value;
  }

  static @Nullable Object fromRecord(@Nullable Object value) {
    if (value instanceof ByteBuffer buffer) {
      // The bytes are copied, since the reader uses its buffer again.
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return new BinaryValue(bytes);
    }
    return value;
  }

  /** Returns a value as Iceberg's bounds and transforms have it. */
  static Object toInternal(Object value) {
    if (value instanceof LocalDate date) {
      return DateTimeUtil.daysFromDate(date);
    }
    return value instanceof LocalDateTime time
        ? DateTimeUtil.microsFromTimestamp(time)
        : Objects.requireNonNull(toRecord(value));
  }
}
