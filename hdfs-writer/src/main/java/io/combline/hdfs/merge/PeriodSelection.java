package io.combline.hdfs.merge;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.RowFilter;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.model.ValueHashes;
import io.combline.hdfs.StoredKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Plans the merge of a partitioned table. The merge rewrites the parts that have a changed row, and
 * the small parts of each period that it writes to. Each period gets new parts of its own, and a
 * large one is split by key.
 */
final class PeriodSelection {
  /**
   * Only this many of the newest periods get parts of their own, since each part is a partition in
   * the metastore. The earlier ones share a part. It is 27 years by day.
   */
  static final int MOST_PERIODS = 10_000;

  /** One row in a sample of the merge's result. */
  private record Sample(String period, SortKey key) {}

  private final TableFileSet fileSet;
  private final Partitioning partitioning;
  private final long partRows;
  private final long stride;
  private final StoredKeys keys;
  private final List<Column> ordered;

  /** These are the columns to read: those of the key, and the time if it is not among them. */
  private final List<Integer> columnIds;

  private final int timePlace;
  private final Set<Part> chosen = new HashSet<>();

  /** The newest periods in which the result may have a row. */
  private final NavigableSet<String> written = new TreeSet<>();

  /** The rows are sampled by their key's hash, so that a line finds the sample that it changes. */
  private final Map<Long, Sample> samples = new HashMap<>();

  PeriodSelection(TableFileSet fileSet, Partitioning partitioning, long partRows, StoredKeys keys) {
    this.fileSet = fileSet;
    this.partitioning = partitioning;
    this.partRows = partRows;
    this.stride = Math.max(1, partRows / PartSelection.SAMPLES_PER_PART);
    this.keys = keys;
    this.ordered = SortKey.columns(fileSet);
    this.columnIds =
        Stream.concat(fileSet.schema().key().stream(), Stream.of(partitioning.columnId()))
            .distinct()
            .toList();
    this.timePlace = columnIds.indexOf(partitioning.columnId());
  }

  /** Call it once. */
  PartSelection select() {
    choose(new ChangedParts(fileSet, partitioning, keys).find());
    keys.scan(List.of(), columnIds).readLines(List.of(), this::add);
    choose(
        untouched()
            .filter(part -> part.rows() < partRows / 2 && written.contains(part.period()))
            .toList());
    String oldest = oldestWithOwnParts();
    List<Part> tooOld = untouched().filter(part -> part.period().compareTo(oldest) < 0).toList();
    // The shared part is rewritten only if it has a changed row, or if it is small and gains rows.
    boolean sharedGains =
        !written.headSet(oldest).isEmpty() || tooOld.stream().anyMatch(Part::hasPeriod);
    choose(
        tooOld.stream()
            .filter(part -> part.hasPeriod() || (sharedGains && part.rows() < partRows / 2))
            .toList());
    return new PartSelection(
        fileSet.parts().stream().filter(chosen::contains).toList(),
        splitPoints(written.tailSet(oldest)));
  }

  private Stream<Part> untouched() {
    return fileSet.parts().stream().filter(part -> !chosen.contains(part));
  }

  private void choose(List<Part> parts) {
    chosen.addAll(parts);
    keys.scan(parts, columnIds).readBase(RowFilter.ALL, this::add);
  }

  /** Takes a row of the base, or the next line. */
  private void add(TypedRow row) {
    boolean deletes = row.operation() == TypedRow.Operation.DELETE;
    if (row.isPartial() && !row.set()[timePlace]) {
      return;
    }
    String period = partitioning.periodOf(row.values()[timePlace]);
    // One period more than the limit is kept, which shows that the limit is passed.
    if (!deletes && written.add(period) && written.size() > MOST_PERIODS + 1) {
      written.pollFirst();
    }
    long hash = ValueHashes.ofAll(Arrays.copyOf(row.values(), fileSet.schema().key().size()));
    if (ordered.isEmpty() || Math.floorMod(hash, stride) != 0) {
      return;
    }
    if (deletes) {
      samples.remove(hash);
    } else {
      samples.put(hash, new Sample(period, SortKey.ofValues(ordered, row.values())));
    }
  }

  private String oldestWithOwnParts() {
    return Stream.concat(written.stream(), untouched().filter(Part::hasPeriod).map(Part::period))
        .distinct()
        .sorted(Comparator.reverseOrder())
        .skip(MOST_PERIODS - 1)
        .findFirst()
        .orElse(Partitioning.NO_TIME);
  }

  private List<List<String>> splitPoints(Collection<String> periods) {
    Map<String, NavigableMap<SortKey, Long>> weights = new HashMap<>();
    for (Sample sample : samples.values()) {
      weights
          .computeIfAbsent(sample.period(), unused -> new TreeMap<>())
          .merge(sample.key(), stride, Long::sum);
    }
    Map<String, NavigableSet<SortKey>> barriers = new HashMap<>();
    for (Part part : untouched().filter(part -> part.lowest().size() >= ordered.size()).toList()) {
      barriers
          .computeIfAbsent(part.period(), unused -> new TreeSet<>())
          .add(new SortKey(ordered, part.lowest()));
    }
    List<List<String>> splitPoints = new ArrayList<>();
    for (String period : periods) {
      splitPoints.add(List.of(period));
      for (List<String> key :
          PartSelection.splitPoints(
              weights.getOrDefault(period, new TreeMap<>()),
              barriers.getOrDefault(period, new TreeSet<>()),
              partRows)) {
        splitPoints.add(Stream.concat(Stream.of(period), key.stream()).toList());
      }
    }
    return splitPoints;
  }
}
