package io.combline.engine.copy;

import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.Table;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableWatch;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Knows which tables are being copied and which may need a copy. It is an index over the pending
 * commit, so that a turn of the owner's loop need not go through all tables.
 */
final class CopyQueue {
  private final PendingCommit pending;
  private final TableWatch watch;
  private final NavigableSet<Long> copying = new TreeSet<>();
  private final NavigableSet<Long> loggedCandidates = new TreeSet<>();
  private final NavigableSet<Long> unloggedCandidates = new TreeSet<>();

  CopyQueue(PendingCommit pending) {
    this.pending = pending;
    this.watch = pending.watchTables();
  }

  /** Whether the log lacks a table's changes, so that it is kept by snapshots. */
  static boolean isUnlogged(Table table) {
    return table.name().schema().equals(SnapshotQuery.SCHEMA)
        || table.fileSets().stream().anyMatch(fileSet -> fileSet.schema().unlogged().isPresent());
  }

  /** Returns the tables that have a copy in progress. */
  List<Table> copying() {
    update();
    return tables(copying).toList();
  }

  /**
   * Returns the tables without a copy in progress that are not current, or are kept by snapshots.
   * The caller must change no table while it reads the stream.
   */
  Stream<Table> candidates() {
    update();
    return Stream.concat(tables(loggedCandidates), tables(unloggedCandidates));
  }

  /** Returns those of the {@link #candidates} that are kept by snapshots. */
  Stream<Table> unloggedCandidates() {
    update();
    return tables(unloggedCandidates);
  }

  /** Returns the candidate with the next higher id. The caller may change tables between calls. */
  Optional<Table> candidateAfter(long id, boolean includeLogged) {
    update();
    Long logged = includeLogged ? loggedCandidates.higher(id) : null;
    return Stream.concat(
            Stream.ofNullable(logged), Stream.ofNullable(unloggedCandidates.higher(id)))
        .min(Comparator.naturalOrder())
        .flatMap(pending::table);
  }

  private Stream<Table> tables(NavigableSet<Long> ids) {
    return ids.stream().map(id -> pending.table(id).orElseThrow());
  }

  private void update() {
    for (long id : watch.takeChanged()) {
      copying.remove(id);
      loggedCandidates.remove(id);
      unloggedCandidates.remove(id);
      pending.table(id).ifPresent(this::add);
    }
  }

  private void add(Table table) {
    if (table.copy() != null) {
      copying.add(table.id());
    } else if (table.publishedName() != null && table.state() != Table.State.CURRENT) {
      (isUnlogged(table) ? unloggedCandidates : loggedCandidates).add(table.id());
    }
  }
}
