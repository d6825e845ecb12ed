package io.combline.engine.cascade;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A list of rows in {@link ScratchMemory}. Each row has an address, which is never zero and grows
 * with each row, and a header of fixed size whose fields its user reads and writes.
 */
final class RowLog {
  static final long NONE = 0;

  private static final int FIRST_SEGMENT = 256;
  private static final int LARGEST_SEGMENT = 64 << 20;

  private final ScratchMemory memory;
  private final int headerBytes;
  private final RowBuffers buffers = new RowBuffers();

  /** A row is its length, its header and its values. A segment is filled up to its position. */
  private final List<ByteBuffer> segments = new ArrayList<>();

  RowLog(ScratchMemory memory, int headerBytes) {
    this.memory = memory;
    this.headerBytes = headerBytes;
  }

  long add(@Nullable Object[] values) {
    ByteBuffer bytes = buffers.write(values);
    int length = Integer.BYTES + headerBytes + bytes.remaining();
    ByteBuffer segment = segments.isEmpty() ? null : segments.get(segments.size() - 1);
    if (segment == null || segment.remaining() < length) {
      long usual = segment == null ? FIRST_SEGMENT : 4L * segment.capacity();
      segment = memory.allocate(Math.max(length, (int) Math.min(LARGEST_SEGMENT, usual)));
      segments.add(segment);
    }
    long address = end();
    segment.putInt(length).position(segment.position() + headerBytes).put(bytes);
    return address;
  }

  /** Returns a mark for the present end. */
  long end() {
    int count = segments.size();
    return count == 0 ? NONE : address(count - 1, segments.get(count - 1).position());
  }

  /** Forgets the rows that were added since a mark. */
  void truncate(long mark) {
    int kept = (int) (mark >>> Integer.SIZE);
    segments.subList(kept, segments.size()).clear();
    if (kept > 0) {
      segment(mark).position((int) mark);
    }
  }

  /** Gives the address of each row that was added after a mark, and before this call. */
  void forEachSince(long mark, LongConsumer addresses) {
    long end = end();
    int first = (int) (mark >>> Integer.SIZE) - 1;
    for (int index = Math.max(0, first); index < segments.size(); index++) {
      ByteBuffer segment = segments.get(index);
      int at = index == first ? (int) mark : 0;
      for (; at < segment.position() && address(index, at) < end; at += segment.getInt(at)) {
        addresses.accept(address(index, at));
      }
    }
  }

  @Nullable Object[] values(long address, int count) {
    int start = field(address, headerBytes);
    ByteBuffer segment = segment(address);
    return buffers.read(segment.slice(start, segment.position() - start), count);
  }

  int getInt(long address, int offset) {
    return segment(address).getInt(field(address, offset));
  }

  void putInt(long address, int offset, int value) {
    segment(address).putInt(field(address, offset), value);
  }

  long getLong(long address, int offset) {
    return segment(address).getLong(field(address, offset));
  }

  void putLong(long address, int offset, long value) {
    segment(address).putLong(field(address, offset), value);
  }

  private static long address(int segment, int offset) {
    return (segment + 1L) << Integer.SIZE | offset;
  }

  private ByteBuffer segment(long address) {
    return segments.get((int) (address >>> Integer.SIZE) - 1);
  }

  private static int field(long address, int offset) {
    return (int) address + Integer.BYTES + offset;
  }
}
