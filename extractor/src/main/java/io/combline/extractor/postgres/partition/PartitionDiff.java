package io.combline.extractor.postgres.partition;

import io.combline.core.model.RowFilter;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.Relation;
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

/**
 * Compares a table's stored partitions with the catalog's.
 *
 * <p>The log has no position for a drop or a detach. But no transaction is passed on before a poll
 * has seen it, so the poll that first misses a partition comes before any row that was written to
 * its bounds afterwards. Its rows are therefore deleted at once, and whatever else the log has
 * under its id is skipped. The order of the steps between two polls then does not matter.
 */
public final class PartitionDiff {
  public static final String GONE = "a partition was detached or dropped";

  private final CatalogFingerprint was;
  private final CatalogFingerprint is;
  private final PgTable table;
  private final Map<Long, StoredPartition> now;

  /** The stored partitions that have been attached all the time, as have those above them. */
  private final Map<Long, StoredPartition> kept = new HashMap<>();

  private final List<StoredPartition> toStore = new ArrayList<>();
  private Optional<RowFilter> deleted = Optional.empty();
  private boolean attached;

  public PartitionDiff(CatalogFingerprint was, CatalogFingerprint is, PgTable table) {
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

  /** Returns whether a partition that was there before has another file. */
  public boolean hasNewFiles() {
    return kept.values().stream().anyMatch(old -> !old.file().equals(now(old.oid()).file()));
  }

  /**
   * Works out the results of the methods below, and returns why the table must be copied again, if
   * it must.
   *
   * @param end gives a log position after the poll
   */
  public Optional<String> resolve(PartitionProbe probe, LongSupplier end) throws SQLException {
    Set<Long> gone = new HashSet<>(byId(was).keySet());
    gone.removeAll(kept.keySet());
    if (!gone.isEmpty()) {
      deleted = PartitionTree.rowsOf(gone, was, probe);
      if (deleted.isEmpty()) {
        return Optional.of(GONE + ", and only the server can tell which rows it had");
      }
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

  /** Returns the rows that were in the partitions that are gone, if any are. */
  public Optional<RowFilter> deleted() {
    return deleted;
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
