package io.combline.changes;

import io.combline.changes.HashedRow.Side;
import io.combline.core.ComblineException;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.RowFilter;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.model.ValueHashes;
import io.combline.core.spi.MergeCheck;
import io.combline.core.util.Parallel;
import io.combline.core.util.Spill;
import io.combline.hdfs.FileSetReader;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.function.Consumer;

/**
 * Checks a merge by doing it again, on hashes in place of values. It works out how many rows the
 * input makes and the sum of their hashes, and compares both with the output's. A row whose key is
 * in a staged line is hashed whole, and any other row by its key.
 */
public final class StoredMergeCheck implements MergeCheck {
  /** A hashed row takes about ten times as much heap as disk, so the groups are small. */
  private static final long GROUP_BYTES = 4L << 20;

  private final SourceFolder folder;

  public StoredMergeCheck(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public void require(MergePlan plan, List<Part> written) {
    try (Spill<HashedRow> spill = new Spill<>(HashedRow.FORMAT, GROUP_BYTES)) {
      Totals totals = new Totals(plan.input(), spill);
      totals.compute(
          reader(plan.tableId(), plan.input()),
          reader(plan.tableId(), plan.input().withParts(written)));
      if (!totals.found.matches(totals.expected)) {
        throw ComblineException.outside(
            "Hive wrote %,d rows, which are not the %,d that the base and the staged lines make, so the result is not used.\nLook for failed tasks in HiveServer2's log. The merge is tried again."
                .formatted(totals.found.rows, totals.expected.rows),
            null);
      }
    }
    plan.input().partitioning().ifPresent(by -> requirePeriods(plan, by, written));
  }

  /** A view takes a row's period from its part, so a row in another part would show a wrong one. */
  private void requirePeriods(MergePlan plan, Partitioning by, List<Part> written) {
    StoredKeys keys = new StoredKeys(folder, plan.tableId(), plan.input());
    List<Integer> time = List.of(by.columnId());
    for (Part part : written.stream().filter(Part::hasPeriod).toList()) {
      keys.scan(List.of(part), time)
          .readBase(
              new RowFilter(time, values -> !by.periodOf(values.get(0)).equals(part.period())),
              row -> {
                throw ComblineException.outside(
                    "Hive wrote a row of the period %s into the part for %s, so the result is not used.\nThe merge is tried again."
                        .formatted(by.periodOf(row.values()[0]), part.period()),
                    null);
              });
    }
  }

  private FileSetReader reader(long tableId, TableFileSet fileSet) {
    return new FileSetReader(folder, tableId, fileSet, LongValues.AS_CHECKSUMS);
  }

  /** The number of some rows and the sum of their hashes, neither of which depends on the order. */
  private static final class RowSum {
    private long rows;
    private long hashes;

    void add(long hash) {
      rows++;
      hashes += hash;
    }

    void addWhole(TypedRow row) {
      add(ValueHashes.ofAll(row.values()));
    }

    boolean matches(RowSum other) {
      return rows == other.rows && hashes == other.hashes;
    }
  }

  /** Adds up the rows that one merge should have written, and those that it did write. */
  private static final class Totals {
    private final RowSum expected = new RowSum();
    private final RowSum found = new RowSum();
    private final boolean hasKey;
    private final boolean hasPartialRows;
    private final RowHasher hasher;
    private final KeyFilter changedKeys;
    private final ChangeMap changes;

    /** This takes the lines, and after them the rows of both sides that pass the filter. */
    private final Spill<HashedRow> spill;

    Totals(TableFileSet input, Spill<HashedRow> spill) {
      this.hasKey = !input.schema().key().isEmpty();
      this.hasPartialRows = input.segments().stream().anyMatch(Segment::partial);
      this.hasher = new RowHasher(input.schema(), hasPartialRows);
      this.changedKeys = new KeyFilter(input.unmergedLines());
      this.changes = new ChangeMap(hasKey ? new int[] {0} : new int[0]);
      this.spill = spill;
    }

    void compute(FileSetReader input, FileSetReader output) {
      input.readStaged(
          line -> {
            long key = hasher.hashKey(line);
            changedKeys.add(key);
            spill.add(hasher.hash(Side.STAGING, key, line));
          });
      List<Runnable> sides =
          List.of(
              () -> readBase(input), () -> output.readBase(this::needsValues, sift(Side.OUTPUT)));
      Parallel.forEach(sides, sides.size(), Runnable::run);
      spill.forEachGroup(this::apply, () -> changes.drainInserts(expected::addWhole));
    }

    private void readBase(FileSetReader input) {
      if (hasKey && !hasPartialRows) {
        // Each line replaces or deletes a whole row, so no old value of a changed row matters.
        input.readBaseKeys(sift(Side.BASE));
      } else {
        input.readBase(this::needsValues, sift(Side.BASE));
      }
    }

    /** In a table without a key, only the whole row tells rows apart. */
    private boolean needsValues(TypedRow keyOnly) {
      return !hasKey || changedKeys.mayContain(hasher.hashKey(keyOnly));
    }

    /** Counts the rows that no line can have changed, and spills the others. */
    private Consumer<TypedRow> sift(Side side) {
      RowSum sum = sumOf(side);
      return row -> {
        long key = hasher.hashKey(row);
        if (changedKeys.mayContain(key)) {
          spill.add(hasher.hash(side, key, row));
        } else {
          sum.add(key);
        }
      };
    }

    private void apply(HashedRow hashed) {
      TypedRow row = hashed.asRow();
      if (hashed.side() == Side.STAGING) {
        changes.add(changes.changeOf(row));
      } else if (!changes.contains(changes.keyOf(row))) {
        // The filter mistook this row for a changed one.
        sumOf(hashed.side()).add(hashed.key());
      } else if (hashed.side() == Side.BASE) {
        changes.applyTo(row, expected::addWhole);
      } else {
        found.addWhole(row);
      }
    }

    private RowSum sumOf(Side side) {
      return side == Side.OUTPUT ? found : expected;
    }
  }
}
