package io.combline.engine.cascade;

import io.combline.core.spi.ValueCodec;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Lets the {@link ValueCodec} work on buffers. It reuses its streams, and serves one thread at a
 * time.
 */
final class RowBuffers {
  private static final int USUAL_BYTES = 1 << 10;

  private final ByteBuffer usual = ByteBuffer.allocate(USUAL_BYTES);
  private ByteBuffer buffer = usual;

  private final DataOutputStream out =
      new DataOutputStream(
          new OutputStream() {
            @Override
            public void write(int next) {
              reserve(1).put((byte) next);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
              reserve(length).put(bytes, offset, length);
            }
          });

  private final DataInputStream in =
      new DataInputStream(
          new InputStream() {
            @Override
            public int read() {
              return buffer.get() & 0xFF;
            }

            @Override
            public int read(byte[] into, int offset, int length) {
              buffer.get(into, offset, length);
              return length;
            }
          });

  /** The result is valid until the next call. */
  ByteBuffer write(@Nullable Object[] values) {
    buffer = usual.clear();
    try {
      ValueCodec.write(values, out);
      return buffer.flip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      buffer = usual;
    }
  }

  private ByteBuffer reserve(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(buffer.position() * 2 + bytes + USUAL_BYTES).put(buffer.flip());
    }
    return buffer;
  }

  @Nullable Object[] read(ByteBuffer row, int count) {
    buffer = row;
    try {
      return ValueCodec.read(count, in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      buffer = usual;
    }
  }
}
