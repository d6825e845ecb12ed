package io.combline.extractor.postgres.partition;

import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.schema.RemovedPartition;
import io.combline.extractor.postgres.schema.StoredPartition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares a table's stored partitions with the catalog's. No transaction is passed on before a
 * poll has seen it, so the poll that first misses a partition comes before any row that was written
 * to its bounds afterwards. The partition is then stored as removed, until its rows can be deleted.
 */
public final class PartitionDiff {
  public static final String GONE = "a partition was detached or dropped";
  public static final String UNDECIDED = ", and only the server can tell which rows that concerns";

  private final CatalogFingerprint was;
  private final CatalogFingerprint is;
  private final PgTable table;
  private final Map<Long, StoredPartition> now;

  /** The stored partitions that have been attached all the time, as have those above them. */
  private final Map<Long, StoredPartition> kept = new HashMap<>();

  private final List<StoredPartition> toStore = new ArrayList<>();
  private final List<RemovedPartition> removed;
  private boolean attached;

  public PartitionDiff(
      CatalogFingerprint was,
      List<RemovedPartition> removedBefore,
      CatalogFingerprint is,
      PgTable table) {
    this.removed = new ArrayList<>(removedBefore);
    this.was = was;
    this.is = is;
    this.table = table;
    this.now = byId(is);
    Map<Long, StoredPartition> before = byId(was);
    for (Relation part : table.descendants()) {
      StoredPartition old = before.get(part.oid());
      if (old != null
          && old.attachment().equals(part.attachment())
          && (part.parent() == is.oid() || kept.containsKey(part.parent()))) {
        kept.put(part.oid(), old);
      }
    }
  }

  private static Map<Long, StoredPartition> byId(CatalogFingerprint fingerprint) {
    return fingerprint.partitions().stream()
        .collect(Collectors.toMap(StoredPartition::oid, Function.identity()));
  }

  private StoredPartition now(long oid) {
    return Objects.requireNonNull(now.get(oid));
  }

  /**
   * Returns whether a partition that was there before has another file. If all that had a file are
   * gone, they may have got new ones first.
   */
  public boolean mayHaveNewFiles() {
    if (kept.values().stream().noneMatch(StoredPartition::isLeaf)) {
      return was.partitions().stream().anyMatch(StoredPartition::isLeaf);
    }
    return kept.values().stream().anyMatch(old -> !old.file().equals(now(old.oid()).file()));
  }

  /**
   * Works out the results of the methods below, and returns why the table must be copied again, if
   * it must.
   *
   * @param end gives a log position after the poll
   */
  public Optional<String> resolve(PartitionProbe probe, LongSupplier end) throws SQLException {
    if (!removeMissing(probe, end)) {
      return Optional.of(GONE + UNDECIDED);
    }
    // Every row that these have had was written while they were published parts of the table.
    Set<Long> logged = new HashSet<>(kept.keySet());
    logged.add(is.oid());
    for (Relation part : table.descendants()) {
      StoredPartition old = kept.get(part.oid());
      long since = old == null ? 0 : old.since();
      if (old == null && logged.contains(part.parent()) && isLoggedFromCreation(part, probe)) {
        logged.add(part.oid());
      } else if (old == null) {
        // The catalog does not say whether an attached table got its rows before or afterwards. If
        // it has none now, all that happened to it before this position has left nothing.
        since = end.getAsLong();
        attached = true;
        if (!probe.isEmpty(part)) {
          return Optional.of(
              "its new partition " + part.name().table() + " may have come with rows");
        }
      }
      toStore.add(now(part.oid()).withSince(since));
    }
    return Optional.empty();
  }

  /**
   * A leaf that is published by itself changes the table's entries, and may have had rows before it
   * was published. A table's first file has the table's id, and SET LOGGED would give it another.
   */
  private boolean isLoggedFromCreation(Relation part, PartitionProbe probe) throws SQLException {
    return was.published().equals(is.published())
        && (part.partitioned() || part.file().equals(Long.toString(part.oid())))
        && probe.wasCreatedInPlace(part);
  }

  /** Returns the partitions that are gone, and whose rows are still in the copy. */
  public List<RemovedPartition> removed() {
    return removed;
  }

  /** Adds the stored partitions that are gone, unless only the server can tell their rows. */
  private boolean removeMissing(PartitionProbe probe, LongSupplier end) throws SQLException {
    List<StoredPartition> stored = was.partitions();
    if (kept.size() == stored.size()) {
      return true;
    }
    long until = end.getAsLong();
    Map<Long, List<StoredPartition>> paths = new HashMap<>();
    stored.forEach(one -> paths.put(one.oid(), PartitionTree.path(one.oid(), stored)));
    for (StoredPartition one : stored) {
      // One whose parent is gone too is a part of that.
      if (kept.containsKey(one.oid())
          || (paths.containsKey(one.parent()) && !kept.containsKey(one.parent()))) {
        continue;
      }
      // The rows of a hash partition can be told only together with those of all the others.
      List<StoredPartition> path = Objects.requireNonNull(paths.get(one.oid()));
      while (PartitionTree.rowsOf(Set.of(path.get(path.size() - 1).oid()), was.oid(), stored, probe)
          .isEmpty()) {
        path = path.subList(0, path.size() - 1);
        if (path.isEmpty()) {
          return false;
        }
      }
      StoredPartition top = path.get(path.size() - 1);
      List<StoredPartition> leaves =
          stored.stream()
              .filter(
                  leaf ->
                      leaf.isLeaf() && Objects.requireNonNull(paths.get(leaf.oid())).contains(top))
              .toList();
      if (leaves.stream().anyMatch(leaf -> kept.containsKey(leaf.oid()))) {
        return false;
      }
      remove(path, leaves, until);
    }
    return true;
  }

  /**
   * It takes in what was removed within it, since the catalog no longer shows how it was divided.
   */
  private void remove(List<StoredPartition> path, List<StoredPartition> leaves, long until) {
    StoredPartition top = path.get(path.size() - 1);
    List<RemovedPartition> within =
        removed.stream().filter(one -> one.path().stream().anyMatch(top::isSameAs)).toList();
    removed.removeAll(within);
    List<StoredPartition> all =
        Stream.concat(within.stream().flatMap(one -> one.leaves().stream()), leaves.stream())
            .distinct()
            .toList();
    List<StoredPartition> beside =
        was.partitions().stream()
            .filter(
                one ->
                    !one.isDefault()
                        && path.stream()
                            .anyMatch(on -> on.isDefault() && on.parent() == one.parent()))
            .toList();
    if (!all.isEmpty()) {
      removed.add(new RemovedPartition(until, path, beside, all));
    }
  }

  /** Returns whether a new partition may have been a table of its own before. */
  public boolean attached() {
    return attached;
  }

  /** Returns the partitions to store while the log is behind the poll. */
  public List<StoredPartition> toStore() {
    return toStore;
  }
}
