package io.combline.extractor.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.model.ColumnType;
import io.combline.core.spi.RowSink;
import io.combline.extractor.mysql.server.RowTooLargeException;
import java.util.Arrays;

/** A reusable buffer in which one value's text is built. */
public final class ValueBuffer {
  private static final int SMALL = 256;
  private static final int MOST_KEPT = 1 << 20;

  private byte[] bytes = new byte[SMALL];
  private int length;

  public ValueBuffer put(int character) {
    reserve(1);
    bytes[length++] = (byte) character;
    return this;
  }

  public ValueBuffer put(byte[] source, int from, int count) {
    reserve(count);
    System.arraycopy(source, from, bytes, length, count);
    length += count;
    return this;
  }

  public ValueBuffer put(byte[] source) {
    return put(source, 0, source.length);
  }

  public ValueBuffer put(String text) {
    return put(text.getBytes(UTF_8));
  }

  /** Appends a number that is not negative, padded with leading zeros to the width. */
  public ValueBuffer digits(long value, int width) {
    int count = 1;
    for (long rest = value / 10; rest > 0; rest /= 10) {
      count++;
    }
    count = Math.max(count, width);
    reserve(count);
    long rest = value;
    for (int at = length + count - 1; at >= length; at--) {
      bytes[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    length += count;
    return this;
  }

  /**
   * Appends a character as UTF-8. Half of a surrogate pair, which UCS-2 can hold, becomes U+FFFD.
   */
  public void codePoint(int value) {
    if (value >= 0 && value < 0x80) {
      put(value);
    } else {
      boolean valid = Character.isValidCodePoint(value) && (value < 0xD800 || value > 0xDFFF);
      put(Character.toString(valid ? value : 0xFFFD));
    }
  }

  private void reserve(int more) {
    if (bytes.length - length < more) {
      long wanted = (long) length + more;
      if (wanted > RowTooLargeException.MAX_ROW_BYTES) {
        clear();
        throw new RowTooLargeException(wanted);
      }
      bytes =
          Arrays.copyOf(
              bytes, (int) Math.min(RowTooLargeException.MAX_ROW_BYTES, wanted + wanted / 2));
    }
  }

  public void flushText(RowSink sink) {
    sink.text(bytes, 0, length);
    clear();
  }

  /**
   * Gives the sink the digits as a DECIMAL, or as text if the column has more digits than a DECIMAL
   * holds.
   */
  public void flushNumber(ColumnType type, RowSink sink) {
    if (type.kind() == ColumnType.Kind.DECIMAL) {
      sink.decimal(bytes, 0, length);
      clear();
    } else {
      flushText(sink);
    }
  }

  public String flushString() {
    String text = new String(bytes, 0, length, UTF_8);
    clear();
    return text;
  }

  private void clear() {
    length = 0;
    if (bytes.length > MOST_KEPT) {
      bytes = new byte[SMALL];
    }
  }
}
