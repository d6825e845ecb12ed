package io.combline.extractor.postgres.follow;

import io.combline.core.model.RowFilter;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.postgres.partition.PartitionDiff;
import io.combline.extractor.postgres.partition.PartitionProbe;
import io.combline.extractor.postgres.partition.PartitionTree;
import io.combline.extractor.postgres.partition.RowFilters;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.RemovedPartition;
import io.combline.extractor.postgres.schema.StoredPartition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the rows of one table's removed and truncated partitions.
 *
 * <p>The log has no position for a drop or a detach. So the partition's changes are passed on until
 * it is certainly gone, which is when the log has reached the poll that missed it, or when a row
 * shows that. Until then, all rows of the copy within its bounds are its own, or those of a
 * partition that was removed before it.
 *
 * <p>An instance is valid for one schema of the table. Its methods throw {@link
 * RowFilter.UndecidedException} if the table must be copied again.
 */
final class PartitionDeletes {
  private final FollowedTable table;
  private final PartitionProbe probe;
  private final List<StoredPartition> present;
  private final List<RemovedPartition> removed;

  /** The rows within the bounds of each removed partition. */
  private final List<RowFilter> bounds = new ArrayList<>();

  /** Maps each leaf of a removed partition to that partition's index. */
  private final Map<Long, Integer> owners = new HashMap<>();

  private final Map<Long, List<StoredPartition>> paths = new HashMap<>();

  PartitionDeletes(FollowedTable table, PartitionProbe probe) throws SQLException {
    this.table = table;
    this.probe = probe;
    this.present = CatalogFingerprint.of(table.schema()).partitions();
    this.removed = table.removed();
    for (RemovedPartition one : removed) {
      one.leaves().forEach(leaf -> owners.putIfAbsent(leaf.oid(), bounds.size()));
      bounds.add(boundsOf(one));
    }
  }

  private RowFilter boundsOf(RemovedPartition one) throws SQLException {
    return PartitionTree.rowsOf(one, table.oid(), probe)
        .orElseThrow(RowFilter.UndecidedException::new);
  }

  /** Returns whether a leaf's rows could show that a partition is gone. */
  boolean watches(Long leaf) {
    if (owners.containsKey(leaf)) {
      return true;
    }
    for (StoredPartition one : path(leaf)) {
      if (one.isRecent() || one.isDefault()) {
        return true;
      }
    }
    return false;
  }

  private List<StoredPartition> path(Long leaf) {
    Integer owner = owners.get(leaf);
    return owner == null
        ? paths.computeIfAbsent(leaf, oid -> PartitionTree.path(oid, present))
        : removed.get(owner).path();
  }

  /**
   * Deletes the rows of a partition if a change in the log shows that they are gone. Returns
   * whether it did, in which case the table has a new schema and the change must be checked again.
   *
   * @param rows the change's old and new row, whichever it has
   */
  boolean deleteBefore(Long leaf, List<IntFunction<@Nullable Object>> rows, ChangeSink sink)
      throws SQLException {
    int owner = owners.getOrDefault(leaf, removed.size());
    for (IntFunction<@Nullable Object> row : rows) {
      if (owner < removed.size() && !RowFilters.matches(bounds.get(owner), row)) {
        deleteDetached(owner, sink);
        return true;
      }
      // Partitions that one poll missed were all there at the poll before, so they cannot overlap.
      long until = owner < removed.size() ? removed.get(owner).until() : Long.MAX_VALUE;
      for (int i = 0; i < owner && removed.get(i).until() < until; i++) {
        if (RowFilters.matches(bounds.get(i), row)) {
          deleteReplaced(i, path(leaf), sink);
          return true;
        }
      }
    }
    return false;
  }

  /**
   * A leaf has a row outside its bounds, so it was detached. That says nothing of other leaves, and
   * the bounds of a DEFAULT partition may have grown instead.
   */
  private void deleteDetached(int index, ChangeSink sink) {
    RemovedPartition one = removed.get(index);
    if (one.leaves().size() > 1 || one.beside().stream().anyMatch(other -> !isPresent(other))) {
      throw new RowFilter.UndecidedException();
    }
    delete(index, sink);
  }

  private boolean isPresent(StoredPartition partition) {
    return present.stream().anyMatch(partition::isSameAs);
  }

  /** Another leaf, which has this path, has a row within a removed partition's bounds. */
  private void deleteReplaced(int index, List<StoredPartition> other, ChangeSink sink)
      throws SQLException {
    RemovedPartition one = removed.get(index);
    for (int level = 0; level < Math.min(one.path().size(), other.size()); level++) {
      StoredPartition old = one.path().get(level);
      StoredPartition added = other.get(level);
      if (old.isSameAs(added)) {
        continue;
      }
      if (!old.isDefault() || added.isDefault()) {
        delete(index, sink);
        return;
      }
      // The DEFAULT partition may still be there, but it has no rows within the new one's bounds.
      RemovedPartition rest = one.leavingOut(added);
      if (rest.beside().stream().filter(added::isSameAs).count() > 1) {
        break;
      }
      RowFilter rows = RowFilters.except(rowsOf(index), List.of(boundsOf(rest)));
      sink.deleteWhere(table.name(), rows, PartitionDiff.GONE);
      List<RemovedPartition> left = new ArrayList<>(removed);
      left.set(index, rest);
      table.keepRemoved(left, sink);
      return;
    }
    throw new RowFilter.UndecidedException();
  }

  private RowFilter rowsOf(int index) {
    return RowFilters.except(bounds.get(index), bounds.subList(0, index));
  }

  private void delete(int index, ChangeSink sink) {
    sink.deleteWhere(table.name(), rowsOf(index), PartitionDiff.GONE);
    List<RemovedPartition> left = new ArrayList<>(removed);
    left.remove(index);
    table.keepRemoved(left, sink);
  }

  /** Deletes the rows of all partitions that are gone at a position, with one scan of the copy. */
  void deleteThrough(long lsn, ChangeSink sink) {
    int count = (int) removed.stream().takeWhile(one -> one.until() <= lsn).count();
    if (count > 0) {
      RowFilter others = RowFilters.except(RowFilter.ALL, bounds.subList(0, count));
      sink.deleteWhere(
          table.name(), RowFilters.except(RowFilter.ALL, List.of(others)), PartitionDiff.GONE);
      table.keepRemoved(removed.subList(count, removed.size()), sink);
    }
  }

  /** Follows a TRUNCATE of some of the table's leaves. */
  void truncate(Set<Long> emptied, String reason, ChangeSink sink) throws SQLException {
    for (int index :
        emptied.stream().filter(owners::containsKey).map(owners::get).collect(Collectors.toSet())) {
      if (!removed.get(index).leaves().stream().allMatch(leaf -> emptied.contains(leaf.oid()))) {
        throw new RowFilter.UndecidedException();
      }
      sink.deleteWhere(table.name(), rowsOf(index), reason);
    }
    Set<Long> chosen = new HashSet<>(emptied);
    chosen.removeAll(owners.keySet());
    if (chosen.isEmpty()) {
      return;
    }
    boolean all =
        table.leaves().stream().allMatch(oid -> chosen.contains(oid) || owners.containsKey(oid));
    RowFilter rows =
        all
            ? RowFilter.ALL
            : PartitionTree.rowsOf(chosen, table.oid(), present, probe)
                .orElseThrow(RowFilter.UndecidedException::new);
    sink.deleteWhere(table.name(), RowFilters.except(rows, bounds), reason);
  }
}
