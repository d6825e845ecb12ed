package io.combline.extractor.mysql.value;

import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.LoggedColumn;

/** Prints the servers' binary DECIMAL, which is groups of up to nine digits, high byte first. */
final class Decimals {
  private static final int GROUP = 9;

  private Decimals() {}

  static void print(byte[] bytes, int from, int precision, int scale, ValueBuffer out) {
    boolean negative = bytes[from] >= 0;
    if (negative && !isNegativeZero(bytes, from, precision, scale)) {
      out.put('-');
    }
    int at = from;
    boolean started = false;
    for (int left = precision - scale; left > 0; ) {
      int digits = (left - 1) % GROUP + 1;
      long group = group(bytes, at, digits, at == from, negative);
      if (started || group != 0) {
        out.digits(group, started ? GROUP : 1);
        started = true;
      }
      at += LoggedColumn.decimalBytes(digits);
      left -= digits;
    }
    if (!started) {
      out.put('0');
    }
    if (scale > 0) {
      out.put('.');
    }
    for (int left = scale; left > 0; left -= GROUP) {
      int digits = Math.min(GROUP, left);
      out.digits(group(bytes, at, digits, at == from, negative), digits);
      at += LoggedColumn.decimalBytes(digits);
    }
  }

  static int bytes(int precision, int scale) {
    return LoggedColumn.decimalBytes(precision - scale) + LoggedColumn.decimalBytes(scale);
  }

  /** The very first bit is the sign, and a negative number has all its bits flipped. */
  private static long group(byte[] bytes, int at, int digits, boolean first, boolean negative) {
    int size = LoggedColumn.decimalBytes(digits);
    long range = 1L << (Byte.SIZE * size);
    long value = Bytes.bigEndian(bytes, at, size) ^ (first ? range / 2 : 0);
    return negative ? range - 1 - value : value;
  }

  private static boolean isNegativeZero(byte[] bytes, int from, int precision, int scale) {
    boolean zero = bytes[from] == 0x7F;
    for (int at = from + bytes(precision, scale) - 1; zero && at > from; at--) {
      zero = bytes[at] == -1;
    }
    return zero;
  }
}
