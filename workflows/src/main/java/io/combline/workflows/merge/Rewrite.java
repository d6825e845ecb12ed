package io.combline.workflows.merge;

import io.combline.core.Content;
import io.combline.core.Part;
import io.combline.core.Segment;
import io.combline.core.SortKey;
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
 * @param fences in order, the key at which each new part after the first begins
 */
record Rewrite(List<Part> parts, List<List<String>> fences) {
  /** Parts grow with a large table, so that the metastore is spared. */
  private static final int MOST_FULL_PARTS = 256;

  /** Rewriting a narrow row costs about as much as if it had this size. */
  private static final long LEAST_ROW_BYTES = 64;

  private static final int SAMPLES_PER_PART = 64;

  /** Reads only the staged lines and the key columns of the parts that it chooses. */
  static Rewrite plan(Content content, long partBytes, StoredKeys keys) {
    long rows = content.parts().stream().mapToLong(Part::rows).sum() + content.unmergedLines();
    long bytes =
        content.parts().stream().mapToLong(Part::bytes).sum()
            + content.segments().stream().mapToLong(Segment::bytes).sum();
    long partRows =
        Math.max(
            partBytes / Math.max(LEAST_ROW_BYTES, bytes / Math.max(1, rows)),
            1 + rows / MOST_FULL_PARTS);
    if (rows <= partRows / 2) {
      return new Rewrite(content.parts(), List.of());
    }
    if (SortKey.columns(content).isEmpty()) {
      return unordered(content, partRows, keys);
    }

    long stride = Math.max(1, partRows / SAMPLES_PER_PART);
    TouchedParts touched = new TouchedParts(content, partRows / 2);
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
    return new Rewrite(parts, fences(weights, touched.startsOfOthers(), partRows));
  }

  private static long scramble(int hash) {
    return (hash * 0x9E3779B97F4A7C15L) >>> Integer.SIZE;
  }

  /** A change may be in any part, but rows that are only added to a multiset touch none. */
  private static Rewrite unordered(Content content, long partRows, StoredKeys keys) {
    AtomicBoolean all =
        new AtomicBoolean(!content.schema().key().isEmpty() || content.versions().size() > 1);
    if (!all.get()) {
      keys.staged((key, growth) -> all.compareAndSet(false, growth < 0));
    }
    return new Rewrite(
        content.parts().stream().filter(part -> all.get() || part.rows() < partRows / 2).toList(),
        List.of());
  }

  /**
   * Cuts the keys into even parts.
   *
   * @param weights how many rows there are around each key
   * @param barriers where the parts that stay begin; no new part spans one
   */
  static List<List<String>> fences(
      NavigableMap<SortKey, Long> weights, NavigableSet<SortKey> barriers, long partRows) {
    List<List<String>> fences = new ArrayList<>();
    NavigableMap<SortKey, Long> rest = weights;
    while (!rest.isEmpty()) {
      SortKey end = barriers.higher(rest.firstKey());
      cut(end == null ? rest : weights.subMap(rest.firstKey(), end), partRows, fences);
      rest = end == null ? Collections.emptyNavigableMap() : weights.tailMap(end, true);
      if (!rest.isEmpty()) {
        fences.add(Objects.requireNonNull(barriers.floor(rest.firstKey())).values());
      }
    }
    return fences;
  }

  private static void cut(Map<SortKey, Long> stretch, long partRows, List<List<String>> fences) {
    long total = stretch.values().stream().mapToLong(Long::longValue).sum();
    long count = (total + partRows / 2) / partRows;
    long passed = 0;
    int made = 1;
    for (Map.Entry<SortKey, Long> sample : stretch.entrySet()) {
      if (made < count && passed >= total * made / count) {
        fences.add(sample.getKey().values());
        made++;
      }
      passed += sample.getValue();
    }
  }
}
