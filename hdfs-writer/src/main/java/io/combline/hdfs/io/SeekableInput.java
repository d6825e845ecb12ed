package io.combline.hdfs.io;

import java.io.IOException;
import java.io.InputStream;

/** An open file that can be read from any offset. */
public abstract class SeekableInput extends InputStream {
  private static final int SMALL_BYTES = 1 << 20;

  /**
   * Reads a small file into memory, since each seek in a remote file costs a new request. The file
   * must be at its start. A larger one is returned as it is.
   */
  public SeekableInput inMemoryIfSmall(long expectedBytes) throws IOException {
    if (expectedBytes >= SMALL_BYTES) {
      return this;
    }
    byte[] start = readNBytes(SMALL_BYTES);
    if (start.length < SMALL_BYTES) {
      return new MemoryInput(start);
    }
    seek(0);
    return this;
  }

  /** The offset of the next byte that will be read. */
  public abstract long position() throws IOException;

  public abstract void seek(long position) throws IOException;

  @Override
  public abstract int read(byte[] buffer, int offset, int length) throws IOException;

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }
}
