package io.combline.workflows.history;

import io.combline.core.Column;
import io.combline.core.Content;
import io.combline.core.Feed;
import io.combline.core.History;
import io.combline.core.Look;
import io.combline.core.Table;
import io.combline.core.Version;
import io.combline.workflows.state.Draft;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Notes in the histories what has become of their tables. The lines reach them through feeds. */
public final class Chronicle {
  private final HistoryRules rules;
  private final Draft draft;

  public Chronicle(HistoryRules rules, Draft draft) {
    this.rules = rules;
    this.draft = draft;
  }

  /** Takes the tables to stand as they do now from that seqno on. False if nothing is new. */
  public boolean observe(long seqno) {
    long edits = draft.edits();
    Map<Long, Table> covered = new TreeMap<>();
    draft.sourceTables().stream()
        .filter(rules::cover)
        .forEach(table -> covered.put(table.id(), table));
    for (History history : draft.histories()) {
      if (history.attached()) {
        Table table = covered.remove(history.tableId());
        if (table == null) {
          detach(history, seqno);
        } else {
          follow(history, table, seqno);
        }
      }
    }
    covered.values().forEach(table -> follow(historyFor(table, seqno), table, seqno));
    return edits != draft.edits();
  }

  private void detach(History history, long seqno) {
    if (history.rowsAt(seqno).isEmpty()) {
      draft.remove(history);
      return;
    }
    boolean exists = draft.table(history.tableId()).map(Table::alias).isPresent();
    Look last = history.last();
    Look.Kind kind = exists ? Look.Kind.UNKEPT : Look.Kind.DROPPED;
    draft.put(
        noting(
            ended(history, seqno), Look.withoutRows(seqno, kind, last.name(), last.alias(), "")));
  }

  /** A table that takes the name of a dropped one goes on with its history. */
  private History historyFor(Table table, long seqno) {
    return draft.histories().stream()
        .filter(history -> !history.attached() && history.stored().damage() == null)
        .filter(
            history ->
                history.tableId() == table.id() || history.last().name().equals(table.name()))
        .max(Comparator.comparingLong(history -> history.last().from()))
        .map(history -> history.following(table.id()))
        .orElseGet(
            () ->
                History.empty(
                    draft.newTableId(), table.id(), gap(table, seqno), System.currentTimeMillis()));
  }

  private void follow(History history, Table table, long seqno) {
    History next =
        table.current()
            ? withRows(history, table, seqno)
            : noting(ended(history, seqno), gap(table, seqno));
    if (!draft.history(history.id()).equals(Optional.of(next))) {
      draft.put(next);
    }
  }

  private static Look gap(Table table, long seqno) {
    String reason =
        table.served() == null ? "it was being copied" : "it was stale, since " + table.reason();
    return Look.withoutRows(
        seqno, Look.Kind.GAP, table.name(), Objects.requireNonNull(table.alias()), reason);
  }

  private static History withRows(History history, Table table, long seqno) {
    Content content = Objects.requireNonNull(table.served());
    Optional<Feed> open =
        history.feeds().values().stream()
            .filter(one -> !one.ended() && one.content().origin() == content.origin())
            .findFirst();
    Feed feed =
        extended(
            open.orElseGet(() -> begin(history, table.id(), content, seqno)), content, history);
    return noting(
        (open.isPresent() ? history : ended(history, seqno)).withFeed(feed),
        new Look(
            seqno,
            Look.Kind.ROWS,
            table.name(),
            Objects.requireNonNull(table.alias()),
            feed.translate(content.schema()),
            feed.since(),
            ""));
  }

  /** A copy numbers the columns anew, so only their names tie them to the earlier ones. */
  private static Feed begin(History history, long tableId, Content content, long seqno) {
    Optional<Look> earlier = history.rowsAt(seqno);
    Map<Integer, Integer> ids = new HashMap<>();
    for (Column column : content.schema().columns()) {
      earlier.stream()
          .flatMap(look -> look.requireSchema().columns().stream())
          .filter(old -> old.name().equals(column.name()) && old.hashKey().equals(column.hashKey()))
          .forEach(old -> ids.put(column.id(), old.id()));
    }
    return new Feed(
        tableId,
        seqno,
        Feed.OPEN,
        content.newest().number(),
        content,
        ids,
        true,
        earlier.isPresent());
  }

  /** With the table's new versions, and an id for each new column. */
  private static Feed extended(Feed feed, Content content, History history) {
    int newest = feed.content().newest().number();
    Stream<Version> added = content.versions().stream().filter(one -> one.number() > newest);
    Content grown =
        feed.content()
            .withVersions(Stream.concat(feed.content().versions().stream(), added).toList())
            .plusRawColumns(content.rawColumns());
    AtomicInteger lastId =
        new AtomicInteger(
            history.stored().versions().stream()
                .flatMap(one -> one.schema().columns().stream())
                .mapToInt(Column::id)
                .max()
                .orElse(0));
    Map<Integer, Integer> ids = new HashMap<>(feed.columnIds());
    for (Version version : feed.with(grown, ids).laterVersions()) {
      version
          .schema()
          .columns()
          .forEach(column -> ids.computeIfAbsent(column.id(), unused -> lastId.incrementAndGet()));
    }
    return feed.with(grown, ids);
  }

  private static History ended(History history, long seqno) {
    History result = history;
    for (Feed feed : history.feeds().values()) {
      result = result.withFeed(feed.endedAt(seqno - 1));
    }
    return result;
  }

  /** A gap keeps its first reason, so that a table that keeps failing adds no looks. */
  private static History noting(History history, Look look) {
    Look last = history.last();
    boolean same =
        look.kind() == Look.Kind.GAP
            ? last.kind() == Look.Kind.GAP && last.name().equals(look.name())
            : last.startingAt(look.from()).equals(look);
    Stream<Look> earlier = history.looks().stream().filter(one -> one.from() < look.from());
    return same ? history : history.withLooks(Stream.concat(earlier, Stream.of(look)).toList());
  }
}
