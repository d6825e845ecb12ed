package io.combline.hdfs.parquet;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Holds the pages of one row group. They live too long to die young, so in new arrays the garbage
 * collector would copy each of them twice. Here they lie in arrays that all writers use again.
 */
final class PageMemory implements ByteBufferAllocator {
  /** An array holds four full pages. */
  static final int ARRAY_BYTES = 4 << 20;

  /** The references are weak, so that a process that has finished copying gets its heap back. */
  private static final Queue<WeakReference<byte[]>> UNUSED = new ConcurrentLinkedQueue<>();

  private final List<byte[]> held = new ArrayList<>();
  private ByteBuffer free = ByteBuffer.allocate(0);
  private byte @Nullable [] scratch;

  @Override
  public ByteBuffer allocate(int size) {
    if (size > ARRAY_BYTES / 2) {
      return ByteBuffer.allocate(size);
    }
    if (free.remaining() < size) {
      free = ByteBuffer.wrap(take());
    }
    ByteBuffer page = free.slice(free.position(), size);
    free.position(free.position() + size);
    return page;
  }

  /** Returns a whole array, which the next call may return again. */
  byte[] scratch() {
    if (scratch == null) {
      scratch = take();
    }
    return scratch;
  }

  private byte[] take() {
    byte[] array = null;
    while (array == null) {
      WeakReference<byte[]> unused = UNUSED.poll();
      array = unused == null ? new byte[ARRAY_BYTES] : unused.get();
    }
    held.add(array);
    return array;
  }

  /** Gives up all that has been handed out. */
  void clear() {
    held.forEach(array -> UNUSED.add(new WeakReference<>(array)));
    held.clear();
    free = ByteBuffer.allocate(0);
    scratch = null;
  }

  @Override
  public void release(ByteBuffer page) {}

  @Override
  public boolean isDirect() {
    return false;
  }
}
