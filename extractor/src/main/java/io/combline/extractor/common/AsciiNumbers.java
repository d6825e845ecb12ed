package io.combline.extractor.common;

/** Reads whole numbers that a server has printed, and which therefore need no check. */
public final class AsciiNumbers {
  private AsciiNumbers() {}

  /**
   * The lowest long overflows without its sign, and again when it is negated, which makes it right.
   */
  public static long signed(byte[] text, int offset, int length) {
    return text[offset] == '-'
        ? -unsigned(text, offset + 1, length - 1)
        : unsigned(text, offset, length);
  }

  public static long unsigned(byte[] text, int offset, int length) {
    long value = 0;
    for (int i = offset; i < offset + length; i++) {
      value = value * 10 + text[i] - '0';
    }
    return value;
  }

  /** Reads two digits. */
  public static int pair(byte[] text, int offset) {
    return (text[offset] - '0') * 10 + text[offset + 1] - '0';
  }
}
