package io.combline.hive.publish;

import static java.util.stream.Collectors.toSet;

import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTable;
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

/** What Hive is taken to hold: assumed from a layout, then corrected by looking. */
final class ObservedCatalog {
  private final Set<String> databases = new HashSet<>();
  private final Map<StoredTable, Set<Long>> partitions = new HashMap<>();
  private final Map<ViewName, String> fingerprints = new HashMap<>();
  private final Set<ViewName> withoutGuardMark = new HashSet<>();
  private final Set<ViewName> foreign;
  private final Map<String, String> hiddenDatabases = new ConcurrentHashMap<>();
  private final Map<ViewName, String> hiddenViews = new ConcurrentHashMap<>();
  private boolean assumed;

  /** Knows of nothing of ours. It keeps the given set of other people's tables up to date. */
  ObservedCatalog(Set<ViewName> foreign) {
    this.foreign = foreign;
  }

  void assume(DesiredCatalog layout) {
    assumed = true;
    fingerprints.putAll(layout.fingerprints());
    fingerprints
        .keySet()
        .removeIf(name -> foreign.contains(name) && layout.sideViews().containsKey(name));
    fingerprints.keySet().forEach(name -> databases.add(name.database()));
    layout
        .storedTables()
        .forEach(store -> partitions.put(store.table(), Set.copyOf(store.partitions())));
  }

  /**
   * Lists the databases in scope, and reads the marks of what is doubted or new there. Other
   * people's tables are read once, unless they are doubted.
   */
  void inspectViews(CatalogReader catalog, Predicate<String> scope, Predicate<ViewName> doubted) {
    Namespace namespace = catalog.namespace();
    databases.clear();
    databases.addAll(catalog.databases());
    Set<ViewName> present = new HashSet<>();
    catalog
        .sessions()
        .map(databases.stream().filter(scope).toList(), database -> viewNames(catalog, database))
        .forEach(present::addAll);
    Predicate<ViewName> gone = name -> scope.test(name.database()) && !present.contains(name);
    fingerprints.keySet().removeIf(gone.or(doubted));
    withoutGuardMark.retainAll(fingerprints.keySet());
    foreign.removeIf(gone.or(doubted));
    List<ViewName> unknown =
        present.stream()
            .filter(name -> !fingerprints.containsKey(name) && !foreign.contains(name))
            .toList();
    List<Optional<Map<String, String>>> found =
        catalog.sessions().map(unknown, name -> properties(catalog, name));
    for (int index = 0; index < unknown.size(); index++) {
      ViewName name = unknown.get(index);
      found
          .get(index)
          .ifPresent(
              properties -> {
                String fingerprint = properties.get(Namespace.FINGERPRINT_MARK);
                if (namespace.owns(properties) && fingerprint != null) {
                  fingerprints.put(name, fingerprint);
                  if (!fingerprint.equals(properties.get(Namespace.GUARD_MARK))) {
                    withoutGuardMark.add(name);
                  }
                } else {
                  foreign.add(name);
                }
              });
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
      return catalog.tables(database);
    } catch (HiveErrors.Refused e) {
      hiddenDatabases.put(database, e.line());
      return Set.of();
    }
  }

  /** One whose partitions Hive will not list is taken to lack them, so adding them is tried. */
  private static Set<Long> partitions(CatalogReader catalog, TablePartitions store) {
    try {
      return store.partitions().isEmpty() ? Set.of() : catalog.partitions(store.table());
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
                        || Namespace.isStoredTable(name)))
        .map(name -> new ViewName(database, name))
        .toList();
  }

  /** Lists the internal database, and the partitions of the stores that are doubted or new. */
  void inspectStoredTables(
      CatalogReader catalog,
      Collection<TablePartitions> storedTables,
      Predicate<StoredTable> doubted) {
    Set<String> present = catalog.tables(catalog.namespace().database());
    partitions.keySet().removeIf(doubted.or(table -> !present.contains(table.name())));
    List<TablePartitions> unknown =
        storedTables.stream()
            .filter(store -> present.contains(store.table().name()) && !has(store.table()))
            .toList();
    List<Set<Long>> found = catalog.sessions().map(unknown, store -> partitions(catalog, store));
    for (int index = 0; index < unknown.size(); index++) {
      partitions.put(unknown.get(index).table(), found.get(index));
    }
  }

  /**
   * Whether nothing of a layout is missing or different, but for what Hive is known to have
   * refused. Never true before anything is assumed.
   */
  boolean holds(DesiredCatalog layout, Refusals known) {
    Stream<ViewName> differing =
        Stream.concat(
            layout.views().values().stream()
                .filter(view -> !view.fingerprint().equals(fingerprints.get(view.name())))
                .map(LiveView::name),
            outdated(layout).stream().map(SideView::name));
    Set<Long> excused = known.incompleteTableIds();
    return assumed
        && differing.allMatch(name -> known.of(name, layout).isPresent())
        && layout.storedTables().stream()
            .filter(store -> !excused.contains(store.table().tableId()))
            .allMatch(store -> has(store.table()) && missingPartitions(store).isEmpty());
  }

  /** Why Hive would not tell whose a name is. Such a view is neither replaced nor dropped. */
  Optional<String> hidden(ViewName name) {
    return Optional.ofNullable(
        hiddenViews.getOrDefault(name, hiddenDatabases.get(name.database())));
  }

  /** Hive's reason for one of the things that it would not show. */
  Optional<String> anyHidden() {
    return Stream.concat(hiddenDatabases.values().stream(), hiddenViews.values().stream())
        .findFirst();
  }

  /** The side views that are missing or different, but for those whose name is someone else's. */
  List<SideView> outdated(DesiredCatalog layout) {
    return layout.sideViews().values().stream()
        .filter(
            view ->
                !foreign.contains(view.name())
                    && !view.fingerprint().equals(fingerprints.get(view.name())))
        .toList();
  }

  /** Whether Hive has, or may have, a side view of ours by that name which is not the layout's. */
  boolean mayDiffer(ViewName name, DesiredCatalog layout) {
    SideView wanted = layout.sideViews().get(name);
    String found = fingerprints.get(name);
    return found == null
        ? hidden(name).isPresent()
        : wanted == null || !found.equals(wanted.fingerprint());
  }

  /** Our views that no cut can make fail: the merged ones, and those of release 336b0f2. */
  Set<ViewName> unguarded() {
    return fingerprints.keySet().stream()
        .filter(name -> name.merged() || withoutGuardMark.contains(name))
        .collect(toSet());
  }

  /** Notes that a view has been dropped. */
  void forget(ViewName name) {
    fingerprints.remove(name);
  }

  boolean hasDatabase(String name) {
    return databases.contains(name);
  }

  boolean has(StoredTable table) {
    return partitions.containsKey(table);
  }

  List<Long> missingPartitions(TablePartitions store) {
    Set<Long> present = partitions.getOrDefault(store.table(), Set.of());
    return store.partitions().stream().filter(id -> !present.contains(id)).toList();
  }

  /** Those of our views. */
  Map<ViewName, String> fingerprints() {
    return Map.copyOf(fingerprints);
  }

  Set<ViewName> foreign() {
    return Set.copyOf(foreign);
  }
}
