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

/** Which tables of a schema the histories can show at one seqno, and which they leave out. */
public final class PastSchema {
  private final SourceState state;
  private final String schema;
  private final long seqno;

  /** Those of the schema, without the ones for which another stands in. */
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

  /** The first seqno that the histories retain; a later one than asked for if there are none. */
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

  /** The histories that have their table's rows at the seqno, damaged or not. */
  public List<History> withRows() {
    return histories.stream().filter(history -> is(history, HistoryEpoch.Kind.ROWS)).toList();
  }

  /** The histories whose table was being copied at the seqno, or was stale. */
  public List<History> withGap() {
    return histories.stream().filter(history -> is(history, HistoryEpoch.Kind.GAP)).toList();
  }

  /** How the views of {@link #withRows} differ from what the source held. */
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
          "Any table that has since moved from %s to another schema is left out if it has no history of that time, as %s has none."
              .formatted(schema, elsewhere.get(0)));
    }
    if (mayHaveForgottenTables()) {
      warnings.add(
          "Any table that %s then had is left out if it is gone, and storage has nothing left of it."
              .formatted(schema));
    }
    if (histories.stream().anyMatch(history -> history.purgedSeqno() > seqno)) {
      warnings.add("A later purge has erased the rows, columns and tables that were gone by then.");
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
    // A history does not tell a table that was dropped from one that only left the filter.
    String cause =
        switch (epoch.get().kind()) {
          case ROWS, GAP -> null;
          case UNKEPT -> "its history had been turned off";
          case DROPPED -> "it was dropped or left the filter at seqno " + epoch.get().from();
        };
    return Optional.ofNullable(cause)
        .map(text -> history.stored().damage() == null ? text : "its history is damaged")
        .map(text -> leftOut(name(history), text));
  }

  /** Live and dropped tables that no history places at the seqno, and that have no warning yet. */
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
        ? "it is kept by snapshots, which have no history"
        : "it has no history of that time";
  }

  /** Ids are never reused, so one that nothing has may be of a table that went without a trace. */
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

  /** Whether it has no rows to give, and an intact history has them, as one after damage does. */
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

  /** Its table's name at the seqno, or else the first that it knows. */
  public TableName name(History history) {
    return history.epochAt(seqno).orElse(history.epochs().get(0)).name();
  }

  private static String leftOut(TableName table, String cause) {
    return table + " is left out: " + cause + ".";
  }
}
