package io.combline.changes;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.util.Spill;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Divides a merge's input among ranges of keys, in temporary files, so that only one new part is
 * open at a time. The ranges are numbered in the order of their keys, and are taken in that order.
 *
 * <p>It holds only a window of ranges at a time, and ignores the rows of the others. That limits
 * the open files.
 */
final class RangeSpills implements AutoCloseable {
  private static final int WINDOW = 64;

  private final TableSchema table;
  private final List<Column> columns;
  private final int[] places;
  private final List<SortKey> splitPoints;
  private final NetChangeFormat format;
  private final NavigableMap<Integer, Range> ranges = new TreeMap<>();
  private int firstUntaken;
  private int windowEnd;
  private long baseRows;

  /** The lines and the rows of the base that one range has so far. */
  private final class Range {
    final Spill<NetChange> lines = new Spill<>(format, Long.MAX_VALUE);
    final Spill<NetChange> base = new Spill<>(format, Long.MAX_VALUE);
    long lineCount;

    MergedRows rows() {
      return new MergedRows(table, lineCount, sink -> read(lines, sink), sink -> read(base, sink));
    }

    void close() {
      try (lines) {
        base.close();
      }
    }
  }

  /**
   * @param splitPoints in order, the key at which each range after the first begins
   */
  RangeSpills(TableFileSet fileSet, List<List<String>> splitPoints) {
    this.table = fileSet.schema();
    this.columns = SortKey.columns(fileSet);
    this.places = columns.stream().mapToInt(table.columns()::indexOf).toArray();
    this.splitPoints = splitPoints.stream().map(key -> new SortKey(columns, key)).toList();
    this.format = new NetChangeFormat(table);
  }

  /**
   * Moves on to the next ranges, once all before them are taken. Returns false if there are none.
   */
  boolean nextWindow() {
    windowEnd = firstUntaken + WINDOW;
    return firstUntaken <= splitPoints.size();
  }

  /** Takes the next line in the log's order. */
  void addLine(TypedRow line) {
    Range range = rangeOf(line);
    if (range != null) {
      range.lines.add(asChange(line));
      range.lineCount++;
    }
  }

  void addBaseRow(TypedRow row) {
    Range range = rangeOf(row);
    if (range != null) {
      range.base.add(asChange(row));
      baseRows++;
    }
  }

  /** Returns how many rows of the base it has not ignored, in all windows. */
  long baseRows() {
    return baseRows;
  }

  /** The file keeps only the row, and its reader needs nothing else. */
  private static NetChange asChange(TypedRow row) {
    return new NetChange(RowKey.of(), row, 0);
  }

  static void read(Spill<NetChange> file, Consumer<TypedRow> sink) {
    file.forEachGroup(change -> sink.accept(change.row()), () -> {});
  }

  private @Nullable Range rangeOf(TypedRow row) {
    int number = numberOf(SortKey.ofValues(columns, RowKey.ofRow(row.values(), places).array()));
    return number < firstUntaken || number >= windowEnd
        ? null
        : ranges.computeIfAbsent(number, unused -> new Range());
  }

  private int numberOf(SortKey key) {
    int found = Collections.binarySearch(splitPoints, key);
    return found >= 0 ? found + 1 : -found - 1;
  }

  /** Returns the parts that may have a row in this window, in the order of their lowest keys. */
  List<Part> inWindow(List<Part> parts) {
    return parts.stream()
        .filter(part -> firstRangeOf(part) < windowEnd && lastRangeOf(part) >= firstUntaken)
        .sorted(Comparator.comparingInt(this::firstRangeOf))
        .toList();
  }

  private int firstRangeOf(Part part) {
    return part.lowest().size() < columns.size()
        ? 0
        : numberOf(new SortKey(columns, part.lowest()));
  }

  private int lastRangeOf(Part part) {
    return part.highest().size() < columns.size()
        ? splitPoints.size()
        : numberOf(new SortKey(columns, part.highest()));
  }

  /** Gives the rows of each range that lies below a part of this window. */
  void takeBelow(Part part, Consumer<MergedRows> sink) {
    takeBelow(Math.max(firstUntaken, firstRangeOf(part)), sink);
  }

  /** Gives the rows of each range that is left in this window. */
  void takeRest(Consumer<MergedRows> sink) {
    takeBelow(windowEnd, sink);
  }

  private void takeBelow(int number, Consumer<MergedRows> sink) {
    firstUntaken = number;
    while (!ranges.isEmpty() && ranges.firstKey() < number) {
      Range range = ranges.pollFirstEntry().getValue();
      try {
        sink.accept(range.rows());
      } finally {
        range.close();
      }
    }
  }

  @Override
  public void close() {
    ranges.values().forEach(Range::close);
  }
}
