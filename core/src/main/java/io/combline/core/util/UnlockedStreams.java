package io.combline.core.util;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Buffered streams for one thread at a time. The JDK's own take a lock for every call, and a data
 * stream makes a call for each byte of an int, so locking would cost more than the I/O.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class UnlockedStreams {
  private static final int BUFFER_BYTES = 1 << 15;

  private UnlockedStreams() {}

  static OutputStream buffer(OutputStream target) {
    return new BufferedOutputStream(target, BUFFER_BYTES) {
      @Override
      public void write(int next) throws IOException {
        if (count < buf.length) {
          buf[count++] = (byte) next;
        } else {
          super.write(next);
        }
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length <= buf.length - count) {
          System.arraycopy(bytes, offset, buf, count, length);
          count += length;
        } else {
          super.write(bytes, offset, length);
        }
      }
    };
  }

  static InputStream buffer(InputStream source) {
    return new BufferedInputStream(source, BUFFER_BYTES) {
      @Override
      public int read() throws IOException {
        return pos < count ? buf[pos++] & 0xFF : super.read();
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        if (length > count - pos) {
          return super.read(into, offset, length);
        }
        System.arraycopy(buf, pos, into, offset, length);
        pos += length;
        return length;
      }
    };
  }
}
