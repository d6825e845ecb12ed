package io.combline.extractor.mysql.follow;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has the catalog complete and confirm what cascades need to know of a table. The log cannot tell
 * all of it: DDL may leave the engine or a collation to a setting, and format 1 stored no actions.
 *
 * <p>The catalog shows the end of the log, and the reader may be far behind. So the facts that a
 * schema lacks are only assumed, and the table is copied again if DDL changes one that a cascade
 * has relied on. Once the reader reaches the position at which the catalog was read, both must
 * agree, and the facts are stored.
 */
final class KeyConfirmations {
  private final FollowedTables tables;
  private final Lookups lookups;
  private final String server;
  private final Map<TableName, UnconfirmedTable> unconfirmed = new HashMap<>();

  /** These two fields spare most transactions a walk through the tables. */
  private boolean changed;

  private @Nullable FileOffset nextDue;

  KeyConfirmations(FollowedTables tables, Lookups lookups, String server) {
    this.tables = tables;
    this.lookups = lookups;
    this.server = server;
  }

  /** Takes a schema from storage or the catalog, and returns it as the reader tracks it. */
  TableSchema follow(TableSchema stored) {
    forget(stored.name());
    UnconfirmedTable.of(stored).ifPresent(state -> unconfirmed.put(stored.name(), state));
    changed = true;
    return UnconfirmedTable.withoutMark(stored);
  }

  void forget(TableName table) {
    unconfirmed.remove(table);
  }

  TableSchema completed(TableSchema tracked) {
    UnconfirmedTable state = unconfirmed.get(tracked.name());
    return state == null ? tracked : state.assumed().orElse(tracked);
  }

  boolean assumesAnything() {
    return unconfirmed.values().stream().anyMatch(state -> state.assumed().isPresent());
  }

  /** Changes a table's state, and first gives it one if it has none. */
  void open(TableName table, Consumer<UnconfirmedTable> change) {
    change.accept(unconfirmed.computeIfAbsent(table, unused -> new UnconfirmedTable()));
    changed = true;
  }

  void ifOpen(TableName table, Consumer<UnconfirmedTable> change) {
    if (unconfirmed.containsKey(table)) {
      open(table, change);
    }
  }

  void created(TableSchema table) {
    forget(table.name());
    if (!table.cascadingKeys().isEmpty()) {
      open(table.name(), UnconfirmedTable::keysChanged);
    }
  }

  void altered(TableSchema before, TableSchema after) {
    UnconfirmedTable state = unconfirmed.remove(before.name());
    forget(after.name());
    if (state != null) {
      unconfirmed.put(after.name(), state);
      open(after.name(), same -> same.altered(before, after));
    }
    List<ForeignKey> keys = after.cascadingKeys();
    // A setting of MariaDB's can make even a plain rename lose a table's keys.
    if (!keys.equals(before.cascadingKeys())
        || (!keys.isEmpty() && !before.name().equals(after.name()))
        || CatalogComparison.lacksFacts(after, CatalogComparison.cascadeColumns(after))) {
      open(after.name(), UnconfirmedTable::keysChanged);
    }
  }

  void cascadedInto(TableSchema tracked) {
    UnconfirmedTable state = unconfirmed.get(tracked.name());
    changed |= state != null && state.cascaded(tracked);
  }

  /**
   * Returns a schema with the collations that the log gives for its rows. A column that a cascade
   * has relied on stays as it is, so that a change of it is still noticed.
   */
  TableSchema withLoggedCollations(TableSchema tracked, List<LoggedColumn> logged) {
    UnconfirmedTable state = unconfirmed.get(tracked.name());
    TableDraft draft = new TableDraft(tracked);
    draft
        .columns()
        .replaceAll(
            column ->
                SqlType.of(column).hasCharset()
                        && ColumnTraits.of(column).collation().isEmpty()
                        && !(CatalogComparison.lacksCollation(column)
                            && state != null
                            && state.isReliedOn(column.id()))
                    ? collated(column, logged)
                    : column);
    if (draft.columns().equals(tracked.columns())) {
      return tracked;
    }
    TableSchema collated = draft.build();
    ifOpen(tracked.name(), same -> same.tracks(collated));
    return collated;
  }

  private Column collated(Column column, List<LoggedColumn> logged) {
    return logged.stream()
        .filter(one -> one.name().equalsIgnoreCase(column.name()) && one.collation() != 0)
        .findFirst()
        .flatMap(one -> lookups.collationName(one.collation()))
        .map(name -> ColumnTraits.collated(column, name))
        .orElse(column);
  }

  boolean isIdle() {
    return !changed && nextDue == null;
  }

  /** Does what is due between two transactions, or at the very end of one. */
  void reach(FileOffset reader) {
    if (!changed && (nextDue == null || reader.isBefore(nextDue))) {
      return;
    }
    namesOf(UnconfirmedTable::isRefuted)
        .forEach(
            table ->
                lose(
                    table,
                    "a cascade relied on facts about its foreign keys that DDL may have changed since"));
    lookUp();
    Map.copyOf(unconfirmed).forEach((table, state) -> settle(table, state, reader));
    changed = false;
    nextDue =
        unconfirmed.values().stream()
            .flatMap(state -> state.due().stream())
            .reduce((one, other) -> one.isBefore(other) ? one : other)
            .orElse(null);
  }

  private Set<TableName> namesOf(Predicate<UnconfirmedTable> which) {
    return unconfirmed.entrySet().stream()
        .filter(entry -> which.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private void lookUp() {
    Set<TableName> wanted = namesOf(UnconfirmedTable::needsLookup);
    if (wanted.isEmpty()) {
      return;
    }
    Lookups.Described found = lookups.describe(wanted);
    // The address may lead to another server by now, whose offsets mean nothing to this reader.
    Map<TableName, TableSchema> schemas =
        found.asOf().server().equals(server) ? found.tables() : Map.of();
    for (TableName table : wanted) {
      open(table, state -> state.lookedUp(tables.tracked(table), schemas.get(table), found.asOf()));
    }
    tables.invalidate();
  }

  private void settle(TableName table, UnconfirmedTable state, FileOffset reader) {
    if (tables.schema(table).isEmpty()) {
      return;
    }
    TableSchema tracked = tables.tracked(table);
    Optional<CatalogComparison> comparison =
        state
            .due()
            .filter(due -> !reader.isBefore(due))
            .map(due -> state.takeComparison(tracked))
            .filter(CatalogComparison::hasSameColumns);
    if (comparison.isEmpty()) {
      state.takeMarked(tracked).ifPresent(marked -> tables.sink().altered(table, marked));
    } else if (comparison.get().refutes(state.isReliedOn())) {
      lose(table, "its foreign keys are not those that the DDL in the log leads to");
    } else {
      forget(table);
      TableSchema confirmed = comparison.get().confirmed();
      tables.put(confirmed);
      if (state.needsMark() || !confirmed.equals(tracked)) {
        tables.sink().altered(table, confirmed);
      }
    }
  }

  /** A wrong cascade may have gone on to the table's descendants. */
  private void lose(TableName table, String reason) {
    List<TableName> reached = new ArrayList<>(List.of(table));
    for (int i = 0; i < reached.size(); i++) {
      TableName parent = reached.get(i);
      tables.all().stream()
          .filter(
              child -> child.cascadingKeys().stream().anyMatch(key -> key.parent().equals(parent)))
          .map(TableSchema::name)
          .filter(child -> !reached.contains(child))
          .toList()
          .forEach(reached::add);
    }
    tables.lost(table, reason);
    reached.forEach(
        descendant ->
            tables.lost(
                descendant, "a cascade through " + table + " may have been missed or wrong"));
  }
}
