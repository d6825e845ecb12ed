package io.combline.hive.publish;

import static java.util.stream.Collectors.toSet;

import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.session.HiveErrors;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import io.combline.hive.views.SideView;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What Hive holds, as far as is known. It may begin as an assumption that Hive holds a {@link
 * DesiredCatalog}, and each inspection replaces a part of that by what Hive reports.
 */
final class ObservedCatalog {
  private final Set<String> databases = new HashSet<>();
  private final Map<StoredTableName, Set<Long>> partitions = new HashMap<>();
  private final Map<ViewName, String> fingerprints = new HashMap<>();
  private final Set<ViewName> ofOldRelease = new HashSet<>();
  private final Set<ViewName> foreign;
  private final Map<String, String> hiddenDatabases = new ConcurrentHashMap<>();
  private final Map<ViewName, String> hiddenViews = new ConcurrentHashMap<>();
  private boolean assumed;

  /** The listings of the last {@link #inspectViews}, by database. */
  private final Map<String, Set<String>> listings = new ConcurrentHashMap<>();

  /**
   * Starts with nothing of ours.
   *
   * @param foreign the names known to be someone else's, which inspections keep up to date
   */
  ObservedCatalog(Set<ViewName> foreign) {
    this.foreign = foreign;
  }

  void assume(DesiredCatalog desired) {
    assumed = true;
    fingerprints.putAll(desired.fingerprints());
    fingerprints
        .keySet()
        .removeIf(name -> foreign.contains(name) && desired.sideViews().containsKey(name));
    fingerprints.keySet().forEach(name -> databases.add(name.database()));
    desired
        .storedTables()
        .forEach(stored -> partitions.put(stored.table(), Set.copyOf(stored.ids())));
  }

  /**
   * Lists the databases in scope, and reads the properties of each view there that is new or
   * doubted. Other people's tables are read only once, unless they are doubted.
   */
  void inspectViews(CatalogReader catalog, Predicate<String> scope, Predicate<ViewName> doubted) {
    Namespace namespace = catalog.namespace();
    listings.clear();
    databases.clear();
    databases.addAll(catalog.databases());
    Set<ViewName> present = new HashSet<>();
    catalog
        .sessions()
        .map(databases.stream().filter(scope).toList(), database -> viewNames(catalog, database))
        .forEach(present::addAll);
    Predicate<ViewName> gone = name -> scope.test(name.database()) && !present.contains(name);
    fingerprints.keySet().removeIf(gone.or(doubted));
    ofOldRelease.retainAll(fingerprints.keySet());
    foreign.removeIf(gone.or(doubted));
    List<ViewName> unknown =
        present.stream()
            .filter(name -> !fingerprints.containsKey(name) && !foreign.contains(name))
            .toList();
    List<Optional<Map<String, String>>> found =
        catalog.sessions().map(unknown, name -> properties(catalog, name));
    for (int index = 0; index < unknown.size(); index++) {
      ViewName name = unknown.get(index);
      found.get(index).ifPresent(properties -> note(namespace, name, properties));
    }
  }

  private void note(Namespace namespace, ViewName name, Map<String, String> properties) {
    String fingerprint = properties.get(Namespace.FINGERPRINT_MARK);
    if (!namespace.owns(properties) || fingerprint == null) {
      foreign.add(name);
      return;
    }
    fingerprints.put(name, fingerprint);
    if (!fingerprint.equals(properties.get(Namespace.GUARD_MARK))) {
      ofOldRelease.add(name);
    }
  }

  private Optional<Map<String, String>> properties(CatalogReader catalog, ViewName name) {
    try {
      hiddenViews.remove(name);
      return catalog.properties(name.toString());
    } catch (HiveErrors.Refused e) {
      hiddenViews.put(name, e.line());
      return Optional.empty();
    }
  }

  private Set<String> tables(CatalogReader catalog, String database) {
    try {
      hiddenDatabases.remove(database);
      Set<String> names = catalog.tables(database);
      listings.put(database, names);
      return names;
    } catch (HiveErrors.Refused e) {
      hiddenDatabases.put(database, e.line());
      return Set.of();
    }
  }

  /** If Hive will not list a table's partitions, they count as missing, so adding them is tried. */
  private static Set<Long> partitions(CatalogReader catalog, TablePartitions stored) {
    try {
      return stored.ids().isEmpty() ? Set.of() : catalog.partitions(stored.table());
    } catch (HiveErrors.Refused e) {
      return Set.of();
    }
  }

  private List<ViewName> viewNames(CatalogReader catalog, String database) {
    boolean internal = database.equals(catalog.namespace().database());
    return tables(catalog, database).stream()
        .filter(
            name ->
                !internal
                    || !(name.equals(Namespace.CUT)
                        || name.equals(Namespace.CUT_DETAILS)
                        || name.equals(Namespace.TABLE_STATES)
                        || name.equals(Namespace.TABLE_TIMES)
                        || Namespace.isStoredTable(name)))
        .map(name -> new ViewName(database, name))
        .toList();
  }

  /**
   * Follows {@link #inspectViews}, and lists the partitions of each table that is new or doubted.
   */
  void inspectStoredTables(
      CatalogReader catalog,
      Collection<TablePartitions> storedTables,
      Predicate<StoredTableName> doubted) {
    Set<String> present = listings.computeIfAbsent(catalog.namespace().database(), catalog::tables);
    partitions.keySet().removeIf(doubted.or(table -> !present.contains(table.name())));
    List<TablePartitions> unknown =
        storedTables.stream()
            .filter(stored -> present.contains(stored.table().name()) && !has(stored.table()))
            .toList();
    List<Set<Long>> found = catalog.sessions().map(unknown, stored -> partitions(catalog, stored));
    for (int index = 0; index < unknown.size(); index++) {
      partitions.put(unknown.get(index).table(), found.get(index));
    }
  }

  /**
   * Whether Hive holds all that is desired, apart from what it is known to have refused. It is
   * never true unless something was assumed.
   */
  boolean holds(DesiredCatalog desired, Refusals known) {
    Stream<ViewName> differing =
        Stream.concat(
            desired.views().values().stream()
                .filter(view -> !view.fingerprint().equals(fingerprints.get(view.name())))
                .map(LiveView::name),
            outdated(desired).stream().map(SideView::name));
    Set<Long> excused = known.incompleteTableIds();
    return assumed
        && differing.allMatch(name -> known.of(name, desired).isPresent())
        && desired.storedTables().stream()
            .filter(stored -> !excused.contains(stored.table().tableId()))
            .allMatch(stored -> has(stored.table()) && missingPartitions(stored).isEmpty());
  }

  /**
   * Returns Hive's reason if it would not tell whose a name is. Such a view is neither replaced nor
   * dropped.
   */
  Optional<String> hidden(ViewName name) {
    return Optional.ofNullable(
        hiddenViews.getOrDefault(name, hiddenDatabases.get(name.database())));
  }

  /** Returns Hive's reason for one of the things that it would not show, if there are any. */
  Optional<String> anyHidden() {
    return Stream.concat(hiddenDatabases.values().stream(), hiddenViews.values().stream())
        .findFirst();
  }

  /** Returns the side views that are missing or different, unless the name is someone else's. */
  List<SideView> outdated(DesiredCatalog desired) {
    return desired.sideViews().values().stream()
        .filter(
            view ->
                !foreign.contains(view.name())
                    && !view.fingerprint().equals(fingerprints.get(view.name())))
        .toList();
  }

  /**
   * Whether Hive has, or may have, a side view of ours by that name that is not the desired one.
   */
  boolean mayDiffer(ViewName name, DesiredCatalog desired) {
    SideView wanted = desired.sideViews().get(name);
    String found = fingerprints.get(name);
    return found == null
        ? hidden(name).isPresent()
        : wanted == null || !found.equals(wanted.fingerprint());
  }

  /**
   * Returns our views that do not check the cut's list: merged views, and those of release 336b0f2.
   */
  Set<ViewName> unguarded() {
    return fingerprints.keySet().stream()
        .filter(name -> name.merged() || ofOldRelease.contains(name))
        .collect(toSet());
  }

  /** Notes that a view has been dropped. */
  void forget(ViewName name) {
    fingerprints.remove(name);
  }

  boolean hasDatabase(String name) {
    return databases.contains(name);
  }

  boolean has(StoredTableName table) {
    return partitions.containsKey(table);
  }

  List<Long> missingPartitions(TablePartitions stored) {
    Set<Long> present = partitions.getOrDefault(stored.table(), Set.of());
    return stored.ids().stream().filter(id -> !present.contains(id)).toList();
  }

  /** Returns the fingerprint of each of our views. */
  Map<ViewName, String> fingerprints() {
    return Map.copyOf(fingerprints);
  }

  Set<ViewName> foreign() {
    return Set.copyOf(foreign);
  }
}
