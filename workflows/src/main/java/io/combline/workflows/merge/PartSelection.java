package io.combline.workflows.merge;

import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.StoredKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Which parts a merge rewrites, and where it cuts the result into new ones. Only the first decides
 * whether the result is right, and it rests on the files alone.
 *
 * @param splitPoints in order, the key at which each new part after the first begins
 */
record PartSelection(List<Part> parts, List<List<String>> splitPoints) {
  /** Parts grow with a large table, so that the metastore is spared. */
  private static final int MOST_FULL_PARTS = 256;

  /** Rewriting a narrow row costs about as much as if it had this size. */
  private static final long LEAST_ROW_BYTES = 64;

  private static final int SAMPLES_PER_PART = 64;

  /** Reads only the staged lines and the key columns of the parts that it chooses. */
  static PartSelection plan(TableFileSet fileSet, long partBytes, StoredKeys keys) {
    long rows = fileSet.parts().stream().mapToLong(Part::rows).sum() + fileSet.unmergedLines();
    long bytes =
        fileSet.parts().stream().mapToLong(Part::bytes).sum()
            + fileSet.segments().stream().mapToLong(Segment::bytes).sum();
    long partRows =
        Math.max(
            partBytes / Math.max(LEAST_ROW_BYTES, bytes / Math.max(1, rows)),
            1 + rows / MOST_FULL_PARTS);
    if (rows <= partRows / 2) {
      return new PartSelection(fileSet.parts(), List.of());
    }
    if (SortKey.columns(fileSet).isEmpty()) {
      return unordered(fileSet, partRows, keys);
    }

    long stride = Math.max(1, partRows / SAMPLES_PER_PART);
    TouchedParts touched = new TouchedParts(fileSet, partRows / 2);
    NavigableMap<SortKey, Long> weights = new TreeMap<>();
    keys.staged(
        (key, growth) -> {
          if (touched.add(key)) {
            weights.putIfAbsent(key, 0L);
          }
          // Chosen by key, so that the two lines of an update cancel out.
          if (Math.floorMod(scramble(key.values().hashCode()), stride) == 0) {
            weights.merge(key, growth * stride, Long::sum);
          }
        });
    List<Part> parts = touched.parts();
    parts.forEach(
        part -> keys.sample(part, stride, (key, count) -> weights.merge(key, count, Long::sum)));
    return new PartSelection(parts, splitPoints(weights, touched.startsOfOthers(), partRows));
  }

  private static long scramble(int hash) {
    return (hash * 0x9E3779B97F4A7C15L) >>> Integer.SIZE;
  }

  /** A change may be in any part, but rows that are only added to a multiset touch none. */
  private static PartSelection unordered(TableFileSet fileSet, long partRows, StoredKeys keys) {
    AtomicBoolean all =
        new AtomicBoolean(!fileSet.schema().key().isEmpty() || fileSet.versions().size() > 1);
    if (!all.get()) {
      keys.staged((key, growth) -> all.compareAndSet(false, growth < 0));
    }
    return new PartSelection(
        fileSet.parts().stream().filter(part -> all.get() || part.rows() < partRows / 2).toList(),
        List.of());
  }

  /**
   * Cuts the keys into even parts.
   *
   * @param weights how many rows there are around each key
   * @param barriers where the parts that stay begin; no new part spans one
   */
  static List<List<String>> splitPoints(
      NavigableMap<SortKey, Long> weights, NavigableSet<SortKey> barriers, long partRows) {
    List<List<String>> splitPoints = new ArrayList<>();
    NavigableMap<SortKey, Long> rest = weights;
    while (!rest.isEmpty()) {
      SortKey end = barriers.higher(rest.firstKey());
      cut(end == null ? rest : weights.subMap(rest.firstKey(), end), partRows, splitPoints);
      rest = end == null ? Collections.emptyNavigableMap() : weights.tailMap(end, true);
      if (!rest.isEmpty()) {
        splitPoints.add(Objects.requireNonNull(barriers.floor(rest.firstKey())).values());
      }
    }
    return splitPoints;
  }

  private static void cut(
      Map<SortKey, Long> stretch, long partRows, List<List<String>> splitPoints) {
    long total = stretch.values().stream().mapToLong(Long::longValue).sum();
    long count = (total + partRows / 2) / partRows;
    long passed = 0;
    int made = 1;
    for (Map.Entry<SortKey, Long> sample : stretch.entrySet()) {
      if (made < count && passed >= total * made / count) {
        splitPoints.add(sample.getKey().values());
        made++;
      }
      passed += sample.getValue();
    }
  }
}
