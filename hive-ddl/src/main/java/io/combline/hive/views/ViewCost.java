package io.combline.hive.views;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.hive.sql.StoredField;
import java.util.List;

/**
 * Estimates what a live view reads besides its base, as a share of what it may read before its
 * table is merged. Each cost is given as the number of staged lines that take Hive as long. The
 * benchmark {@code merge-cycle} times a sum at a full share.
 */
public final class ViewCost {
  private static final long BYTES_PER_LINE = 500;
  private static final long LINES_PER_FILE = 250;
  private static final long LINES_PER_TABLE = 60_000;

  /** A merge waits until it rewrites no more than this many rows for each line. */
  private static final long REWRITTEN_ROWS_PER_LINE = 25;

  /** Merging fewer lines would save a query only a fraction of a second. */
  private static final long LOWEST_LIMIT = 160_000;

  /** The changed keys must fit a map join, also while their merge runs. */
  private static final long HIGHEST_LIMIT = 3_000_000;

  /** The time to compile a query grows with its tables, however few rows they have. */
  private static final long MOST_EXTRA_TABLES = 8;

  private static final long MAP_JOIN_BYTES = 256L << 20;
  private static final long MAP_JOIN_ENTRY_BYTES = 64;

  private ViewCost() {}

  /** Returns the share, which is 1 or more if the table should be merged. */
  public static double of(TableFileSet fileSet) {
    long affordable = rewrittenRows(fileSet) / REWRITTEN_ROWS_PER_LINE;
    double limit = Math.max(LOWEST_LIMIT, Math.min(affordable, HIGHEST_LIMIT));
    double lines =
        fileSet.segments().stream().mapToLong(ViewCost::inLines).sum()
            + extraTables(fileSet) * Math.max(LINES_PER_TABLE, limit / MOST_EXTRA_TABLES);
    return lines / limit;
  }

  /** Whether the changed keys, and for partial rows their values, surely fit in a task's memory. */
  public static boolean fitsMapJoin(TableFileSet fileSet) {
    long bytes = fileSet.segments().stream().mapToLong(Segment::bytes).sum();
    List<Column> key = fileSet.schema().keyColumns();
    boolean smallKey =
        !key.isEmpty() && key.stream().map(StoredField::of).allMatch(StoredField::isNumeric);
    int copies = fileSet.segments().stream().anyMatch(Segment::partial) ? 3 : smallKey ? 0 : 1;
    return fileSet.unmergedLines() * MAP_JOIN_ENTRY_BYTES + copies * bytes <= MAP_JOIN_BYTES;
  }

  /** A merge keeps the parts of the newest version that lie below every staged key. */
  private static long rewrittenRows(TableFileSet fileSet) {
    return fileSet.baseRows()
        - UntouchedParts.of(fileSet).parts().stream()
            .filter(part -> part.version() == fileSet.newest().number())
            .mapToLong(Part::rows)
            .sum();
  }

  private static long inLines(Segment segment) {
    return segment.lines()
        + segment.bytes() / BYTES_PER_LINE
        + segment.files().size() * LINES_PER_FILE;
  }

  /** Counts the staging tables that the view reads besides that of the newest version. */
  private static long extraTables(TableFileSet fileSet) {
    return fileSet.segments().stream()
        .mapToInt(Segment::version)
        .filter(version -> version != fileSet.newest().number())
        .distinct()
        .count();
  }
}
