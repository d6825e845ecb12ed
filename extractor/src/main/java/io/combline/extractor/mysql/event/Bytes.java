package io.combline.extractor.mysql.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.UUID;

/** A cursor over part of an array, which never reads past that part. */
public final class Bytes {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] array;
  private int at;
  private int end;

  public Bytes(byte[] array, int from, int end) {
    this.array = array;
    this.at = from;
    this.end = end;
  }

  public Bytes(byte[] array) {
    this(array, 0, array.length);
  }

  public static long littleEndian(byte[] bytes, int from, int count) {
    if (count > 0 && from <= bytes.length - Long.BYTES) {
      return (long) WORDS.get(bytes, from) & -1L >>> (Long.SIZE - Byte.SIZE * count);
    }
    long value = 0;
    for (int i = from + count - 1; i >= from; i--) {
      value = value << 8 | (bytes[i] & 0xFF);
    }
    return value;
  }

  public static long bigEndian(byte[] bytes, int from, int count) {
    long value = 0;
    for (int i = from; i < from + count; i++) {
      value = value << 8 | (bytes[i] & 0xFF);
    }
    return value;
  }

  /** Spells 16 bytes as a UUID. */
  public static String uuid(byte[] bytes) {
    return new UUID(bigEndian(bytes, 0, 8), bigEndian(bytes, 8, 8)).toString();
  }

  /** Bit 0 is the lowest of the first byte. */
  public static boolean bit(byte[] bytes, int from, int index) {
    return (bytes[from + (index >> 3)] >> (index & 7) & 1) != 0;
  }

  void reset(byte[] bytes, int from, int until) {
    array = bytes;
    at = from;
    end = until;
  }

  public byte[] array() {
    return array;
  }

  public int at() {
    return at;
  }

  public int end() {
    return end;
  }

  public boolean hasMore() {
    return at < end;
  }

  /** Moves past that many bytes, and returns the index of the first of them. */
  public int skip(long count) {
    if (count < 0 || count > end - at) {
      throw new DamagedLogException("a field runs past the end of its event");
    }
    int from = at;
    at += (int) count;
    return from;
  }

  public int u8() {
    return array[skip(1)] & 0xFF;
  }

  public int u16() {
    return (int) number(2);
  }

  /** Reads an unsigned number whose low byte comes first. */
  public long number(int bytes) {
    return littleEndian(array, skip(bytes), bytes);
  }

  /** Reads a number in the protocol's encoding of 1, 3, 4 or 9 bytes. */
  public long packed() {
    int first = u8();
    return first < 252 ? first : number(first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  public Bytes slice(long count) {
    int from = skip(count);
    return new Bytes(array, from, at);
  }

  public Bytes rest() {
    return slice(end - at);
  }

  public byte[] take(long count) {
    int from = skip(count);
    return Arrays.copyOfRange(array, from, at);
  }

  public byte[] takeRest() {
    return take(end - at);
  }

  public String text(long count) {
    return new String(take(count), UTF_8);
  }

  public boolean restEquals(byte[] other) {
    return Arrays.equals(array, at, end, other, 0, other.length);
  }
}
