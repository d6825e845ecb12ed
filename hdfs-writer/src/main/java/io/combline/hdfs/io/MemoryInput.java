package io.combline.hdfs.io;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A file whose bytes are all in memory. */
final class MemoryInput extends SeekableInput {
  private final ByteBuffer bytes;

  MemoryInput(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes);
  }

  @Override
  public long position() {
    return bytes.position();
  }

  @Override
  public void seek(long position) throws IOException {
    if (position < 0 || position > bytes.limit()) {
      throw new EOFException(
          "Cannot seek to " + position + " in a file of " + bytes.limit() + " bytes");
    }
    bytes.position((int) position);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    if (length > 0 && !bytes.hasRemaining()) {
      return -1;
    }
    int count = Math.min(length, bytes.remaining());
    bytes.get(buffer, offset, count);
    return count;
  }
}
