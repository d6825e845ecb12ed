package io.combline.core.model;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The record of every change of one table, and of the tables that took its name after it. Recent
 * changes are still in the table's own files, and compaction moves them into the history's.
 *
 * @param id names its folder, and so comes from the same sequence as the ids of tables
 * @param tableId the id of the last table that it followed
 * @param epochs the periods of its table's life, oldest first; never empty
 * @param stored the compacted lines, with a version for each layout that the table has had. A
 *     part's bounds are seqnos, and {@code validFrom} is the horizon, before which lines are
 *     missing
 * @param uncompacted the changes that have yet to be compacted, by {@link UncompactedChanges#since}
 * @param partial whether it has had partial rows
 * @param trimmedMillis when retention was last applied
 * @param purgedSeqno rows and columns that were gone by this seqno are erased
 */
public record History(
    long id,
    long tableId,
    List<HistoryEpoch> epochs,
    TableFileSet stored,
    Map<Long, UncompactedChanges> uncompacted,
    boolean partial,
    long trimmedMillis,
    long purgedSeqno) {
  public History {
    epochs = List.copyOf(epochs);
    uncompacted = Collections.unmodifiableMap(new TreeMap<>(uncompacted));
  }

  public static History empty(long id, long tableId, HistoryEpoch first, long nowMillis) {
    TableFileSet nothing =
        new TableFileSet(0, List.of(), List.of(), List.of(), 0, 0, Set.of(), 0, null, false);
    return new History(id, tableId, List.of(first), nothing, Map.of(), false, nowMillis, 0);
  }

  public long horizon() {
    return stored.validFrom();
  }

  /** Returns the lowest seqno that one of a history's parts may hold. */
  public static long lowestSeqno(Part part) {
    return Long.parseLong(part.lowest().get(0));
  }

  public static long highestSeqno(Part part) {
    return Long.parseLong(part.highest().get(0));
  }

  public HistoryEpoch last() {
    return epochs.get(epochs.size() - 1);
  }

  /** Whether it still follows a table. */
  public boolean attached() {
    return last().kind() == HistoryEpoch.Kind.ROWS || last().kind() == HistoryEpoch.Kind.GAP;
  }

  public Optional<HistoryEpoch> epochAt(long seqno) {
    return lastOf(epochs.stream().filter(epoch -> epoch.from() <= seqno));
  }

  /** Returns the last epoch that has rows and begins at or before a seqno. */
  public Optional<HistoryEpoch> rowsAt(long seqno) {
    return lastOf(epochs.stream().filter(epoch -> epoch.from() <= seqno && epoch.schema() != null));
  }

  private static Optional<HistoryEpoch> lastOf(Stream<HistoryEpoch> some) {
    return some.reduce((earlier, later) -> later);
  }

  /** Returns the stored version that fits a schema, which must have the history's column ids. */
  public Optional<SchemaVersion> layoutOf(TableSchema schema) {
    return stored.versions().stream().filter(one -> one.schema().storedLike(schema)).findFirst();
  }

  public History withEpochs(List<HistoryEpoch> changed) {
    return new History(
        id, tableId, changed, stored, uncompacted, partial, trimmedMillis, purgedSeqno);
  }

  public History withStored(TableFileSet changed) {
    return new History(
        id, tableId, epochs, changed, uncompacted, partial, trimmedMillis, purgedSeqno);
  }

  public History following(long newTableId) {
    return new History(
        id, newTableId, epochs, stored, uncompacted, partial, trimmedMillis, purgedSeqno);
  }

  /**
   * Adds or replaces uncompacted changes, and adds the stored versions that their lines will need.
   */
  public History withUncompacted(UncompactedChanges changes) {
    Map<Long, UncompactedChanges> all = new TreeMap<>(uncompacted);
    all.put(changes.since(), changes);
    List<SchemaVersion> versions = new ArrayList<>(stored.versions());
    for (SchemaVersion version : changes.laterVersions()) {
      TableSchema schema = changes.translate(version.schema());
      if (versions.stream().noneMatch(one -> one.schema().storedLike(schema))) {
        versions.add(
            new SchemaVersion(versions.size() + 1, schema.reshaped(schema.columns(), List.of())));
      }
    }
    Set<Integer> raw =
        changes.fileSet().rawColumns().stream()
            .filter(changes.columnIds()::containsKey)
            .map(changes::historyId)
            .collect(toSet());
    return new History(
        id,
        tableId,
        epochs,
        stored.withVersions(versions).plusRawColumns(raw),
        all,
        partial || changes.fileSet().segments().stream().anyMatch(Segment::partial),
        trimmedMillis,
        purgedSeqno);
  }

  public History withoutUncompacted(UncompactedChanges changes) {
    Map<Long, UncompactedChanges> rest = new TreeMap<>(uncompacted);
    rest.remove(changes.since());
    return new History(id, tableId, epochs, stored, rest, partial, trimmedMillis, purgedSeqno);
  }

  public History trimmedAt(long millis) {
    return new History(id, tableId, epochs, stored, uncompacted, partial, millis, purgedSeqno);
  }

  public History purgedThrough(long seqno) {
    return new History(id, tableId, epochs, stored, uncompacted, partial, trimmedMillis, seqno);
  }
}
