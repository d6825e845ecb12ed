package io.combline.core.model;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A table's rows, divided into buckets by their keys, with each bucket's number of rows and the sum
 * of their 64-bit hashes. Where two sides have the same sums, they have the same rows.
 */
public final class BucketSums {
  /** This many neighbouring integer keys share a bucket, since changes often go to neighbours. */
  public static final int ROWS_PER_BUCKET = 256;

  private static final int MOST_BUCKETS = 1 << 15;
  private static final int COLUMNS_WITHOUT_KEY = 3;

  private final long[] rows;
  private final long[] hashes;

  /** Starts with empty buckets, as many as suit the table's size. */
  public BucketSums(TableFileSet table) {
    int size = (int) Math.min(MOST_BUCKETS, 1 + table.estimatedRows() / ROWS_PER_BUCKET);
    this.rows = new long[size];
    this.hashes = new long[size];
  }

  /** Returns the columns that decide a row's bucket. */
  public static List<Column> columns(TableSchema table) {
    return table.key().isEmpty()
        ? table.columns().stream().limit(COLUMNS_WITHOUT_KEY).toList()
        : table.keyColumns();
  }

  public int size() {
    return rows.length;
  }

  public void add(int bucket, long moreRows, long sumOfHashes) {
    rows[bucket] += moreRows;
    hashes[bucket] += sumOfHashes;
  }

  public long rows(int bucket) {
    return rows[bucket];
  }

  public BitSet bucketsDifferingFrom(BucketSums other) {
    return IntStream.range(0, size())
        .filter(
            bucket -> rows[bucket] != other.rows[bucket] || hashes[bucket] != other.hashes[bucket])
        .collect(BitSet::new, BitSet::set, BitSet::or);
  }
}
