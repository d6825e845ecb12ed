package io.combline.core.model;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/** Hashes values of the classes that {@link TypedValues} lists to 64 bits. */
public final class ValueHashes {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long HASH_OF_NULL = 1;

  private ValueHashes() {}

  public static long ofAll(@Nullable Object[] values) {
    long hash = 0;
    for (Object value : values) {
      hash = append(hash, value);
    }
    return hash;
  }

  /** Returns the hash of some values and one more, given the hash of the former. */
  public static long append(long hash, @Nullable Object value) {
    return mix(hash + of(value));
  }

  /** The result is always odd. */
  public static long of(@Nullable Object value) {
    return value == null ? HASH_OF_NULL : mix(GOLDEN_RATIO + bits(value)) | 1;
  }

  /** Java's own hash codes have too few bits, and collide for values as alike as Aa and BB. */
  private static long bits(Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return ((Number) value).longValue();
    }
    if (value instanceof String text) {
      return bits(text);
    }
    if (value instanceof Double || value instanceof Float) {
      return Double.doubleToLongBits(((Number) value).doubleValue());
    }
    if (value instanceof BigDecimal decimal) {
      BigInteger digits = decimal.unscaledValue();
      return digits.bitLength() < Long.SIZE ? digits.longValue() : bits(digits.toByteArray());
    }
    if (value instanceof LocalDate date) {
      return date.toEpochDay();
    }
    if (value instanceof LocalDateTime time) {
      return mix(time.toEpochSecond(ZoneOffset.UTC)) + time.get(ChronoField.NANO_OF_SECOND);
    }
    return value instanceof BinaryValue binary
        ? bits(binary.array())
        : bits(TypedValues.text(value));
  }

  private static long bits(String text) {
    long hash = mix(GOLDEN_RATIO + text.length());
    for (int i = 0; i < text.length(); i++) {
      hash = appendUnit(hash, text.charAt(i));
    }
    return hash;
  }

  private static long bits(byte[] bytes) {
    long hash = mix(GOLDEN_RATIO + bytes.length);
    for (byte next : bytes) {
      hash = appendUnit(hash, next);
    }
    return hash;
  }

  private static long appendUnit(long hash, int next) {
    return Long.rotateLeft((hash + next) * GOLDEN_RATIO, 23);
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 31)) * GOLDEN_RATIO;
    return mixed ^ (mixed >>> 29);
  }
}
