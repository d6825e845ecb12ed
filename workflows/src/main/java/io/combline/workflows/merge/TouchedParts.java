package io.combline.workflows.merge;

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
 * grow with the keys.
 */
final class TouchedParts {
  private record Span(Part part, SortKey lowest, SortKey highest) {}

  private final TableFileSet fileSet;
  private final long smallRows;
  private final List<Span> spans;

  /** The ends of all spans. They cut the keys into slots: each end, and what lies between two. */
  private final SortKey[] ends;

  private final BitSet changedSlots = new BitSet();

  TouchedParts(TableFileSet fileSet, long smallRows) {
    this.fileSet = fileSet;
    this.smallRows = smallRows;
    List<Column> columns = SortKey.columns(fileSet);
    // A part without a span is always rewritten, so no view goes on reading old versions.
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

  /** Notes a changed key, and says whether it is the first in its slot. */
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

  /** The lowest key of each part that stays as it is. */
  NavigableSet<SortKey> startsOfOthers() {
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
