package io.combline.hdfs.staging;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Collects the bytes of one staging file, and encodes numbers, text and binary values for its
 * lines. Every changed value passes through here, so it works on eight bytes at a time where it
 * can.
 */
public final class LineBuffer {
  public static final byte SEPARATOR = 1;

  /**
   * Long values are encoded in slices, whose encoding always fits a chunk. The size is a multiple
   * of three, so that base64 pads only the last slice.
   */
  private static final int SLICE_BYTES = 3 << 12;

  private static final int EIGHT_DIGITS = 100_000_000;
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Spool spool;
  private final List<Spool.Chunk> chunks = new ArrayList<>();
  private long spooled;
  private byte[] buffer = new byte[1024];
  private int used;

  LineBuffer(Spool spool) {
    this.spool = spool;
  }

  long size() {
    return spooled + used;
  }

  void truncate(long size) {
    while (spooled > size) {
      Spool.Chunk last = chunks.remove(chunks.size() - 1);
      spooled -= last.length();
      if (spooled < size) {
        chunks.add(new Spool.Chunk(last.bytes(), last.offset(), (int) (size - spooled)));
        spooled = size;
      }
    }
    used = (int) (size - spooled);
  }

  void writeTo(OutputStream out) throws IOException {
    spool.copy(chunks, out);
    out.write(buffer, 0, used);
  }

  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
  InputStream open() {
    Iterator<InputStream> pieces =
        Stream.concat(
                chunks.stream().map(spool::open),
                Stream.of(new ByteArrayInputStream(buffer, 0, used)))
            .iterator();
    return new SequenceInputStream(
        new Enumeration<>() {
          @Override
          public boolean hasMoreElements() {
            return pieces.hasNext();
          }

          @Override
          public InputStream nextElement() {
            return pieces.next();
          }
        });
  }

  void put(int character) {
    reserve(1);
    buffer[used++] = (byte) character;
  }

  /** Appends a few bytes that need no escaping. */
  void put(byte[] bytes, int offset, int length) {
    reserve(length);
    System.arraycopy(bytes, offset, buffer, used, length);
    used += length;
  }

  void ascii(String text) {
    put(text.getBytes(StandardCharsets.ISO_8859_1), 0, text.length());
  }

  void number(long value) {
    if (value < 0 || value >= EIGHT_DIGITS) {
      longNumber(value);
      return;
    }
    long digits = spread((int) value);
    int zeros = Math.min(Long.BYTES - 1, Long.numberOfTrailingZeros(digits) / Byte.SIZE);
    putLast(digits, Long.BYTES - zeros);
  }

  private void longNumber(long value) {
    long high = value / EIGHT_DIGITS;
    int low = (int) Math.abs(value % EIGHT_DIGITS);
    if (high == 0) {
      put('-');
      number(low);
    } else {
      number(high);
      putLast(spread(low), Long.BYTES);
    }
  }

  /**
   * Returns a number's eight decimal digits, one in each byte and the first in the lowest. It
   * splits the number into two groups of four digits, those into pairs, and those into digits. Each
   * step divides all groups at once, by a multiplication and a shift: 10,486 / 2^20 stands for
   * 1/100, and 103 / 2^10 for 1/10.
   */
  private static long spread(int value) {
    long fours = value / 10_000 | (long) (value % 10_000) << Integer.SIZE;
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000007F0000007FL;
    long twos = hundreds | (fours - 100 * hundreds) << Short.SIZE;
    long tens = ((twos * 103) >>> 10) & 0x000F000F000F000FL;
    return tens | (twos - 10 * tens) << Byte.SIZE;
  }

  /** Appends the last {@code count} digits of a result of {@link #spread}. */
  private void putLast(long digits, int count) {
    reserve(Long.BYTES);
    WORDS.set(buffer, used, (digits | ONES * '0') >>> (Byte.SIZE * (Long.BYTES - count)));
    used += count;
  }

  void escaped(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; done += SLICE_BYTES) {
      int slice = Math.min(SLICE_BYTES, length - done);
      reserve(2 * slice);
      escapeSlice(bytes, offset + done, offset + done + slice);
    }
  }

  /** Copies the start that needs no escaping in one step, and then goes on word by word. */
  private void escapeSlice(byte[] bytes, int from, int to) {
    byte[] out = buffer;
    int at = used;
    int i = from;
    while (to - i >= Long.BYTES && !mayNeedEscape((long) WORDS.get(bytes, i))) {
      i += Long.BYTES;
    }
    boolean plainEnd =
        to - i < Long.BYTES && i > from && !mayNeedEscape((long) WORDS.get(bytes, to - Long.BYTES));
    i = plainEnd ? to : i;
    System.arraycopy(bytes, from, out, at, i - from);
    at += i - from;
    while (i < to) {
      if (to - i >= Long.BYTES) {
        long word = (long) WORDS.get(bytes, i);
        if (!mayNeedEscape(word)) {
          WORDS.set(out, at, word);
          i += Long.BYTES;
          at += Long.BYTES;
          continue;
        }
      }
      byte next = bytes[i++];
      if (next == '\\' || next == SEPARATOR || next == '\n' || next == '\r') {
        out[at++] = '\\';
        next = next == '\n' ? (byte) 'n' : next == '\r' ? (byte) 'r' : next;
      }
      out[at++] = next;
    }
    used = at;
  }

  /**
   * Says whether any of eight bytes is a backslash, or a control character up to CR. Subtracting n
   * from each byte sets the high bit of those below n, and the XOR turns a backslash into zero.
   */
  private static boolean mayNeedEscape(long word) {
    long backslashes = word ^ (ONES * '\\');
    long below = (word - ONES * ('\r' + 1)) & ~word;
    return ((below | ((backslashes - ONES) & ~backslashes)) & HIGH_BITS) != 0;
  }

  void base64(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; done += SLICE_BYTES) {
      int end = Math.min(done + SLICE_BYTES, length);
      byte[] text =
          Base64.getEncoder().encode(Arrays.copyOfRange(bytes, offset + done, offset + end));
      put(text, 0, text.length);
    }
  }

  private void reserve(int bytes) {
    if (buffer.length - used < bytes) {
      makeRoom(bytes);
    }
  }

  private void makeRoom(int bytes) {
    if (buffer.length < Spool.CHUNK_BYTES) {
      buffer = Arrays.copyOf(buffer, Math.min(Spool.CHUNK_BYTES, 2 * (used + bytes)));
    }
    if (buffer.length - used < bytes) {
      buffer = spool.add(buffer, used, chunks);
      spooled += used;
      used = 0;
    }
  }
}
