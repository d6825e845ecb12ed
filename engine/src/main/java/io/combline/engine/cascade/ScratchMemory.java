package io.combline.engine.cascade;

import io.combline.core.util.TemporaryFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * Memory outside the heap, which the operating system moves to disk as it sees fit. It lies in a
 * temporary file without a name, so nothing can alter it and nothing outlives the process.
 */
final class ScratchMemory implements AutoCloseable {
  /** A buffer up to this size is on the heap, so that a small table needs no file. */
  private static final int SMALL_BYTES = 16 << 10;

  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 20);

  private @Nullable FileChannel file;
  private long size;

  /** Returns a buffer of zeros, which must not be used after {@link #close}. */
  ByteBuffer allocate(int bytes) {
    ByteBuffer buffer = bytes <= SMALL_BYTES ? ByteBuffer.allocate(bytes) : map(bytes);
    return buffer.order(ByteOrder.nativeOrder());
  }

  private ByteBuffer map(int bytes) {
    if (file == null) {
      file = TemporaryFiles.open("combline-index");
    }
    try {
      // A full disk must fail here, since a write to mapped memory cannot report it.
      for (int done = 0; done < bytes; ) {
        done += file.write(ZEROS.slice(0, Math.min(ZEROS.capacity(), bytes - done)), size + done);
      }
      ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, size, bytes);
      size += bytes;
      return mapped;
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  /** Truncating frees the disk at once, where closing would wait for the garbage collector. */
  @Override
  public void close() {
    try (FileChannel open = file) {
      if (open != null && open.isOpen()) {
        open.truncate(0);
      }
    } catch (IOException e) {
      // The file is gone with its last mapping, at the latest.
    }
  }
}
