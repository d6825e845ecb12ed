package io.combline.workflows.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Works out which tables of a schema the histories can show at one seqno, and which they leave out.
 */
public final class PastSchema {
  private final SourceState state;
  private final String schema;
  private final long seqno;

  /** The histories of the schema, except those that another history replaces at the seqno. */
  private final List<History> histories;

  public PastSchema(SourceState state, String schema, long seqno) {
    this.state = state;
    this.schema = schema;
    this.seqno = seqno;
    this.histories =
        state.histories().values().stream()
            .filter(history -> name(history).schema().equals(schema) && !isReplaced(history))
            .toList();
  }

  /**
   * Returns the first seqno that the histories retain. If there are no histories, it is later than
   * the requested one.
   */
  public long firstSeqno() {
    return Math.max(
        histories.stream()
            .filter(history -> history.stored().damage() == null)
            .mapToLong(History::horizon)
            .max()
            .orElse(0),
        histories.stream()
            .mapToLong(history -> history.epochs().get(0).from())
            .min()
            .orElse(seqno + 1));
  }

  /** Returns the histories that have their table's rows at the seqno, damaged or not. */
  public List<History> withRows() {
    return histories.stream().filter(history -> is(history, HistoryEpoch.Kind.ROWS)).toList();
  }

  /** Returns the histories whose table was being copied at the seqno, or was stale. */
  public List<History> withGap() {
    return histories.stream().filter(history -> is(history, HistoryEpoch.Kind.GAP)).toList();
  }

  /** Describes how the views of {@link #withRows} differ from what the source held. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    histories.forEach(history -> absence(history).ifPresent(warnings::add));
    List<TableName> elsewhere = new ArrayList<>();
    for (Table table : tablesWithoutRows()) {
      if (table.name().schema().equals(schema)) {
        warnings.add(leftOut(table.name(), whyNoHistory(table)));
      } else {
        elsewhere.add(table.name());
      }
    }
    if (!elsewhere.isEmpty()) {
      warnings.add(
          "Tables may be missing: a table that has since moved from %s to another schema is left out if it has no history of that time. For example, %s has no such history."
              .formatted(schema, elsewhere.get(0)));
    }
    if (mayHaveForgottenTables()) {
      warnings.add(
          "Tables may be missing: a table that %s had at that time is left out if it has since been deleted from storage."
              .formatted(schema));
    }
    if (histories.stream().anyMatch(history -> history.purgedSeqno() > seqno)) {
      warnings.add(
          "Data may be missing: a later `purge` erased the rows, columns and tables that had been deleted before it ran.");
    }
    warnings.addAll(clashes());
    return warnings;
  }

  private Optional<String> absence(History history) {
    Optional<HistoryEpoch> epoch = history.epochAt(seqno);
    if (epoch.isEmpty()) {
      String cause = "its history begins at seqno " + history.epochs().get(0).from();
      return Optional.of(leftOut(name(history), cause));
    }
    // A history records a table that was dropped in the same way as one that the filter stopped
    // selecting.
    String cause =
        switch (epoch.get().kind()) {
          case ROWS, GAP -> null;
          case UNKEPT -> "its history had been turned off";
          case DROPPED -> "it was dropped, or no longer selected, at seqno " + epoch.get().from();
        };
    return Optional.ofNullable(cause)
        .map(text -> history.stored().damage() == null ? text : "its history is damaged")
        .map(text -> leftOut(name(history), text));
  }

  /**
   * Returns the live and dropped tables whose schema at the seqno no history records, and that have
   * no warning yet.
   */
  private List<Table> tablesWithoutRows() {
    Set<Long> known = new HashSet<>();
    histories.forEach(history -> known.add(history.tableId()));
    state.histories().values().stream()
        .filter(
            history -> is(history, HistoryEpoch.Kind.ROWS) || is(history, HistoryEpoch.Kind.GAP))
        .forEach(history -> known.add(history.tableId()));
    return Stream.concat(
            state.sourceTables().stream().filter(table -> table.publishedName() != null),
            state.dropped().values().stream().map(DroppedTable::table))
        .filter(table -> !known.contains(table.id()))
        .toList();
  }

  private String whyNoHistory(Table table) {
    DroppedTable dropped = state.dropped().get(table.id());
    if (dropped != null) {
      return "it has no history, and " + dropped.reason();
    }
    return table.unlogged().isPresent()
        ? "it is replicated by snapshots, which have no history"
        : "it has no history of that time";
  }

  /**
   * Ids are never reused, so an id that nothing has may belong to a table that was deleted
   * entirely.
   */
  private boolean mayHaveForgottenTables() {
    Set<Long> ids = new HashSet<>(state.tables().keySet());
    ids.addAll(state.dropped().keySet());
    state.histories().values().forEach(one -> ids.addAll(List.of(one.id(), one.tableId())));
    return LongStream.rangeClosed(1, state.lastTableId()).anyMatch(id -> !ids.contains(id));
  }

  /** Renames can give two tables of a schema one name, in different Hive databases. */
  private List<String> clashes() {
    return withRows().stream()
        .map(history -> history.epochAt(seqno).orElseThrow())
        .collect(
            groupingBy(
                epoch -> epoch.publishedName().table(),
                TreeMap::new,
                mapping(HistoryEpoch::name, toList())))
        .entrySet()
        .stream()
        .filter(view -> view.getValue().size() > 1)
        .map(
            view ->
                "%s all had the name %s in Hive. The first keeps it, and the others get a number."
                    .formatted(
                        view.getValue().stream().map(TableName::toString).collect(joining(", ")),
                        view.getKey()))
        .toList();
  }

  /**
   * Whether a history has no rows to show, while an intact one has them. That happens when a new
   * history begins after damage, or when another table takes the name of a dropped one.
   */
  private boolean isReplaced(History history) {
    boolean damaged = history.stored().damage() != null;
    if (!damaged && is(history, HistoryEpoch.Kind.ROWS)) {
      return false;
    }
    boolean gaveUpName = damaged || is(history, HistoryEpoch.Kind.DROPPED);
    return state.histories().values().stream()
        .filter(other -> other.stored().damage() == null && is(other, HistoryEpoch.Kind.ROWS))
        .anyMatch(
            other ->
                (damaged && other.tableId() == history.tableId())
                    || (gaveUpName && name(other).equals(name(history))));
  }

  private boolean is(History history, HistoryEpoch.Kind kind) {
    return history.epochAt(seqno).filter(epoch -> epoch.kind() == kind).isPresent();
  }

  /**
   * Returns the name that a history's table had at the seqno, or else the earliest name that the
   * history records.
   */
  public TableName name(History history) {
    return history.epochAt(seqno).orElse(history.epochs().get(0)).name();
  }

  private static String leftOut(TableName table, String cause) {
    return table + " is left out: " + cause + ".";
  }
}
