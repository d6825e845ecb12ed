package io.combline.workflows.state;

import io.combline.core.Content;
import io.combline.core.Copy;
import io.combline.core.Feed;
import io.combline.core.Folder;
import io.combline.core.History;
import io.combline.core.Look;
import io.combline.core.SourceState;
import io.combline.core.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a lost or altered file does to the tables and histories that read it. */
public final class Damages {
  private static final Logger LOG = LoggerFactory.getLogger(Damages.class);

  private final String source;
  private final Draft draft;
  private final TableEdits edits;

  public Damages(String source, Draft draft, TableEdits edits) {
    this.source = source;
    this.draft = draft;
    this.edits = edits;
  }

  /** A folder that nothing reads any more may well be gone, and is left alone. */
  public void mark(Folder folder, String cause) {
    for (Table table : draft.tableOrDropped(folder.tableId()).stream().toList()) {
      Copy copy = table.copy();
      if (copy != null && has(copy.content(), folder)) {
        LOG.error("{}: the copy of {} starts again, since {}.", source, table.name(), cause);
        edits.abandon(table, cause);
      } else if (has(table.served(), folder)) {
        LOG.error("{}: {} cannot be read, since {}.", source, table.label(), cause);
        markServed(table, cause);
      }
    }
    for (History history : draft.histories()) {
      if (history.id() == folder.tableId() && has(history.stored(), folder)) {
        LOG.error(
            "{}: the history of {} ends here and a new one begins, since {}.",
            source,
            history.last().name(),
            cause);
        draft.put(ended(history, cause));
      } else {
        history.feeds().values().stream()
            .filter(feed -> feed.tableId() == folder.tableId() && has(feed.content(), folder))
            .findFirst()
            .ifPresent(feed -> draft.put(withGap(history, feed, cause)));
      }
    }
  }

  private static boolean has(@Nullable Content content, Folder folder) {
    return content != null
        && content.damage() == null
        && content.folders(folder.tableId()).anyMatch(folder::equals);
  }

  /** Makes a table's view fail until the table is copied again. A copy in progress goes on. */
  void markServed(Table table, String cause) {
    Content served = table.served();
    if (table.id() == SourceState.TRANSACTIONS) {
      draft.put(
          TransactionsTable.emptied(table, draft.block().seqno(), System.currentTimeMillis()));
    } else if (served != null) {
      long millis = table.completeThroughMillis(draft.completeThroughMillis());
      draft.update(table.withServed(served.withDamage(cause)).withReason(cause).frozenAt(millis));
    }
  }

  /** No copy brings old changes back. The other files stay, for whoever wants to rescue them. */
  private History ended(History history, String cause) {
    History result = history.withStored(history.stored().withDamage(cause));
    for (Feed feed : history.feeds().values()) {
      result = result.withoutFeed(feed);
    }
    if (!history.attached()) {
      return result;
    }
    Look last = history.last();
    Look end =
        Look.withoutRows(
            Math.max(last.from(), draft.block().seqno()) + 1,
            Look.Kind.UNKEPT,
            last.name(),
            last.alias(),
            "");
    return result.withLooks(Stream.concat(history.looks().stream(), Stream.of(end)).toList());
  }

  /** Keeps what was compacted before a damaged feed, and has a gap from there on. */
  private History withGap(History history, Feed damaged, String cause) {
    long compacted =
        history.stored().parts().stream()
            .mapToLong(part -> Long.parseLong(part.highest().get(0)))
            .max()
            .orElse(-1);
    long from = damaged.opening() ? damaged.since() : Math.max(damaged.since(), compacted) + 1;
    LOG.error(
        "{}: the history of {} has a gap from seqno {} on, since {}.",
        source,
        history.last().name(),
        from,
        cause);
    History result = history;
    for (Feed feed : history.feeds().values()) {
      result = feed.since() >= damaged.since() ? result.withoutFeed(feed) : result;
    }
    Look last = history.last();
    List<Look> looks =
        new ArrayList<>(history.looks().stream().filter(look -> look.from() < from).toList());
    if (history.attached() || last.from() > from) {
      looks.add(Look.withoutRows(from, Look.Kind.GAP, last.name(), last.alias(), cause));
    }
    if (!history.attached() && last.from() >= from) {
      looks.add(last);
    }
    return result.withLooks(looks);
  }
}
