package io.combline.hive.publish;

import static java.util.Objects.requireNonNull;

import io.combline.core.ComblineException;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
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
 * Runs the statements of one publish other than the cut's. It notes those that Hive refuses and
 * goes on, and drops an outdated view that it cannot replace if no cut can make that view fail.
 */
final class ViewInstaller {
  private final SessionPool sessions;
  private final CatalogStatements ddl;
  private final ViewStatements statements;
  private final ObservedCatalog observed;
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
    this.statements = new ViewStatements(catalog.namespace());
    this.ddl = new CatalogStatements(catalog.namespace());
    this.observed = observed;
    this.unguarded = new HashSet<>(observed.unguarded());
    this.shown = shown;
    this.wanted = wanted;
    this.refusals = refusals;
  }

  /** Makes the tables, the partitions and these views' databases. No view reads them yet. */
  void declare(Stream<ViewName> views) {
    Map<String, Optional<String>> databases = new LinkedHashMap<>();
    views
        .filter(name -> !observed.hasDatabase(name.database()))
        .forEach(name -> databases.putIfAbsent(name.database(), refusals.earlier(name)));
    refusedDatabases.putAll(
        attemptAll(
            databases.keySet(),
            name -> databases.getOrDefault(name, Optional.empty()),
            ddl::createDatabase));
    List<TablePartitions> absent =
        wanted.storedTables().stream().filter(store -> !observed.has(store.table())).toList();
    Map<TablePartitions, String> refused = attemptAll(absent, refusals::earlier, ddl::createTable);
    List<TablePartitions> incomplete =
        wanted.storedTables().stream()
            .filter(store -> !observed.missingPartitions(store).isEmpty())
            .filter(store -> !refused.containsKey(store))
            .toList();
    refused.putAll(
        attemptAll(
            incomplete,
            refusals::earlier,
            store ->
                ddl.addPartitions(store, observed.missingPartitions(store), sessions.server())));
    refused.forEach((store, reason) -> refusals.ofStoredTable(store.table().tableId(), reason));
  }

  /** Why there is no use in trying to make a view. */
  private Optional<String> obstacle(ViewName name) {
    return refusals
        .ofTablesReadBy(name, wanted)
        .or(() -> Optional.ofNullable(refusedDatabases.get(name.database())))
        .or(() -> observed.hidden(name));
  }

  void install(List<LiveView> views) {
    install(views, LiveView::name, view -> statements.liveView(view, wanted));
  }

  /** Where Hive refuses a bridge, the old definition fails from the move until it is replaced. */
  void installBridges(List<ViewPlan.Bridge> bridges) {
    Map<ViewName, Supplier<String>> texts = new LinkedHashMap<>();
    bridges.forEach(
        bridge ->
            texts.put(
                bridge.to().name(), () -> statements.bridge(bridge.from(), bridge.to(), wanted)));
    replace(texts);
  }

  void installBeside(List<SideView> views) {
    for (SideView.Kind kind : SideView.Kind.values()) {
      install(
          views.stream().filter(view -> view.kind() == kind).toList(),
          SideView::name,
          view -> statements.sideView(view, wanted));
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

  /** Gives the reason for each view that is not replaced. */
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

  /** Throws if a view is left that would give wrong rows at a later cut. */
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

  private void noteIfMerged(ViewName name) {
    if (name.merged()) {
      Stream.concat(Stream.ofNullable(shown), Stream.of(wanted))
          .flatMap(layout -> layout.tableIdOf(name).stream())
          .forEach(id -> refusals.stuck(id, name));
    }
  }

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
