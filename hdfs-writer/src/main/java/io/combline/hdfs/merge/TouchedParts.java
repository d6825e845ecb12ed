package io.combline.hdfs.merge;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the parts that changed keys may be in, and the small parts beside them. Its memory does not
 * grow with the number of keys.
 */
final class TouchedParts {
  /** A part with the range of its keys. */
  private record Span(Part part, SortKey lowest, SortKey highest) {}

  private final TableFileSet fileSet;
  private final long smallRows;
  private final List<Span> spans;

  /**
   * The lowest and highest keys of all spans, in order. They divide the keys into slots: each end
   * is a slot, and so is each range between two ends.
   */
  private final SortKey[] ends;

  private final BitSet changedSlots = new BitSet();

  TouchedParts(TableFileSet fileSet, long smallRows) {
    this.fileSet = fileSet;
    this.smallRows = smallRows;
    List<Column> columns = SortKey.columns(fileSet);
    // A part of an old version gets no span. A part without a span is always rewritten, so that
    // no view keeps reading old versions.
    spans =
        fileSet.parts().stream()
            .filter(
                part ->
                    part.version() == fileSet.newest().number()
                        && part.lowest().size() >= columns.size())
            .map(
                part ->
                    new Span(
                        part,
                        new SortKey(columns, part.lowest()),
                        new SortKey(columns, part.highest())))
            .sorted(Comparator.comparing(Span::lowest))
            .toList();
    ends =
        spans.stream()
            .flatMap(span -> Stream.of(span.lowest(), span.highest()))
            .collect(Collectors.toCollection(TreeSet::new))
            .toArray(SortKey[]::new);
  }

  /** Records a changed key, and returns whether it is the first in its slot. */
  boolean add(SortKey key) {
    int slot = slot(key);
    boolean first = !changedSlots.get(slot);
    changedSlots.set(slot);
    return first;
  }

  private int slot(SortKey key) {
    int index = Arrays.binarySearch(ends, key);
    return index >= 0 ? 2 * index + 1 : -2 * (index + 1);
  }

  List<Part> parts() {
    Set<Part> untouched = untouched().map(Span::part).collect(Collectors.toSet());
    return fileSet.parts().stream().filter(part -> !untouched.contains(part)).toList();
  }

  /** Returns the lowest key of each part that is not rewritten. */
  NavigableSet<SortKey> startsOfUntouched() {
    return untouched().map(Span::lowest).collect(Collectors.toCollection(TreeSet::new));
  }

  private Stream<Span> untouched() {
    return IntStream.range(0, spans.size()).filter(i -> !isTouched(i)).mapToObj(spans::get);
  }

  private boolean isTouched(int index) {
    Span span = spans.get(index);
    int from = slot(span.lowest());
    int through = slot(span.highest());
    if (span.part().rows() < smallRows) {
      from = index == 0 ? 0 : slot(spans.get(index - 1).lowest());
      through =
          index == spans.size() - 1
              ? Integer.MAX_VALUE
              : Math.max(through, slot(spans.get(index + 1).highest()));
    }
    int changed = changedSlots.nextSetBit(from);
    return changed >= 0 && changed <= through;
  }
}
