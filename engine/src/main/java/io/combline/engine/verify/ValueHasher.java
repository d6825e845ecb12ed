package io.combline.engine.verify;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.zip.CRC32;

/**
 * Hashes a value to 64 bits, with functions that Hive has too. The template {@code row-hashes.vm}
 * does the same in HiveQL, and the two must agree, or {@code verify} fetches every row.
 */
final class ValueHasher {
  static final long NULL = 0x5DEECE66DL;

  private static final long MULTIPLIER = 0x1E3779B97F4A7C15L;
  private static final int MURMUR_SEED = 104_729;

  private final CRC32 crc = new CRC32();
  private final MessageDigest md5;

  ValueHasher() {
    try {
      md5 = MessageDigest.getInstance("MD5");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Hive's murmur_hash takes a number's bytes with the highest first. */
  long ofNumber(long value) {
    long bytes = Long.reverseBytes(value);
    int murmur = mixIn(mixIn(MURMUR_SEED, (int) bytes), (int) (bytes >>> Integer.SIZE));
    return value * MULTIPLIER + finish(murmur, Long.BYTES);
  }

  long ofText(byte[] utf8, int offset, int length) {
    crc.reset();
    crc.update(utf8, offset, length);
    return crc.getValue() * MULTIPLIER + murmur(utf8, offset, length);
  }

  /** Hive's murmur_hash of a BINARY also takes in the unused end of its buffer, so it gets text. */
  long ofBinary(byte[] bytes, int offset, int length) {
    md5.update(bytes, offset, length);
    byte[] hex = HexFormat.of().formatHex(md5.digest()).getBytes(StandardCharsets.US_ASCII);
    return ofText(hex, 0, hex.length);
  }

  /** This is MurmurHash3 as Hive has it, which takes the last few bytes with their signs. */
  private static int murmur(byte[] bytes, int offset, int length) {
    ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length).order(ByteOrder.LITTLE_ENDIAN);
    int hash = MURMUR_SEED;
    while (rest.remaining() >= Integer.BYTES) {
      hash = mixIn(hash, rest.getInt());
    }
    int tail = 0;
    for (int shift = 0; rest.hasRemaining(); shift += Byte.SIZE) {
      tail ^= rest.get() << shift;
    }
    return finish(hash ^ scramble(tail), length);
  }

  private static int mixIn(int hash, int word) {
    return Integer.rotateLeft(hash ^ scramble(word), 13) * 5 + 0xE6546B64;
  }

  private static int scramble(int word) {
    return Integer.rotateLeft(word * 0xCC9E2D51, 15) * 0x1B873593;
  }

  private static int finish(int hash, int length) {
    int mixed = hash ^ length;
    mixed = (mixed ^ (mixed >>> 16)) * 0x85EBCA6B;
    mixed = (mixed ^ (mixed >>> 13)) * 0xC2B2AE35;
    return mixed ^ (mixed >>> 16);
  }
}
