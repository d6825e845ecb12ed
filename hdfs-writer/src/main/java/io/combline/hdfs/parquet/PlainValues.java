package io.combline.hdfs.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Values of one type in Parquet's PLAIN encoding, one after the other. A value is named by the
 * offset at which it starts. Booleans take a byte each until they are {@link #encoded}.
 */
final class PlainValues {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** This is 2^64 divided by the golden ratio, which spreads similar values evenly. */
  private static final long HASH_FACTOR = 0x9E3779B97F4A7C15L;

  /** The width of a type whose values each begin with their length. */
  private static final int VARIABLE = 0;

  /** Parquet keeps copies of both bounds, which for a huge value would fill the heap. */
  private static final int BOUND_BYTES = 4096;

  private final PrimitiveType type;
  private final int width;

  /** This has room for a long after the last value, so that any value can be read in longs. */
  private byte[] bytes = new byte[64];

  private int size;

  PlainValues(PrimitiveType type) {
    this.type = type;
    this.width =
        switch (type.getPrimitiveTypeName()) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
          case BINARY -> VARIABLE;
          case INT96 -> throw new IllegalArgumentException("No base file has the type " + type);
        };
  }

  int size() {
    return size;
  }

  /** Forgets the values from an offset on. */
  void truncate(int offset) {
    size = offset;
  }

  /** Adds a boolean, an integer or the bits of a floating-point number. */
  void addBits(long bits) {
    reserve(width);
    LONGS.set(bytes, size, bits);
    size += width;
  }

  /** Adds a decimal, which has its highest byte first. */
  void addUnscaled(long value) {
    reserve(width);
    long rest = value;
    for (int at = size + width - 1; at >= size; at--) {
      bytes[at] = (byte) rest;
      rest >>= Byte.SIZE;
    }
    size += width;
  }

  /** Does the same for a decimal that is given in two's complement, in any number of bytes. */
  void addUnscaled(byte[] value) {
    if (value.length > width) {
      throw new ArithmeticException("A decimal of " + value.length + " bytes does not fit " + type);
    }
    addUnscaled(value[0] < 0 ? -1 : 0);
    System.arraycopy(value, 0, bytes, size - value.length, value.length);
  }

  void addBinary(byte[] value, int offset, int length) {
    reserve(Integer.BYTES + length);
    INTS.set(bytes, size, length);
    System.arraycopy(value, offset, bytes, size + Integer.BYTES, length);
    size += Integer.BYTES + length;
  }

  void add(PlainValues other, int start, int length) {
    reserve(length);
    System.arraycopy(other.bytes, start, bytes, size, length);
    size += length;
  }

  private void reserve(int length) {
    if (bytes.length - size - Long.BYTES < length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + length + Long.BYTES));
    }
  }

  /** Returns how many bytes a value takes. */
  int length(int start) {
    return width == VARIABLE ? Integer.BYTES + (int) INTS.get(bytes, start) : width;
  }

  /** Returns a hash whose high bits are the best. */
  long hash(int start, int length) {
    long hash = 0;
    int at = start;
    for (; start + length - at > Long.BYTES; at += Long.BYTES) {
      hash = Long.rotateLeft((hash ^ (long) LONGS.get(bytes, at)) * HASH_FACTOR, Integer.SIZE);
    }
    return (hash ^ shortValue(at, start + length - at)) * HASH_FACTOR;
  }

  private long shortValue(int start, int length) {
    return (long) LONGS.get(bytes, start) & -1L >>> (Long.SIZE - Byte.SIZE * length);
  }

  boolean matches(int start, PlainValues other, int otherStart, int length) {
    if (length(start) != length) {
      return false;
    }
    return length <= Long.BYTES
        ? shortValue(start, length) == other.shortValue(otherStart, length)
        : Arrays.equals(bytes, start, start + length, other.bytes, otherStart, otherStart + length);
  }

  /** The result is valid until a value is added. */
  BytesInput encoded() {
    if (type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN) {
      return BytesInput.from(bytes, 0, size);
    }
    byte[] packed = new byte[(size + Byte.SIZE - 1) / Byte.SIZE];
    for (int i = 0; i < size; i++) {
      packed[i / Byte.SIZE] |= (byte) (bytes[i] << (i % Byte.SIZE));
    }
    return BytesInput.from(packed);
  }

  /** Returns the lowest and the highest value, or shorter bounds for very long ones. */
  Statistics<?> statistics() {
    Statistics<?> found = Statistics.createStats(type);
    if (size > 0) {
      switch (type.getPrimitiveTypeName()) {
        case INT32, INT64 -> boundIntegers(found);
        case BINARY, FIXED_LEN_BYTE_ARRAY -> boundBinaries(found);
        default -> boundOthers(found);
      }
    }
    return found;
  }

  private void boundIntegers(Statistics<?> into) {
    long lowest = Long.MAX_VALUE;
    long highest = Long.MIN_VALUE;
    int unused = Long.SIZE - Byte.SIZE * width;
    for (int at = 0; at < size; at += width) {
      long value = (long) LONGS.get(bytes, at) << unused >> unused;
      lowest = Math.min(lowest, value);
      highest = Math.max(highest, value);
    }
    if (width == Long.BYTES) {
      into.updateStats(lowest);
      into.updateStats(highest);
    } else {
      into.updateStats((int) lowest);
      into.updateStats((int) highest);
    }
  }

  private void boundBinaries(Statistics<?> into) {
    int lowest = 0;
    int highest = 0;
    long lowestPrefix = prefix(0);
    long highestPrefix = lowestPrefix;
    for (int at = length(0); at < size; at += length(at)) {
      long prefix = prefix(at);
      if (prefix > highestPrefix || (prefix == highestPrefix && compare(at, highest) > 0)) {
        highest = at;
        highestPrefix = prefix;
      } else if (prefix < lowestPrefix || (prefix == lowestPrefix && compare(at, lowest) < 0)) {
        lowest = at;
        lowestPrefix = prefix;
      }
    }
    BinaryTruncator bounds = BinaryTruncator.getTruncator(type);
    into.updateStats(bounds.truncateMin(binary(lowest), BOUND_BYTES));
    into.updateStats(bounds.truncateMax(binary(highest), BOUND_BYTES));
  }

  /**
   * Returns a value's first eight bytes as a number. Values whose numbers differ are in their
   * order.
   */
  private long prefix(int start) {
    int length = Math.min(Long.BYTES, start + length(start) - content(start));
    long first = length == 0 ? 0 : Long.reverseBytes(shortValue(content(start), length));
    return width == VARIABLE ? first ^ Long.MIN_VALUE : first;
  }

  /** Compares by unsigned bytes, except that the first byte of a decimal has its sign. */
  private int compare(int one, int other) {
    if (width != VARIABLE && bytes[one] != bytes[other]) {
      return bytes[one] - bytes[other];
    }
    return Arrays.compareUnsigned(
        bytes, content(one), one + length(one), bytes, content(other), other + length(other));
  }

  private int content(int start) {
    return width == VARIABLE ? start + Integer.BYTES : start;
  }

  private Binary binary(int start) {
    return Binary.fromReusedByteArray(
        bytes, content(start), start + length(start) - content(start));
  }

  /** Parquet has rules of its own for NaN and for negative zero, so it sees each value. */
  private void boundOthers(Statistics<?> into) {
    for (int at = 0; at < size; at += width) {
      long bits = (long) LONGS.get(bytes, at);
      switch (width) {
        case Long.BYTES -> into.updateStats(Double.longBitsToDouble(bits));
        case Integer.BYTES -> into.updateStats(Float.intBitsToFloat((int) bits));
        default -> into.updateStats(bytes[at] != 0);
      }
    }
  }
}
