package io.combline.extractor.mysql.value;

import io.combline.core.spi.RowSink;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Makes a server's UTF-8 valid. */
public final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Utf8() {}

  /**
   * Gives a sink some text. Servers accept halves of surrogate pairs, which are invalid UTF-8. Each
   * is overwritten in place with U+FFFD, which has the same length.
   */
  public static void push(byte[] bytes, int from, int length, RowSink sink) {
    int end = from + length;
    int at = from;
    while (end - at >= Long.BYTES && ((long) WORDS.get(bytes, at) & HIGH_BITS) == 0) {
      at += Long.BYTES;
    }
    for (; at < end - 2; at++) {
      if (bytes[at] == (byte) 0xED && (bytes[at + 1] & 0xFF) >= 0xA0) {
        bytes[at] = (byte) 0xEF;
        bytes[at + 1] = (byte) 0xBF;
        bytes[at + 2] = (byte) 0xBD;
      }
    }
    sink.text(bytes, from, length);
  }
}
