package io.combline.extractor.mysql.follow;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.GeneratedColumns;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares what the log has shown of a table with what the catalog says, in the facts that a
 * cascade needs: foreign keys, collations and the inputs of generated columns.
 */
final class CatalogComparison {
  private final TableSchema tracked;
  private final TableSchema described;

  /** The catalog's keys, with the ids of the tracked columns that have the same names. */
  private final List<ForeignKey> listed;

  CatalogComparison(TableSchema tracked, TableSchema described) {
    this.tracked = tracked;
    this.described = described;
    listed = described.foreignKeys().stream().map(this::translated).toList();
  }

  /** Returns the ids of the columns whose facts a cascade into the table uses. */
  static Set<Integer> cascadeColumns(TableSchema table) {
    Set<Integer> ids = new TreeSet<>();
    table.cascadingKeys().forEach(key -> ids.addAll(key.columns()));
    if (!ids.isEmpty()) {
      table.columns().stream()
          .filter(CatalogComparison::lacksInputs)
          .forEach(column -> ids.add(column.id()));
    }
    for (VirtualColumn virtual : virtualColumns(table)) {
      ids.add(virtual.column().id());
      virtual.inputs().forEach(input -> ids.add(input.id()));
    }
    return ids;
  }

  /** Returns the columns that a cascade into the table may have to compute. */
  private static List<VirtualColumn> virtualColumns(TableSchema table) {
    List<Integer> set =
        table.foreignKeys().stream()
            .filter(ForeignKeys::maySet)
            .flatMap(key -> key.columns().stream())
            .toList();
    return set.isEmpty() ? List.of() : VirtualColumn.over(table, set);
  }

  /** Returns whether an action of the table is unknown, or a fact about one of these columns. */
  static boolean lacksFacts(TableSchema table, Set<Integer> columnIds) {
    return table.foreignKeys().stream().anyMatch(ForeignKeys::isUnknown)
        || !Collections.disjoint(incomplete(table), columnIds);
  }

  /** Returns the ids of the columns whose collation or expression a cascade would not know. */
  static Set<Integer> incomplete(TableSchema table) {
    return Stream.concat(
            table.columns().stream()
                .filter(column -> lacksCollation(column) || lacksInputs(column)),
            virtualColumns(table).stream()
                .filter(VirtualColumn::lacksExpression)
                .map(VirtualColumn::column))
        .map(Column::id)
        .collect(Collectors.toSet());
  }

  /** Returns a text that is the same in every process, for a table that the catalog described. */
  static String facts(TableSchema table) {
    List<String> columns =
        table.columns().stream()
            .map(column -> column.name() + new TreeMap<>(column.attributes()))
            .toList();
    return TableTraits.of(table).toString() + table.foreignKeys() + columns;
  }

  static boolean lacksCollation(Column column) {
    return SqlType.of(column).family() == SqlType.Family.TEXT
        && ColumnTraits.of(column).collation().isEmpty();
  }

  private static boolean lacksInputs(Column column) {
    ColumnTraits traits = ColumnTraits.of(column);
    return traits.generated() && traits.computedFrom().isEmpty();
  }

  private ForeignKey translated(ForeignKey key) {
    List<Integer> ids = translated(key.columns());
    boolean whole = ids.size() == key.parentColumns().size();
    ForeignKey translated =
        new ForeignKey(
            key.name(),
            whole ? ids : List.of(),
            key.parent(),
            key.parentColumns(),
            key.onDelete(),
            key.onUpdate());
    return whole ? translated : ForeignKeys.inDoubt(translated);
  }

  private List<Integer> translated(List<Integer> describedIds) {
    return describedIds.stream()
        .flatMap(id -> namesake(described.column(id), tracked).stream())
        .map(Column::id)
        .toList();
  }

  private static Optional<Column> namesake(Column column, TableSchema in) {
    return in.columns().stream()
        .filter(one -> one.name().equalsIgnoreCase(column.name()))
        .findFirst();
  }

  /**
   * Returns the tracked schema with the facts that it lacks. The catalog is ahead of the reader, so
   * they hold only if no DDL in between has changed them.
   */
  TableSchema assumed() {
    Map<Object, List<ForeignKey>> byTarget =
        tracked.foreignKeys().stream()
            .collect(
                Collectors.groupingBy(
                    CatalogComparison::target, LinkedHashMap::new, Collectors.toList()));
    TableDraft draft = new TableDraft(tracked);
    TableSchema keyed =
        draft.withForeignKeys(
            byTarget.values().stream().flatMap(own -> assumed(own).stream()).toList());
    Set<Integer> needed = cascadeColumns(keyed);
    needed.retainAll(incomplete(keyed));
    draft.columns().replaceAll(column -> needed.contains(column.id()) ? completed(column) : column);
    if (draft.traits().collation().isEmpty()
        && virtualColumns(draft.build()).stream().anyMatch(VirtualColumn::lacksExpression)) {
      draft.charset(draft.traits().charset(), TableTraits.of(described).collation());
    }
    return draft.build();
  }

  /**
   * Completes the keys that refer to the same columns. Format 1 knew too few names to pair them one
   * by one.
   */
  private List<ForeignKey> assumed(List<ForeignKey> own) {
    List<ForeignKey> theirs = listedLike(own.get(0));
    if (engineIgnoresKeys() || theirs.stream().anyMatch(CatalogComparison::isIgnored)) {
      return own.stream().map(ForeignKeys::inDoubt).toList();
    }
    // An action that the catalog lacks would go unnoticed, and so would never be put right.
    boolean replaced =
        own.stream().anyMatch(ForeignKeys::isUnknown)
            && own.stream().allMatch(key -> covers(theirs, key));
    return replaced ? theirs : own;
  }

  private List<ForeignKey> listedLike(ForeignKey key) {
    return listed.stream().filter(one -> target(one).equals(target(key))).toList();
  }

  private boolean engineIgnoresKeys() {
    return !ForeignKeys.areKeptBy(TableTraits.of(described).engine());
  }

  private static boolean isIgnored(ForeignKey listedKey) {
    return ForeignKeys.isUnknown(listedKey) && !listedKey.columns().isEmpty();
  }

  private static boolean covers(List<ForeignKey> keys, ForeignKey key) {
    return (!key.changesOnDelete() || keys.stream().anyMatch(ForeignKey::changesOnDelete))
        && (!key.changesOnUpdate() || keys.stream().anyMatch(ForeignKey::changesOnUpdate));
  }

  private static Object target(ForeignKey key) {
    return List.of(
        key.parent(),
        key.parentColumns().stream().map(name -> name.toLowerCase(Locale.ROOT)).toList());
  }

  private static Object effect(ForeignKey key) {
    return List.of(target(key), key.columns(), key.onDelete(), key.onUpdate());
  }

  private Column completed(Column column) {
    ColumnTraits traits = namesake(column, described).map(ColumnTraits::of).orElse(null);
    if (traits == null) {
      return column;
    }
    Column collated =
        traits.collation().isEmpty() ? column : ColumnTraits.collated(column, traits.collation());
    if (ColumnTraits.of(column).formula().isPresent()) {
      return collated;
    }
    IntUnaryOperator trackedId = id -> translated(List.of(id)).get(0);
    Optional<String> formula =
        traits
            .formula()
            .filter(
                text ->
                    traits.computedFrom().stream()
                        .allMatch(ids -> translated(ids).size() == ids.size()))
            .map(text -> GeneratedColumns.renumbered(text, trackedId));
    return traits
        .computedFrom()
        .map(ids -> ColumnTraits.computedFrom(collated, translated(ids), formula))
        .orElse(collated);
  }

  /**
   * Returns whether both have columns of the same names. {@link #refutes} and {@link #confirmed}
   * need that, and a catalog that was read at the reader's position.
   */
  boolean hasSameColumns() {
    return tracked.columns().size() == described.columns().size()
        && tracked.columns().stream().allMatch(column -> namesake(column, described).isPresent());
  }

  /**
   * Returns whether a cascade may have been missed or imagined.
   *
   * @param relied whether a cascade has been carried out on the table's rows
   */
  boolean refutes(boolean relied) {
    if (engineIgnoresKeys()) {
      return relied;
    }
    List<ForeignKey> unmatched = new ArrayList<>(listed);
    for (ForeignKey own : tracked.cascadingKeys()) {
      Optional<ForeignKey> same =
          unmatched.stream().filter(one -> effect(one).equals(effect(own))).findFirst();
      same.ifPresent(unmatched::remove);
      if (same.isEmpty()
          && !ForeignKeys.isUnknown(own)
          && (relied || listedLike(own).stream().noneMatch(CatalogComparison::isIgnored))) {
        return true;
      }
    }
    return unmatched.stream().anyMatch(one -> !isIgnored(one) && !covers(unknownLike(one), one))
        || (relied
            && cascadeColumns(tracked).stream()
                .map(tracked::column)
                .anyMatch(this::hasOtherCollation));
  }

  private List<ForeignKey> unknownLike(ForeignKey key) {
    return tracked.foreignKeys().stream()
        .filter(own -> ForeignKeys.isUnknown(own) && target(own).equals(target(key)))
        .toList();
  }

  private boolean hasOtherCollation(Column column) {
    String own = ColumnTraits.of(column).collation();
    return !own.isEmpty() && !own.equals(ColumnTraits.of(completed(column)).collation());
  }

  /** Returns the tracked schema with all of the catalog's facts. */
  TableSchema confirmed() {
    TableDraft draft = new TableDraft(tracked);
    TableTraits traits = TableTraits.of(described);
    draft.columns().replaceAll(this::completed);
    draft.charset(draft.traits().charset(), traits.collation());
    if (TableTraits.whyUnlogged(traits.engine()).isEmpty()) {
      draft.engine(traits.engine());
    }
    return draft.withForeignKeys(listed);
  }
}
