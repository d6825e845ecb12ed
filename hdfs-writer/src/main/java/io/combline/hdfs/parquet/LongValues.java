package io.combline.hdfs.parquet;

import io.combline.core.model.ColumnType;
import io.combline.hdfs.staging.LineBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.parquet.io.api.Binary;

/**
 * Replaces a long value's text by its length and checksum, for readers that only compare values. A
 * row of any size then fits in memory.
 */
public final class LongValues {
  private static final int LONGEST_BYTES = 1 << 15;

  private LongValues() {}

  private static String abbreviation(long bytes, CRC32C checksum) {
    return bytes + " bytes with the checksum " + checksum.getValue();
  }

  public static String text(String value) {
    return text(ColumnType.of(ColumnType.Kind.STRING), Binary.fromString(value));
  }

  /** The text of a value in Parquet, as it would be in an abbreviated staging line. */
  static String text(ColumnType type, Object value) {
    if (!(value instanceof Binary binary)) {
      return ParquetRows.text(type, value);
    }
    boolean base64 = type.kind() == ColumnType.Kind.BINARY;
    long bytes = base64 ? (binary.length() + 2L) / 3 * 4 : binary.length();
    if (bytes <= LONGEST_BYTES) {
      return ParquetRows.text(type, value);
    }
    CRC32C checksum = new CRC32C();
    OutputStream checked = new CheckedOutputStream(OutputStream.nullOutputStream(), checksum);
    try (OutputStream out = base64 ? Base64.getEncoder().wrap(checked) : checked) {
      binary.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return abbreviation(bytes, checksum);
  }

  public static InputStream abbreviateLines(InputStream lines) {
    return new AbbreviatedLines(lines);
  }

  /** Passes on staging lines a field at a time. */
  private static final class AbbreviatedLines extends InputStream {
    private final InputStream in;
    private final ByteBuffer input = ByteBuffer.allocate(1 << 16).limit(0);

    /** It holds a field that is just short enough even if every byte of it is escaped. */
    private final ByteBuffer field = ByteBuffer.allocate(2 * LONGEST_BYTES + 1).limit(0);

    private final ByteBuffer unescaped = ByteBuffer.allocate(LONGEST_BYTES);
    private final CRC32C checksum = new CRC32C();

    AbbreviatedLines(InputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return field.hasRemaining() || nextField() ? field.get() & 0xFF : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int done = 0;
      while (done < length && (field.hasRemaining() || nextField())) {
        int count = Math.min(length - done, field.remaining());
        field.get(into, offset + done, count);
        done += count;
      }
      return done == 0 && length > 0 ? -1 : done;
    }

    /** False at the end of the file. */
    private boolean nextField() throws IOException {
      field.clear();
      unescaped.clear();
      checksum.reset();
      long bytes = 0;
      int next = nextByte();
      for (; next >= 0 && next != LineBuffer.SEPARATOR && next != '\n'; next = nextByte()) {
        boolean kept = ++bytes <= LONGEST_BYTES;
        if (next == '\\') {
          next = nextByte();
          if (kept) {
            field.put((byte) '\\').put((byte) next);
          }
          next = next == 'n' ? '\n' : next == 'r' ? '\r' : next;
        } else if (kept) {
          field.put((byte) next);
        }
        if (!unescaped.put((byte) next).hasRemaining()) {
          checksum.update(unescaped.flip());
          unescaped.clear();
        }
      }
      if (bytes > LONGEST_BYTES) {
        checksum.update(unescaped.flip());
        field.clear().put(abbreviation(bytes, checksum).getBytes(StandardCharsets.US_ASCII));
      }
      if (next >= 0) {
        field.put((byte) next);
      }
      return field.flip().hasRemaining();
    }

    private int nextByte() throws IOException {
      if (!input.hasRemaining()) {
        input.clear().limit(in.readNBytes(input.array(), 0, input.capacity()));
      }
      return input.hasRemaining() ? input.get() & 0xFF : -1;
    }
  }
}
