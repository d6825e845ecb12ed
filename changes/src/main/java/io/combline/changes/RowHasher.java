package io.combline.changes;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import io.combline.core.model.TypedValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/** Hashes one table's rows to 64 bits, for the check of a merge. */
final class RowHasher {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long HASH_OF_NULL = 1;
  private static final long[] NO_VALUES = {};

  private final int[] keyPlaces;
  private final boolean hasPartialRows;

  RowHasher(TableSchema table, boolean hasPartialRows) {
    this.keyPlaces = ChangeMap.keyPlaces(table);
    this.hasPartialRows = hasPartialRows;
  }

  /** Returns the hash of a row's key, or of the whole row if the table has no key. */
  long hashKey(TypedRow row) {
    if (keyPlaces.length == 0) {
      return hashAll(row);
    }
    long hash = 0;
    for (int place : keyPlaces) {
      hash = mix(hash + hashValue(row.values()[place]));
    }
    return hash;
  }

  /**
   * @param key the result of {@link #hashKey}
   */
  HashedRow hash(HashedRow.Side side, long key, TypedRow row) {
    return new HashedRow(side, row.operation(), key, hashValues(row));
  }

  private long[] hashValues(TypedRow row) {
    if (keyPlaces.length == 0 || row.operation() == Operation.DELETE) {
      return NO_VALUES;
    }
    if (!hasPartialRows) {
      return new long[] {hashAll(row) | 1};
    }
    long[] hashes = new long[row.values().length];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = row.isPartial() && !row.set()[i] ? HashedRow.UNSET : hashValue(row.values()[i]);
    }
    return hashes;
  }

  static long hashAll(TypedRow row) {
    long hash = 0;
    for (Object value : row.values()) {
      hash = mix(hash + hashValue(value));
    }
    return hash;
  }

  private static long hashValue(@Nullable Object value) {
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
      hash = append(hash, text.charAt(i));
    }
    return hash;
  }

  private static long bits(byte[] bytes) {
    long hash = mix(GOLDEN_RATIO + bytes.length);
    for (byte next : bytes) {
      hash = append(hash, next);
    }
    return hash;
  }

  private static long append(long hash, int next) {
    return Long.rotateLeft((hash + next) * GOLDEN_RATIO, 23);
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 31)) * GOLDEN_RATIO;
    return mixed ^ (mixed >>> 29);
  }
}
