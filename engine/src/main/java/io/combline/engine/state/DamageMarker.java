package io.combline.engine.state;

import io.combline.core.model.Copy;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.util.Clock;
import io.combline.engine.context.SourceContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Marks the tables and histories that read a lost or altered file as damaged. */
public final class DamageMarker {
  private static final Logger LOG = LoggerFactory.getLogger(DamageMarker.class);

  private final String source;
  private final Clock clock;
  private final PendingCommit pending;
  private final TableEdits edits;

  public DamageMarker(SourceContext context, PendingCommit pending, TableEdits edits) {
    this.source = context.name();
    this.clock = context.clock();
    this.pending = pending;
    this.edits = edits;
  }

  /**
   * Marks whatever reads a folder. A folder that nothing reads may have been deleted on purpose,
   * and is ignored.
   */
  public void mark(Folder folder, String cause) {
    for (Table table : pending.tableOrDropped(folder.tableId()).stream().toList()) {
      Copy copy = table.copy();
      if (copy != null && has(copy.fileSet(), folder)) {
        LOG.error("{}: the copy of {} starts again, since {}.", source, table.name(), cause);
        edits.markStale(table, cause);
      } else if (has(table.served(), folder)) {
        LOG.error("{}: {} cannot be read, since {}.", source, table.label(), cause);
        markServed(table, cause);
      }
    }
    for (History history : pending.histories()) {
      if (history.id() == folder.tableId() && has(history.stored(), folder)) {
        LOG.error(
            "{}: the history of {} ends here and a new one begins, since {}.",
            source,
            history.last().name(),
            cause);
        pending.put(ended(history, cause));
      } else {
        history.uncompacted().values().stream()
            .filter(
                changes -> changes.tableId() == folder.tableId() && has(changes.fileSet(), folder))
            .findFirst()
            .ifPresent(changes -> pending.put(withGap(history, changes, cause)));
      }
    }
  }

  private static boolean has(@Nullable TableFileSet fileSet, Folder folder) {
    return fileSet != null
        && fileSet.damage() == null
        && fileSet.folders(folder.tableId()).anyMatch(folder::equals);
  }

  /** Makes a table's view fail until the table is copied again. A copy in progress goes on. */
  void markServed(Table table, String cause) {
    TableFileSet served = table.served();
    if (table.id() == SourceState.TRANSACTIONS) {
      pending.put(TransactionsTable.emptied(table, pending.block().seqno(), clock.millis()));
    } else if (served != null) {
      long millis = table.completeThroughMillis(pending.completeThroughMillis());
      pending.update(table.withServed(served.withDamage(cause)).withReason(cause).frozenAt(millis));
    }
  }

  /**
   * Ends a history whose compacted files are damaged, since no copy can bring old changes back. Its
   * other files stay, for anyone who wants to rescue them.
   */
  private History ended(History history, String cause) {
    History result = history.withStored(history.stored().withDamage(cause));
    for (UncompactedChanges changes : history.uncompacted().values()) {
      result = result.withoutUncompacted(changes);
    }
    if (!history.attached()) {
      return result;
    }
    HistoryEpoch last = history.last();
    HistoryEpoch end =
        HistoryEpoch.withoutRows(
            Math.max(last.from(), pending.block().seqno()) + 1,
            HistoryEpoch.Kind.UNKEPT,
            last.name(),
            last.publishedName(),
            "");
    return result.withEpochs(Stream.concat(history.epochs().stream(), Stream.of(end)).toList());
  }

  /**
   * Keeps what a history had compacted before the damaged changes, and gives it a gap from there
   * on.
   */
  private History withGap(History history, UncompactedChanges damaged, String cause) {
    long compacted =
        history.stored().parts().stream().mapToLong(History::highestSeqno).max().orElse(-1);
    long from = damaged.opening() ? damaged.since() : Math.max(damaged.since(), compacted) + 1;
    LOG.error(
        "{}: the history of {} has a gap from seqno {} on, since {}.",
        source,
        history.last().name(),
        from,
        cause);
    History result = history;
    for (UncompactedChanges changes : history.uncompacted().values()) {
      result = changes.since() >= damaged.since() ? result.withoutUncompacted(changes) : result;
    }
    HistoryEpoch last = history.last();
    List<HistoryEpoch> epochs =
        new ArrayList<>(history.epochs().stream().filter(epoch -> epoch.from() < from).toList());
    if (history.attached() || last.from() > from) {
      epochs.add(
          HistoryEpoch.withoutRows(
              from, HistoryEpoch.Kind.GAP, last.name(), last.publishedName(), cause));
    }
    if (!history.attached() && last.from() >= from) {
      epochs.add(last);
    }
    return result.withEpochs(epochs);
  }
}
