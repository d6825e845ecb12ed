package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.core.Content;
import io.combline.core.MergePlan;
import io.combline.core.Part;
import io.combline.core.Segment;
import io.combline.core.Spill;
import io.combline.hdfs.ContentReader;
import io.combline.hdfs.SourceFolder;
import io.combline.hdfs.StoredRow;
import java.util.BitSet;
import java.util.List;

/**
 * Proves that a merge wrote exactly the rows that its input makes. It works out their number and
 * the sum of their hashes by itself, and compares those with the output's. A row that a staged line
 * may have changed is hashed whole, and any other by its key.
 */
final class MergeCheck {
  /** The filter of changed keys has this many bits for each line, which lets few others through. */
  private static final int FILTER_BITS_PER_LINE = 32;

  private static final int MOST_FILTER_BITS = 1 << 27;

  /** Some rows, in no order. */
  private static final class Total {
    private long rows;
    private long hashes;

    void add(long hash, long times) {
      rows += times;
      hashes += hash * times;
    }
  }

  private final RowHashes hashes;
  private final int filterBits;
  private final BitSet changedKeys;

  private MergeCheck(Content input) {
    this.hashes =
        new RowHashes(input.schema(), input.segments().stream().anyMatch(Segment::partial));
    this.filterBits =
        (int) Math.min(MOST_FILTER_BITS, 1 + input.unmergedLines() * FILTER_BITS_PER_LINE);
    this.changedKeys = new BitSet(filterBits);
  }

  /**
   * Throws unless the written parts are right.
   *
   * @throws DamagedFileException if a file of the input is not as it was committed
   */
  static void require(SourceFolder folder, MergePlan plan, List<Part> written) {
    Content input = plan.input();
    MergeCheck check = new MergeCheck(input);
    Total expected = check.expected(new ContentReader(folder, plan.tableId(), input));
    Total found = new Total();
    new ContentReader(folder, plan.tableId(), input.withParts(written))
        .abbreviatedBase(check::isHashedWhole, row -> found.add(check.hashOf(row), 1));
    if (found.rows != expected.rows || found.hashes != expected.hashes) {
      throw ComblineException.outside(
          "Hive wrote %,d rows, which are not the %,d that the base and the staged lines make, so the result is not used.\nLook for failed tasks in HiveServer2's log. The merge is tried again."
              .formatted(found.rows, expected.rows),
          null);
    }
  }

  private Total expected(ContentReader input) {
    Total total = new Total();
    try (Spill<RowHashes.Change> changes = new Spill<>(RowHashes.FORMAT)) {
      input.abbreviatedStaged(
          line -> {
            RowHashes.Change change = hashes.of(line.op(), line);
            changedKeys.set(bitOf(change.key()));
            changes.add(change);
          });
      input.abbreviatedBase(
          this::isHashedWhole,
          row -> {
            if (mayHaveChanged(row)) {
              changes.add(hashes.of(RowHashes.BASE, row));
            } else {
              total.add(hashes.keyOf(row), 1);
            }
          });
      changes.forEachGroup(hashes.reducer(total::add));
    }
    return total;
  }

  /** Without a key, the whole row is what tells rows apart. */
  private boolean isHashedWhole(StoredRow keyOnly) {
    return !hashes.hasKey() || mayHaveChanged(keyOnly);
  }

  private boolean mayHaveChanged(StoredRow row) {
    return changedKeys.get(bitOf(hashes.keyOf(row)));
  }

  private long hashOf(StoredRow row) {
    return mayHaveChanged(row) ? hashes.of(RowHashes.BASE, row).rowHash() : hashes.keyOf(row);
  }

  private int bitOf(long keyHash) {
    return Math.floorMod(keyHash, filterBits);
  }
}
