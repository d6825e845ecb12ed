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

/** The statements that Hive has refused since the last reconcile, each with Hive's reason. */
final class Refusals {
  /**
   * The tables and histories, by id, for which Hive lacks a stored table or partition. No view may
   * read them, since it would miss rows.
   */
  private final Map<Long, String> storedTables = new HashMap<>();

  /** The views that could not be inspected, made, replaced or dropped. */
  private final Map<ViewName, String> views = new HashMap<>();

  /**
   * The outdated merged views that Hive keeps, with the ids of the tables whose files they may
   * read. No cut can make such a view fail.
   */
  private final Map<ViewName, Set<Long>> stuck = new HashMap<>();

  private final Map<Long, String> earlierStoredTables = new HashMap<>();
  private final Map<ViewName, String> earlierViews = new HashMap<>();

  /** Returns a copy in which all still stand, but for those of tables that are no longer wanted. */
  Refusals carriedOver(DesiredCatalog desired) {
    Refusals copy = toRetry(name -> true);
    copy.storedTables.putAll(storedTables);
    copy.storedTables.keySet().retainAll(new HashSet<>(desired.tableIds()));
    copy.views.putAll(views);
    return copy;
  }

  /**
   * Returns a copy in which none stands, so that the statements are tried again. It remembers them
   * as earlier refusals, and keeps the views that are still stuck.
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

  Optional<String> earlier(TablePartitions stored) {
    return Optional.ofNullable(earlierStoredTables.get(stored.table().tableId()));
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

  /** Says why Hive lacks a table or partition that a view reads, if it does. */
  Optional<String> ofTablesReadBy(ViewName name, DesiredCatalog desired) {
    return desired
        .idsReadBy(name)
        .flatMap(id -> Stream.ofNullable(storedTables.get(id)))
        .findFirst();
  }

  /** Says why a view is not as desired, or would miss rows. */
  Optional<String> of(ViewName name, DesiredCatalog desired) {
    return ofTablesReadBy(name, desired).or(() -> Optional.ofNullable(views.get(name)));
  }

  /** Returns the tokens of the desired views, but for those that would miss rows. */
  Set<String> rightTokens(DesiredCatalog desired) {
    return desired.fingerprints().entrySet().stream()
        .filter(view -> ofTablesReadBy(view.getKey(), desired).isEmpty())
        .map(view -> CutGuard.tokenOf(view.getValue()))
        .collect(toSet());
  }

  /** Says for each table, by id, why its live view fails or is missing. */
  Map<Long, String> ofTables(DesiredCatalog desired) {
    Map<Long, String> reasons = new TreeMap<>();
    for (LiveView view : desired.views().values()) {
      of(view.name(), desired).ifPresent(reason -> reasons.put(view.tableId(), reason));
    }
    return reasons;
  }

  Set<String> reasons() {
    return Stream.concat(storedTables.values().stream(), views.values().stream()).collect(toSet());
  }
}
