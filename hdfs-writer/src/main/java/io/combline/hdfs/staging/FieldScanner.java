package io.combline.hdfs.staging;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Splits a staging file into fields and removes their escapes. A field can be read in pieces, so
 * that it never has to be in memory as a whole.
 */
final class FieldScanner {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int SMALL_BYTES = 1 << 10;
  private static final int HUGE_BYTES = 1 << 20;
  private static final int END_OF_FILE = -1;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101010101010101L;

  /** A long holds every number of this many digits. */
  private static final int LONG_DIGITS = 18;

  private final InputStream in;
  private final long longestLine;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int position;
  private int limit;
  private long bufferOffset;
  private long lineOffset;
  private boolean lineEnded = true;

  /** A piece is copied here if it has an escape or crosses the buffer's end. */
  private byte[] unescaped = new byte[SMALL_BYTES];

  private byte[] piece = buffer;
  private int pieceStart;
  private int pieceLength;
  private boolean isNull;

  /**
   * @param longestLine a line of more bytes is refused before it fills the heap
   */
  FieldScanner(InputStream in, long longestLine) {
    this.in = in;
    this.longestLine = longestLine;
  }

  /** Skips the rest of the current line. Returns false if no other follows. */
  boolean nextLine() throws IOException {
    // A line break within a value is written as a backslash and an n, so this one ends the line.
    while (!lineEnded && hasByte()) {
      int end = endOfLine();
      lineEnded = end < limit;
      position = Math.min(end + 1, limit);
    }
    lineOffset = bufferOffset + position;
    lineEnded = !hasByte();
    return !lineEnded;
  }

  /** Returns where in the buffer the next line break is, or the buffer's end. */
  private int endOfLine() {
    int at = position;
    for (; at <= limit - Long.BYTES; at += Long.BYTES) {
      long found = firstMatch((long) WORDS.get(buffer, at), '\n');
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    while (at < limit && buffer[at] != '\n') {
      at++;
    }
    return at;
  }

  /** Looks at eight bytes at once. The result's lowest set bit is in the first that matches. */
  private static long firstMatch(long word, int wanted) {
    long differences = word ^ (EACH_BYTE * wanted);
    return (differences - EACH_BYTE) & ~differences & (EACH_BYTE << 7);
  }

  /** Lets go of the room that a huge field took, since its row's consumer needs the heap. */
  void shrink() {
    if (unescaped.length > HUGE_BYTES) {
      unescaped = new byte[SMALL_BYTES];
      piece = buffer;
    }
  }

  boolean hasField() {
    return !lineEnded;
  }

  void readField() throws IOException {
    readPiece(Integer.MAX_VALUE);
  }

  void skipField() throws IOException {
    boolean more = true;
    while (more) {
      more = readPiece(BUFFER_BYTES);
    }
  }

  /**
   * Reads on in the current field. Returns true if the piece is full, in which case the next piece
   * belongs to the same field. That one may be empty.
   */
  boolean readPiece(int mostBytes) throws IOException {
    if (lineEnded) {
      throw new IllegalStateException("A staged line has too few fields");
    }
    isNull = false;
    int end = endOfPlainBytes(mostBytes);
    if (end < limit && end - position < mostBytes && buffer[end] != '\\') {
      setPiece(buffer, position, end - position);
      position = end + 1;
      endField(buffer[end]);
      return false;
    }
    return copyPiece(mostBytes);
  }

  private boolean copyPiece(int mostBytes) throws IOException {
    int length = 0;
    while (length < mostBytes) {
      if (!hasByte()) {
        endField(END_OF_FILE);
        break;
      }
      int plain = endOfPlainBytes(mostBytes - length) - position;
      if (plain > 0) {
        reserve(length + plain);
        System.arraycopy(buffer, position, unescaped, length, plain);
        position += plain;
        length += plain;
      } else if (buffer[position++] == '\\') {
        int escaped = hasByte() ? buffer[position++] : END_OF_FILE;
        isNull = escaped == 'N';
        reserve(length + 1);
        unescaped[length++] = (byte) (escaped == 'n' ? '\n' : escaped == 'r' ? '\r' : escaped);
      } else {
        endField(buffer[position - 1]);
        break;
      }
    }
    setPiece(unescaped, 0, length);
    return length == mostBytes;
  }

  /** Returns where in the buffer the next separator, line break or backslash is, if it is near. */
  private int endOfPlainBytes(int mostBytes) {
    int end = position + Math.min(mostBytes, limit - position);
    int at = position;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(buffer, at);
      long found =
          firstMatch(word, LineBuffer.SEPARATOR) | firstMatch(word, '\n') | firstMatch(word, '\\');
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    for (; at < end; at++) {
      byte next = buffer[at];
      if (next == LineBuffer.SEPARATOR || next == '\n' || next == '\\') {
        return at;
      }
    }
    return end;
  }

  private void endField(int terminator) {
    lineEnded = terminator != LineBuffer.SEPARATOR;
    requireRoom(bufferOffset + position - 1 - lineOffset);
  }

  private void reserve(int bytes) {
    if (bytes > unescaped.length) {
      requireRoom(bytes);
      long doubled = Math.min(longestLine, 2L * unescaped.length);
      unescaped = Arrays.copyOf(unescaped, Math.toIntExact(Math.max(bytes, doubled)));
    }
  }

  private void requireRoom(long lineBytes) {
    if (lineBytes > longestLine) {
      throw StoredRowLimit.exceededByLine();
    }
  }

  private boolean hasByte() throws IOException {
    if (position == limit) {
      bufferOffset += limit;
      position = 0;
      limit = in.readNBytes(buffer, 0, buffer.length);
    }
    return position < limit;
  }

  private void setPiece(byte[] bytes, int start, int length) {
    piece = bytes;
    pieceStart = start;
    pieceLength = length;
  }

  boolean isNull() {
    return isNull;
  }

  int length() {
    return pieceLength;
  }

  char firstLetter() {
    return (char) piece[pieceStart];
  }

  /** Parses the field, without making a text of it if it is a few plain digits. */
  long integer() {
    boolean plain = pieceLength > 0 && pieceLength <= LONG_DIGITS;
    long value = 0;
    for (int i = 0; plain && i < pieceLength; i++) {
      int digit = piece[pieceStart + i] - '0';
      plain = digit >= 0 && digit <= 9;
      value = value * 10 + digit;
    }
    return plain ? value : Long.parseLong(text());
  }

  String text() {
    return new String(piece, pieceStart, pieceLength, StandardCharsets.UTF_8);
  }

  /** The result is valid until the next read. */
  ByteBuffer bytes() {
    return ByteBuffer.wrap(piece, pieceStart, pieceLength);
  }
}
