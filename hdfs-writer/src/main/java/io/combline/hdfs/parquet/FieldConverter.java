package io.combline.hdfs.parquet;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TypedValues;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.data.ValueChecksum;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/**
 * Takes one field's value in the current row from Parquet. It makes a Java value of it only on
 * request, because the check of a merge needs nothing but the key of most rows.
 */
final class FieldConverter extends PrimitiveConverter {
  private static final int MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1000;

  private final ColumnType type;
  private final LongValues longValues;

  private boolean present;
  private boolean isInteger;
  private long integer;
  private double floating;
  private Binary binary = Binary.EMPTY;
  private @Nullable Object longValue;

  FieldConverter(ColumnType type, LongValues longValues) {
    this.type = type;
    this.longValues = longValues;
  }

  /** Parquet makes no call for a NULL, so each row has to begin with one. */
  void clear() {
    present = false;
    isInteger = false;
    binary = Binary.EMPTY;
    longValue = null;
  }

  @Override
  public void addBoolean(boolean value) {
    addLong(value ? 1 : 0);
  }

  @Override
  public void addInt(int value) {
    addLong(value);
  }

  @Override
  public void addLong(long value) {
    present = true;
    isInteger = true;
    integer = value;
  }

  @Override
  public void addFloat(float value) {
    addDouble(value);
  }

  @Override
  public void addDouble(double value) {
    present = true;
    floating = value;
  }

  @Override
  public void addBinary(Binary value) {
    present = true;
    if (value.length() <= ValueChecksum.LONGEST_KEPT_BYTES) {
      // This copies the bytes only if Parquet is going to reuse them.
      binary = value.copy();
    } else {
      // Keeping it for later would keep its huge page in memory while Parquet loads the next one.
      longValue =
          longValues == LongValues.WHOLE
              ? decode(type, value)
              : ValueChecksum.of(value.toByteBuffer().duplicate());
    }
  }

  @Nullable Object value() {
    if (!present || longValue != null) {
      return longValue;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(integer != 0);
      case TINYINT, SMALLINT, INT -> Integer.valueOf(Math.toIntExact(integer));
      case BIGINT -> Long.valueOf(integer);
      case FLOAT -> Float.valueOf((float) floating);
      case DOUBLE -> Double.valueOf(floating);
      case DATE, TIMESTAMP -> isInteger ? decodeTime(type, integer) : decode(type, binary);
      case DECIMAL, STRING, BINARY -> decode(type, binary);
    };
  }

  /** Returns a date from its days since 1970, or a timestamp from its microseconds. */
  static Object decodeTime(ColumnType type, long stored) {
    return type.kind() == ColumnType.Kind.DATE
        ? LocalDate.ofEpochDay(stored)
        : LocalDateTime.ofEpochSecond(
            Math.floorDiv(stored, MICROS_PER_SECOND),
            Math.floorMod(stored, MICROS_PER_SECOND) * NANOS_PER_MICRO,
            ZoneOffset.UTC);
  }

  /** Returns the value of a type that Parquet stores as bytes. */
  static Object decode(ColumnType type, Binary stored) {
    return switch (type.kind()) {
      case DECIMAL -> new BigDecimal(new BigInteger(stored.getBytes()), type.scale());
      case BINARY -> new BinaryValue(stored.getBytes());
      default -> TypedValues.parse(type, stored.toStringUsingUTF8());
    };
  }
}
