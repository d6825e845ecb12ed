package io.combline.hive.publish;

import static java.util.stream.Collectors.toSet;

import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.sql.CutGuard;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What Hive has refused since the last mend, each with its reason. */
final class Refusals {
  /** By table or history id. No view may read these, since it would miss rows. */
  private final Map<Long, String> storedTables = new HashMap<>();

  /** The views that could not be looked at, made, replaced or dropped. */
  private final Map<ViewName, String> views = new HashMap<>();

  /** The outdated merged views, which no cut can make fail, with the tables that they may read. */
  private final Map<ViewName, Set<Long>> stuck = new HashMap<>();

  private final Map<Long, String> earlierStoredTables = new HashMap<>();
  private final Map<ViewName, String> earlierViews = new HashMap<>();

  /** A copy without the stores that the layout no longer has. */
  Refusals carriedOver(DesiredCatalog layout) {
    Refusals copy = toRetry(name -> true);
    copy.storedTables.putAll(storedTables);
    copy.storedTables.keySet().retainAll(new HashSet<>(layout.tableIds()));
    copy.views.putAll(views);
    return copy;
  }

  /**
   * An empty one that knows these as earlier refusals, and keeps the views that are still stuck.
   */
  Refusals toRetry(Predicate<ViewName> stillStuck) {
    Refusals next = new Refusals();
    next.earlierStoredTables.putAll(storedTables);
    next.earlierViews.putAll(views);
    stuck.forEach(
        (name, ids) -> {
          if (stillStuck.test(name)) {
            next.stuck.put(name, new HashSet<>(ids));
          }
        });
    return next;
  }

  Optional<String> earlier(TablePartitions store) {
    return Optional.ofNullable(earlierStoredTables.get(store.table().tableId()));
  }

  Optional<String> earlier(ViewName name) {
    return Optional.ofNullable(earlierViews.get(name));
  }

  void ofStoredTable(long tableId, String reason) {
    storedTables.put(tableId, reason);
  }

  void ofView(ViewName name, String reason) {
    views.put(name, reason);
  }

  void stuck(long tableId, ViewName name) {
    stuck.computeIfAbsent(name, unused -> new HashSet<>()).add(tableId);
  }

  /** Notes that a view has been made or dropped after all. */
  void accepted(ViewName name) {
    views.remove(name);
    stuck.remove(name);
  }

  boolean isEmpty() {
    return storedTables.isEmpty() && views.isEmpty();
  }

  Set<Long> incompleteTableIds() {
    return Set.copyOf(storedTables.keySet());
  }

  Optional<ViewName> stuckViewOf(long tableId) {
    return stuck.entrySet().stream()
        .filter(view -> view.getValue().contains(tableId))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Why Hive lacks a table or partition that a view of the layout reads, if it does. */
  Optional<String> ofTablesReadBy(ViewName name, DesiredCatalog layout) {
    return layout
        .idsReadBy(name)
        .flatMap(id -> Stream.ofNullable(storedTables.get(id)))
        .findFirst();
  }

  /** Why a view is not as the layout has it, or would be wrong. */
  Optional<String> of(ViewName name, DesiredCatalog layout) {
    return ofTablesReadBy(name, layout).or(() -> Optional.ofNullable(views.get(name)));
  }

  /** The tokens of the layout's views, but for those that would miss rows. */
  Set<String> rightTokens(DesiredCatalog layout) {
    return layout.fingerprints().entrySet().stream()
        .filter(view -> ofTablesReadBy(view.getKey(), layout).isEmpty())
        .map(view -> CutGuard.tokenOf(view.getValue()))
        .collect(toSet());
  }

  /** By table id, why its live view fails or is missing. */
  Map<Long, String> ofTables(DesiredCatalog layout) {
    Map<Long, String> reasons = new TreeMap<>();
    for (LiveView view : layout.views().values()) {
      of(view.name(), layout).ifPresent(reason -> reasons.put(view.tableId(), reason));
    }
    return reasons;
  }

  Set<String> reasons() {
    return Stream.concat(storedTables.values().stream(), views.values().stream()).collect(toSet());
  }
}
