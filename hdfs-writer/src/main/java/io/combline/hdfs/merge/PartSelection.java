package io.combline.hdfs.merge;

import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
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
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Says which parts a merge rewrites, and at which keys it splits the result into new parts. Only
 * the choice of parts decides whether the result is right, and it depends on nothing but the files.
 *
 * @param splitPoints in order, the key at which each new part after the first begins. In a
 *     partitioned table they are as {@link io.combline.core.model.MergePlan} describes
 */
public record PartSelection(List<Part> parts, List<List<String>> splitPoints) {
  /**
   * A large table gets larger parts instead of more than this many, since each is a partition in
   * the metastore.
   */
  private static final int MAX_FULL_PARTS = 256;

  /** Rewriting a narrow row costs about as much as if it had this size. */
  private static final long MIN_ROW_BYTES = 64;

  static final int SAMPLES_PER_PART = 64;

  /**
   * Chooses the parts and the split points. It reads only the staged lines, and the key columns of
   * the parts that it chooses.
   */
  public static PartSelection plan(TableFileSet fileSet, long partBytes, StoredKeys keys) {
    long partRows = partRows(fileSet, partBytes);
    Optional<Partitioning> partitioning = fileSet.partitioning();
    if (partitioning.isPresent()) {
      return new PeriodSelection(fileSet, partitioning.get(), partRows, keys).select();
    }
    if (rows(fileSet) <= partRows / 2) {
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
          // The lines are sampled by their key's hash, so that the two lines of an update cancel
          // out.
          if (Math.floorMod(scramble(key.values().hashCode()), stride) == 0) {
            weights.merge(key, growth * stride, Long::sum);
          }
        });
    List<Part> parts = touched.parts();
    parts.forEach(
        part -> keys.sample(part, stride, (key, count) -> weights.merge(key, count, Long::sum)));
    return new PartSelection(parts, splitPoints(weights, touched.startsOfUntouched(), partRows));
  }

  /** Returns how many rows a new part of a table should have. */
  public static long partRows(TableFileSet fileSet, long partBytes) {
    long rows = rows(fileSet);
    long bytes =
        fileSet.parts().stream().mapToLong(Part::bytes).sum()
            + fileSet.segments().stream().mapToLong(Segment::bytes).sum();
    return Math.max(
        partBytes / Math.max(MIN_ROW_BYTES, bytes / Math.max(1, rows)), 1 + rows / MAX_FULL_PARTS);
  }

  private static long rows(TableFileSet fileSet) {
    return fileSet.baseRows() + fileSet.unmergedLines();
  }

  private static long scramble(int hash) {
    return (hash * 0x9E3779B97F4A7C15L) >>> Integer.SIZE;
  }

  /**
   * Chooses the parts of a table that has no sort key. A changed row may be in any part, so all are
   * rewritten. But if the table has no key and only got inserts, just the small parts are.
   */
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
   * Returns the keys that split the rows into parts of even size.
   *
   * @param weights how many rows there are around each key
   * @param barriers the first keys of the parts that are not rewritten; no new part may span one
   */
  static List<List<String>> splitPoints(
      NavigableMap<SortKey, Long> weights, NavigableSet<SortKey> barriers, long partRows) {
    List<List<String>> splitPoints = new ArrayList<>();
    NavigableMap<SortKey, Long> remaining = weights;
    while (!remaining.isEmpty()) {
      SortKey end = barriers.higher(remaining.firstKey());
      splitEvenly(
          end == null ? remaining : weights.subMap(remaining.firstKey(), end),
          partRows,
          splitPoints);
      remaining = end == null ? Collections.emptyNavigableMap() : weights.tailMap(end, true);
      if (!remaining.isEmpty()) {
        splitPoints.add(Objects.requireNonNull(barriers.floor(remaining.firstKey())).values());
      }
    }
    return splitPoints;
  }

  private static void splitEvenly(
      Map<SortKey, Long> range, long partRows, List<List<String>> splitPoints) {
    long total = range.values().stream().mapToLong(Long::longValue).sum();
    long count = (total + partRows / 2) / partRows;
    long rowsBefore = 0;
    int partNumber = 1;
    for (Map.Entry<SortKey, Long> sample : range.entrySet()) {
      if (partNumber < count && rowsBefore >= total * partNumber / count) {
        splitPoints.add(sample.getKey().values());
        partNumber++;
      }
      rowsBefore += sample.getValue();
    }
  }
}
