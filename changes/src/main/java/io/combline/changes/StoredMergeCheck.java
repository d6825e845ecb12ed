package io.combline.changes;

import io.combline.core.ComblineException;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableFileSet;
import io.combline.core.util.Parallel;
import io.combline.core.util.Spill;
import io.combline.hdfs.FileSetReader;
import io.combline.hdfs.io.SourceFolder;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Proves that a merge wrote exactly the rows that its input makes. It works out their number and
 * the sum of their hashes by itself, and compares those with the output's. A row that a staged line
 * names is hashed whole, and any other by its key.
 */
public final class StoredMergeCheck implements io.combline.core.spi.MergeCheck {
  private final SourceFolder folder;

  public StoredMergeCheck(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public void require(MergePlan plan, List<Part> written) {
    RowHashes.Total expected = new RowHashes.Total();
    RowHashes.Total found = new RowHashes.Total();
    try (Spill<RowHashes.Change> changes = new Spill<>(RowHashes.FORMAT)) {
      Run check = new Run(plan.input(), changes);
      FileSetReader input = new FileSetReader(folder, plan.tableId(), plan.input());
      FileSetReader output =
          new FileSetReader(folder, plan.tableId(), plan.input().withParts(written));
      input.abbreviatedStaged(check::addLine);
      List<Runnable> sides =
          List.of(
              () -> check.readBase(input, expected),
              () ->
                  output.abbreviatedBase(check::needsValues, check.rows(RowHashes.OUTPUT, found)));
      Parallel.forEach(sides, sides.size(), Runnable::run);
      changes.forEachGroup(check.hashes.reducer(expected, found));
    }
    if (!found.matches(expected)) {
      throw ComblineException.outside(
          "Hive wrote %,d rows, which are not the %,d that the base and the staged lines make, so the result is not used.\nLook for failed tasks in HiveServer2's log. The merge is tried again."
              .formatted(found.rows(), expected.rows()),
          null);
    }
  }

  private static final class Run {
    /**
     * The filter of changed keys has this many bits for each line, which lets few others through.
     */
    private static final int FILTER_BITS_PER_LINE = 32;

    private static final int MOST_FILTER_BITS = 1 << 27;

    private final RowHashes hashes;
    private final int filterBits;
    private final BitSet changedKeys;

    /** The lines, and after them the rows of both sides whose keys pass the filter. */
    private final Spill<RowHashes.Change> changes;

    private Run(TableFileSet input, Spill<RowHashes.Change> changes) {
      this.hashes =
          new RowHashes(input.schema(), input.segments().stream().anyMatch(Segment::partial));
      this.filterBits =
          (int) Math.min(MOST_FILTER_BITS, 1 + input.unmergedLines() * FILTER_BITS_PER_LINE);
      this.changedKeys = new BitSet(filterBits);
      this.changes = changes;
    }

    private void addLine(StoredRow line) {
      RowHashes.Change change = hashes.of(line.op(), line);
      changedKeys.set(bitOf(change.key()));
      changes.add(change);
    }

    private void readBase(FileSetReader input, RowHashes.Total expected) {
      if (hashes.replacesWholeRows()) {
        input.abbreviatedKeys(rows(RowHashes.BASE, expected));
      } else {
        input.abbreviatedBase(this::needsValues, rows(RowHashes.BASE, expected));
      }
    }

    private Consumer<StoredRow> rows(char side, RowHashes.Total unchanged) {
      return row -> {
        long key = hashes.keyOf(row);
        if (changedKeys.get(bitOf(key))) {
          changes.add(hashes.of(side, row));
        } else {
          unchanged.add(key, 1);
        }
      };
    }

    /** Without a key, the whole row is what tells rows apart. */
    private boolean needsValues(StoredRow keyOnly) {
      return !hashes.hasKey() || changedKeys.get(bitOf(hashes.keyOf(keyOnly)));
    }

    private int bitOf(long keyHash) {
      return Math.floorMod(keyHash, filterBits);
    }
  }
}
