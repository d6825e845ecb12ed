package io.combline.engine.verify;

import io.combline.core.model.BucketSums;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.RowSink;
import io.combline.core.util.Spill;
import java.util.BitSet;
import java.util.function.Consumer;

/**
 * Compares the sums of a table's buckets in the source and in its view, so that only the buckets
 * that differ need a {@link Comparison} of their rows.
 */
final class BucketComparison {
  /** A query that names more buckets would take too long to compile. */
  private static final int MOST_NAMED_BUCKETS = 4000;

  private final BucketSums inSource;
  private final BitSet equal = new BitSet();
  private final BitSet inLog = new BitSet();

  BucketComparison(TableFileSet table) {
    this.inSource = new BucketSums(table);
  }

  int buckets() {
    return inSource.size();
  }

  void addSourceRow(RowDigest row) {
    inSource.add(row.bucket(), 1, row.hash());
  }

  void addChange(RowDigest line) {
    inLog.set(line.bucket());
  }

  /**
   * Reads the view's rows in the buckets that differ. Returns false, and reads nothing, if those
   * are so many that all rows should be read.
   */
  boolean readDiffering(QueryEngine.SummedView view, RowSink sink) {
    BitSet differing = inSource.bucketsDifferingFrom(view.sums());
    if (differing.cardinality() > Math.min(MOST_NAMED_BUCKETS, buckets() / 2)) {
      return false;
    }
    if (!differing.isEmpty()) {
      view.read(differing, sink);
    }
    equal.set(0, buckets());
    equal.andNot(differing);
    return true;
  }

  /** Has the comparison take the rows that the sums have not settled, and count the others. */
  void compare(Spill<RowDigest> digests, Comparison comparison) {
    BitSet settled = (BitSet) equal.clone();
    settled.andNot(inLog);
    comparison.countEqual(settled.stream().mapToLong(inSource::rows).sum());
    if (equal.isEmpty()) {
      digests.forEachGroup(comparison);
    } else if (settled.cardinality() < buckets()) {
      try (Spill<RowDigest> rest = digests.mapMulti(this::passUnsettled)) {
        rest.forEachGroup(comparison);
      }
    }
  }

  /**
   * An equal bucket's rows were not read from the view. If the log has changed one of them, they
   * stand for both sides, so that the changed one is left out as in any other bucket.
   */
  private void passUnsettled(RowDigest digest, Consumer<RowDigest> rest) {
    if (digest.side() != RowDigest.Side.SOURCE || !equal.get(digest.bucket())) {
      rest.accept(digest);
    } else if (inLog.get(digest.bucket())) {
      rest.accept(digest);
      rest.accept(digest.on(RowDigest.Side.COPY));
    }
  }
}
