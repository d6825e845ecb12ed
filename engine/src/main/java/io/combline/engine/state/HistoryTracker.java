package io.combline.engine.state;

import io.combline.core.model.Column;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.util.Clock;
import io.combline.engine.context.HistoryRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps each {@link History} in step with its table. It begins a history for a table that the
 * config's rules cover, and ends it when the table is dropped or no longer covered. In between it
 * adds an epoch whenever the table's name or columns change, and whenever the table goes stale or
 * becomes current again.
 *
 * <p>No rows are copied here. A history's {@link UncompactedChanges} point to the table's own
 * files, and {@link PendingCommit#seal} adds each new staging file to them.
 */
public final class HistoryTracker {
  private final HistoryRules rules;
  private final PendingCommit pending;
  private final Clock clock;
  private final TableWatch watch;

  /** By table id, this has the last history that followed the table. That may have ended since. */
  private final Map<Long, Long> historyIds = new HashMap<>();

  public HistoryTracker(HistoryRules rules, PendingCommit pending, Clock clock) {
    this.clock = clock;
    this.rules = rules;
    this.pending = pending;
    this.watch = pending.watchTables();
    pending.histories().stream()
        .filter(History::attached)
        .forEach(history -> historyIds.put(history.tableId(), history.id()));
  }

  /**
   * Records that the tables which have changed since the last call are, from that seqno on, as they
   * are now. Returns whether any history changed, in which case the caller must use up the seqno.
   */
  public boolean observe(long seqno) {
    long edits = pending.edits();
    List<Table> withoutHistory = new ArrayList<>();
    for (long id : watch.takeChanged()) {
      Optional<Table> covered = pending.table(id).filter(rules::cover);
      Optional<History> history = attachedTo(id);
      if (history.isEmpty()) {
        covered.ifPresent(withoutHistory::add);
      } else if (covered.isEmpty()) {
        detach(history.get(), seqno);
      } else {
        follow(history.get(), covered.get(), seqno);
      }
    }
    if (!withoutHistory.isEmpty()) {
      begin(withoutHistory, seqno);
    }
    return edits != pending.edits();
  }

  public boolean covers(Table table) {
    return rules.cover(table);
  }

  private Optional<History> attachedTo(long tableId) {
    return Optional.ofNullable(historyIds.get(tableId))
        .flatMap(pending::history)
        .filter(history -> history.attached() && history.tableId() == tableId);
  }

  /** Ends a history. One that never had rows is removed, since it could answer no query. */
  private void detach(History history, long seqno) {
    if (history.rowsAt(seqno).isEmpty()) {
      pending.remove(history);
      return;
    }
    boolean exists = pending.table(history.tableId()).map(Table::publishedName).isPresent();
    HistoryEpoch last = history.last();
    HistoryEpoch.Kind kind = exists ? HistoryEpoch.Kind.UNKEPT : HistoryEpoch.Kind.DROPPED;
    pending.put(
        plusEpoch(
            withChangesEnded(history, seqno),
            HistoryEpoch.withoutRows(seqno, kind, last.name(), last.publishedName(), "")));
  }

  /**
   * Gives each table a history. A table continues its own earlier history or that of a dropped
   * table with its name, whichever ended last. If there is neither, it gets a new one.
   */
  private void begin(Collection<Table> tables, long seqno) {
    List<History> ended =
        pending.histories().stream()
            .filter(one -> !one.attached() && one.stored().damage() == null)
            .toList();
    Map<Long, List<History>> byTable =
        ended.stream().collect(Collectors.groupingBy(History::tableId));
    Map<TableName, List<History>> byName =
        ended.stream().collect(Collectors.groupingBy(one -> one.last().name()));
    Set<Long> taken = new HashSet<>();
    for (Table table : tables) {
      History history =
          Stream.concat(
                  byTable.getOrDefault(table.id(), List.of()).stream(),
                  byName.getOrDefault(table.name(), List.of()).stream())
              .filter(one -> !taken.contains(one.id()))
              .max(
                  Comparator.comparingLong((History one) -> one.last().from())
                      .thenComparingLong(one -> -one.id()))
              .map(one -> one.following(table.id()))
              .orElseGet(
                  () ->
                      History.empty(
                          pending.newTableId(), table.id(), gap(table, seqno), clock.millis()));
      taken.add(history.id());
      historyIds.put(table.id(), history.id());
      follow(history, table, seqno);
    }
  }

  /** A current table gives its history rows. Any other table leaves a gap in it. */
  private void follow(History history, Table table, long seqno) {
    History next =
        table.current()
            ? withRows(history, table, seqno)
            : plusEpoch(withChangesEnded(history, seqno), gap(table, seqno));
    if (!pending.history(history.id()).equals(Optional.of(next))) {
      pending.put(next);
    }
  }

  private static HistoryEpoch gap(Table table, long seqno) {
    String reason =
        table.served() == null ? "it was being copied" : "it was stale, since " + table.reason();
    return HistoryEpoch.withoutRows(
        seqno,
        HistoryEpoch.Kind.GAP,
        table.name(),
        Objects.requireNonNull(table.publishedName()),
        reason);
  }

  /**
   * Points a history to its table's served files. After a new copy or a TRUNCATE those have another
   * origin. The changes that were open then end, and new ones begin with all of the table's rows.
   */
  private static History withRows(History history, Table table, long seqno) {
    TableFileSet fileSet = table.requireServed();
    Optional<UncompactedChanges> open =
        history.uncompacted().values().stream()
            .filter(one -> !one.ended() && one.fileSet().origin() == fileSet.origin())
            .findFirst();
    UncompactedChanges changes =
        withNewVersions(
            open.orElseGet(() -> openChanges(history, table.id(), fileSet, seqno)),
            fileSet,
            history);
    return plusEpoch(
        (open.isPresent() ? history : withChangesEnded(history, seqno)).withUncompacted(changes),
        new HistoryEpoch(
            seqno,
            HistoryEpoch.Kind.ROWS,
            table.name(),
            Objects.requireNonNull(table.publishedName()),
            changes.translate(fileSet.schema()),
            changes.since(),
            ""));
  }

  /**
   * Opens the changes of a new file set. A copy numbers a table's columns anew, so they are matched
   * to the history's earlier columns by name.
   */
  private static UncompactedChanges openChanges(
      History history, long tableId, TableFileSet fileSet, long seqno) {
    Optional<HistoryEpoch> earlier = history.rowsAt(seqno);
    Map<Integer, Integer> ids = new HashMap<>();
    for (Column column : fileSet.schema().columns()) {
      earlier.stream()
          .flatMap(epoch -> epoch.requireSchema().columns().stream())
          .filter(old -> old.name().equals(column.name()) && old.hashKey().equals(column.hashKey()))
          .forEach(old -> ids.put(column.id(), old.id()));
    }
    return new UncompactedChanges(
        tableId,
        seqno,
        UncompactedChanges.OPEN,
        fileSet.newest().number(),
        fileSet,
        ids,
        true,
        earlier.isPresent());
  }

  /**
   * Adds the table's new versions to the open changes, and gives each new column an id in the
   * history.
   */
  private static UncompactedChanges withNewVersions(
      UncompactedChanges changes, TableFileSet fileSet, History history) {
    int newest = changes.fileSet().newest().number();
    Stream<SchemaVersion> added = fileSet.versions().stream().filter(one -> one.number() > newest);
    TableFileSet grown =
        changes
            .fileSet()
            .withVersions(Stream.concat(changes.fileSet().versions().stream(), added).toList())
            .plusRawColumns(fileSet.rawColumns());
    AtomicInteger lastId =
        new AtomicInteger(
            history.stored().versions().stream()
                .flatMap(one -> one.schema().columns().stream())
                .mapToInt(Column::id)
                .max()
                .orElse(0));
    Map<Integer, Integer> ids = new HashMap<>(changes.columnIds());
    for (SchemaVersion version : changes.with(grown, ids).laterVersions()) {
      version
          .schema()
          .columns()
          .forEach(column -> ids.computeIfAbsent(column.id(), unused -> lastId.incrementAndGet()));
    }
    return changes.with(grown, ids);
  }

  /** Makes the history ignore its table's lines from that seqno on. */
  private static History withChangesEnded(History history, long seqno) {
    History result = history;
    for (UncompactedChanges changes : history.uncompacted().values()) {
      result = result.withUncompacted(changes.endedAt(seqno - 1));
    }
    return result;
  }

  /**
   * Adds an epoch, unless the last one says the same. A gap keeps its first reason, so that a table
   * that keeps failing adds no epochs.
   */
  private static History plusEpoch(History history, HistoryEpoch epoch) {
    HistoryEpoch last = history.last();
    boolean same =
        epoch.kind() == HistoryEpoch.Kind.GAP
            ? last.kind() == HistoryEpoch.Kind.GAP && last.name().equals(epoch.name())
            : last.startingAt(epoch.from()).equals(epoch);
    Stream<HistoryEpoch> earlier =
        history.epochs().stream().filter(one -> one.from() < epoch.from());
    return same ? history : history.withEpochs(Stream.concat(earlier, Stream.of(epoch)).toList());
  }
}
