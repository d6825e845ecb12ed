package io.combline.hive;

import io.combline.hive.session.Sessions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the statements of one publish other than the cut's. It notes those that Hive refuses and
 * goes on, and drops an outdated view that it cannot replace.
 */
final class Installer {
  private final Sessions sessions;
  private final Statements statements;
  private final Inventory inventory;
  private final Set<ViewName> present;
  private final @Nullable Layout shown;
  private final Layout wanted;
  private final Refusals refusals;
  private final Map<String, String> refusedDatabases = new HashMap<>();

  Installer(
      Catalog catalog,
      Inventory inventory,
      @Nullable Layout shown,
      Layout wanted,
      Refusals refusals) {
    this.sessions = catalog.sessions();
    this.statements = new Statements(catalog.namespace());
    this.inventory = inventory;
    this.present = inventory.fingerprints().keySet();
    this.shown = shown;
    this.wanted = wanted;
    this.refusals = refusals;
  }

  /** Makes the tables, the partitions and these views' databases. No view reads them yet. */
  void declare(Stream<ViewName> views) {
    List<String> databases =
        views.map(ViewName::database).filter(name -> !inventory.hasDatabase(name)).toList();
    refusedDatabases.putAll(attemptAll(databases, statements::createDatabase));
    List<Store> absent =
        wanted.stores().stream().filter(store -> !inventory.has(store.table())).toList();
    Map<Store, String> refused = attemptAll(absent, statements::createTable);
    List<Store> incomplete =
        wanted.stores().stream()
            .filter(store -> !inventory.missingPartitions(store).isEmpty())
            .filter(store -> !refused.containsKey(store))
            .toList();
    refused.putAll(
        attemptAll(
            incomplete,
            store ->
                statements.addPartitions(
                    store, inventory.missingPartitions(store), sessions.server())));
    refused.forEach((store, reason) -> refusals.ofStore(store.table().tableId(), reason));
  }

  /** Why there is no use in trying to make a view. */
  private Optional<String> obstacle(ViewName name) {
    return refusals
        .ofStoresOf(name, wanted)
        .or(() -> Optional.ofNullable(refusedDatabases.get(name.database())))
        .or(() -> inventory.hidden(name));
  }

  void install(List<LiveView> views) {
    install(views, LiveView::name, view -> statements.liveView(view, wanted));
  }

  /** Where Hive refuses a bridge, the old definition fails from the move until it is replaced. */
  void installBridges(List<ViewPlan.Bridge> bridges) {
    attemptAll(
        bridges.stream().filter(bridge -> obstacle(bridge.to().name()).isEmpty()).toList(),
        bridge -> statements.bridge(bridge.from(), bridge.to(), wanted));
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
    Map<ViewName, String> attempts = new LinkedHashMap<>();
    Map<ViewName, String> refused = new LinkedHashMap<>();
    for (T view : views) {
      ViewName name = naming.apply(view);
      obstacle(name)
          .ifPresentOrElse(
              reason -> refused.put(name, reason), () -> attempts.put(name, statement.apply(view)));
    }
    refused.putAll(sessions.attemptAll(attempts));
    attempts.keySet().forEach(refusals::accepted);
    List<ViewName> outdated = new ArrayList<>();
    for (ViewName name : refused.keySet()) {
      if (present.contains(name)) {
        outdated.add(name);
      } else if (inventory.hidden(name).isPresent()) {
        noteIfMerged(name);
      }
    }
    drop(outdated);
    refused.forEach(refusals::ofView);
  }

  void drop(List<ViewName> names) {
    Map<ViewName, String> refused = attemptAll(names, statements::dropView);
    names.forEach(refusals::accepted);
    refused.forEach(refusals::ofView);
    refused.keySet().forEach(this::noteIfMerged);
  }

  private void noteIfMerged(ViewName name) {
    if (name.database().endsWith(HiveNames.MERGED_SUFFIX)) {
      Stream.concat(Stream.ofNullable(shown), Stream.of(wanted))
          .flatMap(layout -> layout.ownerOf(name).stream())
          .forEach(id -> refusals.stuck(id, name));
    }
  }

  private <T> Map<T, String> attemptAll(Collection<T> items, Function<T, String> statement) {
    Map<T, String> attempts = new LinkedHashMap<>();
    items.forEach(item -> attempts.computeIfAbsent(item, statement));
    return sessions.attemptAll(attempts);
  }
}
