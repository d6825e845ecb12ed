package io.combline.hdfs.io;

import java.io.IOException;
import java.io.InputStream;

/** An open file that can be read from any offset. */
public abstract class SeekableInput extends InputStream {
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
