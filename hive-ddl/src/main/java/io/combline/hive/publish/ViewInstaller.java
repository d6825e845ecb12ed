package io.combline.hive.publish;

import static java.util.Objects.requireNonNull;

import io.combline.core.ComblineException;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.MetastoreText;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.session.SessionPool;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import io.combline.hive.views.SideView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the statements of one publish, other than those for the cut.
 *
 * <p>When Hive refuses one, this notes the reason in {@link Refusals} and goes on, so that one
 * table does not hold up the others. That is safe because an outdated view fails once the cut no
 * longer lists it. An unguarded view does not check that list, so it is dropped if it cannot be
 * replaced.
 */
final class ViewInstaller {
  private final SessionPool sessions;
  private final CatalogStatements ddl;
  private final ViewStatements statements;
  private final ObservedCatalog observed;

  /** Our views in Hive that do not check the cut's list, and have not been replaced yet. */
  private final Set<ViewName> unguarded;

  private final @Nullable DesiredCatalog shown;
  private final DesiredCatalog wanted;
  private final Refusals refusals;
  private final Map<String, String> refusedDatabases = new HashMap<>();

  ViewInstaller(
      CatalogReader catalog,
      ObservedCatalog observed,
      @Nullable DesiredCatalog shown,
      DesiredCatalog wanted,
      Refusals refusals) {
    this.sessions = catalog.sessions();
    this.statements = new ViewStatements(catalog.namespace(), new MetastoreText(catalog)::fit);
    this.ddl = new CatalogStatements(catalog.namespace());
    this.observed = observed;
    this.unguarded = new HashSet<>(observed.unguarded());
    this.shown = shown;
    this.wanted = wanted;
    this.refusals = refusals;
  }

  /**
   * Makes these views' databases, and all missing tables and partitions. No view reads them yet.
   */
  void declare(Stream<ViewName> views) {
    createDatabases(views);
    Map<TablePartitions, String> refused = createTables();
    refused.putAll(addPartitions(refused.keySet()));
    setStatistics(refused.keySet());
    refused.forEach((stored, reason) -> refusals.ofStoredTable(stored.table().tableId(), reason));
  }

  private void createDatabases(Stream<ViewName> views) {
    // Refusals are noted by view, so a database counts as refused before if its first view was.
    Map<String, Optional<String>> earlier = new LinkedHashMap<>();
    views
        .filter(name -> !observed.hasDatabase(name.database()))
        .forEach(name -> earlier.putIfAbsent(name.database(), refusals.earlier(name)));
    refusedDatabases.putAll(
        attemptAll(
            earlier.keySet(),
            name -> earlier.getOrDefault(name, Optional.empty()),
            ddl::createDatabase));
  }

  private Map<TablePartitions, String> createTables() {
    List<TablePartitions> absent =
        wanted.storedTables().stream().filter(stored -> !observed.has(stored.table())).toList();
    return attemptAll(absent, refusals::earlier, ddl::createTable);
  }

  private Map<TablePartitions, String> addPartitions(Set<TablePartitions> refusedTables) {
    List<TablePartitions> incomplete =
        wanted.storedTables().stream()
            .filter(stored -> !observed.missingPartitions(stored).isEmpty())
            .filter(stored -> !refusedTables.contains(stored))
            .toList();
    return attemptAll(
        incomplete,
        refusals::earlier,
        stored -> ddl.addPartitions(stored, observed.missingPartitions(stored), sessions.server()));
  }

  /**
   * Gives statistics to the new parts, and to all parts if release 336b0f2 declared them. No result
   * depends on them, so a refusal is ignored.
   */
  private void setStatistics(Set<TablePartitions> refusedTables) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (LiveView view : wanted.views().values()) {
      for (TablePartitions stored : view.storedTables()) {
        if (stored.table().role() == StoredTableName.Role.BASE
            && !refusedTables.contains(stored)
            && CatalogStatements.needsStatistics(view.fileSet())) {
          Set<Long> ids =
              Set.copyOf(
                  unguarded.contains(view.name())
                      ? stored.ids()
                      : observed.missingPartitions(stored));
          view.fileSet().parts().stream()
              .filter(part -> ids.contains(part.id()))
              .map(part -> ddl.setStatistics(stored, part))
              .forEach(text -> texts.put(text, text));
        }
      }
    }
    sessions.attemptAll(texts);
  }

  /**
   * Says why a view must not even be tried: Hive lacks what it reads or its database, or would not
   * tell whose the name is.
   */
  private Optional<String> obstacle(ViewName name) {
    return refusals
        .ofTablesReadBy(name, wanted)
        .or(() -> Optional.ofNullable(refusedDatabases.get(name.database())))
        .or(() -> observed.hidden(name));
  }

  void install(List<LiveView> views) {
    install(views, LiveView::name, view -> statements.liveView(view, wanted, sessions.server()));
  }

  /**
   * A refused transition view is not noted, since the new definition is tried after the move. Until
   * then the old one fails.
   */
  void installTransitions(List<ViewPlan.Transition> transitions) {
    Map<ViewName, Supplier<String>> texts = new LinkedHashMap<>();
    transitions.forEach(
        transition ->
            texts.put(
                transition.to().name(),
                () ->
                    statements.transition(
                        transition.from(), transition.to(), wanted, sessions.server())));
    replace(texts);
  }

  /** Installs the views kind by kind, since a later kind may read an earlier one. */
  void installSideViews(List<SideView> views) {
    for (SideView.Kind kind : SideView.Kind.values()) {
      install(
          views.stream().filter(view -> view.kind() == kind).toList(),
          SideView::name,
          view -> statements.sideView(view, wanted, sessions.server()));
    }
  }

  private <T> void install(
      List<T> views, Function<T, ViewName> naming, Function<T, String> statement) {
    Map<ViewName, Supplier<String>> texts = new LinkedHashMap<>();
    views.forEach(view -> texts.put(naming.apply(view), () -> statement.apply(view)));
    Map<ViewName, String> refused = replace(texts);
    texts.keySet().stream().filter(name -> !refused.containsKey(name)).forEach(refusals::accepted);
    refused.keySet().stream()
        .filter(name -> observed.hidden(name).isPresent())
        .forEach(this::noteIfMerged);
    refused.forEach(refusals::ofView);
  }

  /**
   * Replaces the views, drops the unguarded ones that it cannot replace, and returns the reason for
   * each that is not replaced.
   */
  private Map<ViewName, String> replace(Map<ViewName, Supplier<String>> texts) {
    Map<ViewName, String> refused = new LinkedHashMap<>();
    List<ViewName> possible = new ArrayList<>();
    for (ViewName name : texts.keySet()) {
      obstacle(name).ifPresentOrElse(reason -> refused.put(name, reason), () -> possible.add(name));
    }
    refused.putAll(
        attemptAll(possible, refusals::earlier, name -> requireNonNull(texts.get(name)).get()));
    possible.stream().filter(name -> !refused.containsKey(name)).forEach(unguarded::remove);
    drop(refused.keySet().stream().filter(unguarded::contains).toList());
    return refused;
  }

  /**
   * Drops views. It throws if Hive refuses to drop a live or history view of release 336b0f2, which
   * would give wrong rows once the cut has moved.
   */
  void drop(List<ViewName> names) {
    Map<ViewName, String> refused = attemptAll(names, refusals::earlier, ddl::dropView);
    for (ViewName name : names) {
      String reason = refused.get(name);
      if (reason == null) {
        refusals.accepted(name);
        unguarded.remove(name);
        observed.forget(name);
      } else if (unguarded.contains(name) && wanted.has(name) && !name.merged()) {
        throw ComblineException.outside(
            "Cannot replace or drop %s, which an older release made. %s\nDrop it, or let Combline's user do so."
                .formatted(name, reason),
            null);
      } else {
        refusals.ofView(name, reason);
        noteIfMerged(name);
      }
    }
  }

  /**
   * An outdated merged view that stays in Hive still reads its table's old files, so those must
   * stay too. The name may have been another table's at the old cut.
   */
  private void noteIfMerged(ViewName name) {
    if (name.merged()) {
      Stream.concat(Stream.ofNullable(shown), Stream.of(wanted))
          .flatMap(desired -> desired.tableIdOf(name).stream())
          .forEach(id -> refusals.stuck(id, name));
    }
  }

  /**
   * Runs a statement for each item, and returns the reason for each item that is refused or not
   * tried.
   */
  private <T> Map<T, String> attemptAll(
      Collection<T> items, Function<T, Optional<String>> earlier, Function<T, String> statement) {
    return RefusalRetries.run(
        items,
        earlier,
        some -> {
          Map<T, String> texts = new LinkedHashMap<>();
          some.forEach(item -> texts.put(item, statement.apply(item)));
          return sessions.attemptAll(texts);
        });
  }
}
