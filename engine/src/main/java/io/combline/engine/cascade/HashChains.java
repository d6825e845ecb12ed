package io.combline.engine.cascade;

import java.math.BigInteger;
import java.nio.LongBuffer;

/**
 * A hash table over the rows of a {@link RowLog}. Each bucket is a chain from its newest row to its
 * oldest, through two fields of the rows' headers: the hash, and the address of the next row.
 */
final class HashChains {
  static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;

  /** A buffer holds at most 2 GiB. */
  private static final int MOST_BUCKETS = 1 << 27;

  private static final long UNLINKED = -1;

  private final ScratchMemory memory;
  private final RowLog log;
  private final int hashField;
  private final int nextField;
  private LongBuffer heads;
  private long size;

  /**
   * @param offset where its two fields lie in a row's header
   */
  HashChains(ScratchMemory memory, RowLog log, int offset, long expectedRows) {
    this.memory = memory;
    this.log = log;
    this.hashField = offset;
    this.nextField = offset + Integer.BYTES;
    this.heads = newHeads(expectedRows / 2);
  }

  /** With a prime number of buckets, keys that count up stay neighbours and strides do no harm. */
  private LongBuffer newHeads(long buckets) {
    BigInteger least = BigInteger.valueOf(Math.max(1000, Math.min(MOST_BUCKETS, buckets)));
    return memory.allocate(least.nextProbablePrime().intValue() * Long.BYTES).asLongBuffer();
  }

  /** Makes room for one more row. Every row so far must have been added or left out. */
  void growIfFull() {
    if (size > 3L * heads.capacity() && heads.capacity() < MOST_BUCKETS) {
      heads = newHeads(2 * size);
      log.forEachSince(
          RowLog.NONE,
          row -> {
            if (log.getLong(row, nextField) != UNLINKED) {
              link(row, hash(row));
            }
          });
    }
  }

  void add(long row, int hash) {
    log.putInt(row, hashField, hash);
    link(row, hash);
    size++;
  }

  void leaveOut(long row) {
    log.putLong(row, nextField, UNLINKED);
  }

  private void link(long row, int hash) {
    int bucket = Math.floorMod(hash, heads.capacity());
    log.putLong(row, nextField, heads.get(bucket));
    heads.put(bucket, row);
  }

  int hash(long row) {
    return log.getInt(row, hashField);
  }

  /** Returns the newest row with a hash, or {@link RowLog#NONE}. */
  long first(int hash) {
    return withHash(heads.get(Math.floorMod(hash, heads.capacity())), hash);
  }

  /** Returns the next older row with the same hash, or {@link RowLog#NONE}. */
  long next(long row) {
    return withHash(log.getLong(row, nextField), hash(row));
  }

  private long withHash(long start, int hash) {
    long row = start;
    while (row != RowLog.NONE && hash(row) != hash) {
      row = log.getLong(row, nextField);
    }
    return row;
  }
}
