package io.combline.changes;

import io.combline.core.spi.ValueCodec;
import io.combline.core.util.TemporaryFiles;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/**
 * Maps keys to numbers that are not negative. It holds the keys as bytes, so that an INT key takes
 * under 20 of them where a map would take 100. All its keys must have the same number of values.
 */
public final class KeyTable {
  public static final int ABSENT = -1;

  private static final int FIRST_ROOM = 1 << 12;

  /** An entry is the offset of the next one in its chain, its number and then its key. */
  private static final int NUMBER_FIELD = Integer.BYTES;

  private static final int KEY_FIELD = 2 * Integer.BYTES;
  private static final int END_OF_CHAIN = 0;

  private final int buckets;
  private final long memoryBytes;
  private final KeyBytes sought = new KeyBytes();

  /** This has the offset of each bucket's first entry, and after those the entries. */
  private ByteBuffer table;

  /**
   * @param memoryBytes the table takes no new key once it has this size
   */
  public KeyTable(long expectedKeys, long memoryBytes) {
    // With a prime number of buckets, keys that count up stay neighbours and strides do no harm.
    long least = Math.max(100, Math.min(expectedKeys / 2, memoryBytes / 32));
    this.buckets = BigInteger.valueOf(least).nextProbablePrime().intValue();
    this.memoryBytes = memoryBytes;
    this.table = allocate(buckets * Integer.BYTES + FIRST_ROOM).position(buckets * Integer.BYTES);
  }

  private static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
  }

  public int bytes() {
    return table.position();
  }

  public boolean isFull() {
    return bytes() >= memoryBytes;
  }

  /** Returns a key's number, or {@link #ABSENT}. */
  public int get(RowKey key) {
    int entry = find(key, bucket(key));
    return entry == END_OF_CHAIN ? ABSENT : table.getInt(entry + NUMBER_FIELD);
  }

  /**
   * Gives a key a number, unless the key is new and the table is full. Returns its last number, or
   * {@link #ABSENT}.
   */
  public int put(RowKey key, int number) {
    int bucket = bucket(key);
    int entry = find(key, bucket);
    if (entry != END_OF_CHAIN) {
      int last = table.getInt(entry + NUMBER_FIELD);
      table.putInt(entry + NUMBER_FIELD, number);
      return last;
    }
    if (!isFull()) {
      reserve(KEY_FIELD + sought.length);
      int first = table.getInt(bucket);
      table.putInt(bucket, table.position());
      table.putInt(first).putInt(number).put(sought.bytes, 0, sought.length);
    }
    return ABSENT;
  }

  private int bucket(RowKey key) {
    return Math.floorMod(key.hashCode(), buckets) * Integer.BYTES;
  }

  private int find(RowKey key, int bucket) {
    sought.encode(key);
    int entry = table.getInt(bucket);
    while (entry != END_OF_CHAIN && !hasSoughtKey(entry)) {
      entry = table.getInt(entry);
    }
    return entry;
  }

  /** No key's bytes are the start of another's, so an entry needs no length. */
  private boolean hasSoughtKey(int entry) {
    for (int i = 0; i < sought.length; i++) {
      if (table.get(entry + KEY_FIELD + i) != sought.bytes[i]) {
        return false;
      }
    }
    return true;
  }

  private void reserve(int length) {
    if (table.remaining() < length) {
      long room = Math.min(memoryBytes, 2L * table.capacity()) + length;
      table = allocate(Math.toIntExact(room)).put(table.flip());
    }
  }

  /**
   * Moves the table from the heap to the end of a temporary file. It can then only be read, and
   * only while the file keeps its length.
   */
  public void moveTo(FileChannel file) {
    try {
      long start = file.size();
      int bytes = bytes();
      // Java copies all that one call writes to native memory, and keeps that for the thread.
      for (int done = 0; done < bytes; ) {
        done += file.write(table.slice(done, Math.min(1 << 20, bytes - done)), start + done);
      }
      table =
          file.map(FileChannel.MapMode.READ_ONLY, start, bytes)
              .order(table.order())
              .position(bytes);
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  /** The bytes of one key at a time. */
  private static final class KeyBytes extends OutputStream {
    private final DataOutputStream out = new DataOutputStream(this);
    private byte[] bytes = new byte[64];
    private int length;

    void encode(RowKey key) {
      length = 0;
      try {
        ValueCodec.write(key.array(), out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void write(int next) {
      reserve(1);
      bytes[length++] = (byte) next;
    }

    @Override
    public void write(byte[] more, int offset, int count) {
      reserve(count);
      System.arraycopy(more, offset, bytes, length, count);
      length += count;
    }

    private void reserve(int count) {
      if (bytes.length - length < count) {
        bytes = Arrays.copyOf(bytes, 2 * length + count);
      }
    }
  }
}
