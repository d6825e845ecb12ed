package io.combline.iceberg.batch;

import io.combline.core.ComblineException;
import io.combline.core.model.TargetProgress;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.table.TableStamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the source's tables in the catalog that are not known to have the right name. It renames
 * them before the batch changes any rows, and afterwards drops those that are not needed. A table
 * that it cannot rename is loaded under its new name instead.
 */
final class MisplacedTables {
  private static final Logger LOG = LoggerFactory.getLogger(MisplacedTables.class);

  private final BatchScope batch;
  private final CatalogConnection catalog;
  private final Map<TableIdentifier, TableUpdate> byName = new HashMap<>();
  private final Map<Long, TableUpdate> byId = new HashMap<>();
  private final Set<TableIdentifier> taken = new HashSet<>();
  private final Map<TableIdentifier, TableStamp> found = new LinkedHashMap<>();

  MisplacedTables(BatchScope batch, List<TableUpdate> updates) {
    this.batch = batch;
    this.catalog = batch.catalog();
    for (TableUpdate update : updates) {
      byName.put(update.name(), update);
      byId.put(update.table().id(), update);
    }
    catalog.namespaces().stream()
        .filter(namespace -> namespace.toString().startsWith(batch.owner() + "_"))
        .flatMap(namespace -> catalog.tables(namespace).stream())
        .filter(name -> !name.equals(PositionTable.nameOf(batch.owner())))
        .forEach(this::look);
  }

  private void look(TableIdentifier name) {
    taken.add(name);
    TableUpdate update = byName.get(name);
    if (update == null || !update.wasInPlace()) {
      // A table that cannot be read is left alone, like one of someone else's.
      batch.tryStep(name, () -> stampOf(name).ifPresent(stamp -> found.put(name, stamp)));
    }
  }

  private Optional<TableStamp> stampOf(TableIdentifier name) {
    return catalog.load(name).flatMap(table -> TableStamp.of(table, batch.owner()));
  }

  /** Returns the update of the source's table whose rows have this stamp. */
  private Optional<TableUpdate> updateOf(TableStamp stamp) {
    return Optional.ofNullable(byId.get(stamp.tableId()))
        .filter(update -> batch.continues(stamp.commit()));
  }

  void rename() {
    if (catalog.namesAreFolders()) {
      return;
    }
    Set<TableUpdate> withRows =
        found.values().stream()
            .flatMap(stamp -> updateOf(stamp).stream())
            .collect(Collectors.toSet());
    Map<TableIdentifier, TableIdentifier> moves = new LinkedHashMap<>();
    found.forEach(
        (name, stamp) -> {
          // A new table is loaded into the one that has its name, so the name is never missing.
          TableUpdate heir = byName.get(name);
          boolean inherited =
              heir != null && heir.table().served() != null && !withRows.contains(heir);
          updateOf(stamp)
              .map(TableUpdate::name)
              .filter(wanted -> !inherited && !wanted.equals(name))
              .ifPresent(wanted -> moves.put(name, wanted));
        });
    for (TableIdentifier name : List.copyOf(moves.keySet())) {
      move(name, moves, new HashSet<>());
    }
  }

  /** Moves a table after the one that is in its way. In a cycle, one of them steps aside first. */
  private void move(
      TableIdentifier name,
      Map<TableIdentifier, TableIdentifier> moves,
      Set<TableIdentifier> waiting) {
    TableIdentifier wanted = moves.remove(name);
    if (wanted == null) {
      return;
    }
    waiting.add(name);
    if (waiting.contains(wanted)) {
      TableIdentifier aside =
          TableIdentifier.of(name.namespace(), "combline_work_" + found(name).fileToken());
      if (tryRename(name, aside)) {
        moves.put(aside, wanted);
      }
      return;
    }
    move(wanted, moves, waiting);
    if (!taken.contains(wanted) && tryRename(name, wanted)) {
      moves.entrySet().stream()
          .filter(next -> next.getValue().equals(name))
          .map(Map.Entry::getKey)
          .findFirst()
          .ifPresent(next -> move(next, moves, new HashSet<>()));
    }
  }

  private TableStamp found(TableIdentifier name) {
    return Objects.requireNonNull(found.get(name));
  }

  private boolean tryRename(TableIdentifier from, TableIdentifier to) {
    Optional<String> failure =
        batch.tryStep(
            from,
            () -> {
              requireUnchanged(from);
              catalog.rename(from, to);
              found.put(to, found(from));
              found.remove(from);
              taken.remove(from);
              taken.add(to);
            });
    failure.ifPresent(
        cause -> LOG.warn("{}: cannot rename {} to {}. {}", batch.source(), from, to, cause));
    return failure.isEmpty();
  }

  /** No catalog renames or drops on a condition, so the table is looked at again just before. */
  private void requireUnchanged(TableIdentifier name) {
    if (!stampOf(name).equals(Optional.of(found(name)))) {
      throw ComblineException.outside("Another process has changed " + name + " meanwhile.", null);
    }
  }

  /**
   * Drops the tables that no name needs. Returns those that stay although they should have gone.
   *
   * @param uuidsInUse a table that someone has registered under a second name shares its files
   */
  List<TargetProgress.Leftover> dropUnused(Set<String> uuidsInUse) {
    List<TargetProgress.Leftover> leftovers = new ArrayList<>();
    if (batch.state().hasHadTables()) {
      found.forEach(
          (name, stamp) ->
              dropIfUnused(name, stamp, uuidsInUse)
                  .ifPresent(
                      cause ->
                          leftovers.add(
                              new TargetProgress.Leftover(
                                  name.toString(), cause, batch.startMillis()))));
    }
    return leftovers;
  }

  private Optional<String> dropIfUnused(
      TableIdentifier name, TableStamp stamp, Set<String> uuidsInUse) {
    TableUpdate heir = byName.get(name);
    if (heir != null && (heir.table().served() != null || !batch.continues(stamp.commit()))) {
      return Optional.empty();
    }
    TableUpdate successor = updateOf(stamp).orElse(null);
    if (successor != null && !successor.isDone()) {
      return successor
          .failure()
          .filter(cause -> !successor.isLive())
          .map(cause -> "It cannot be moved away. " + cause);
    }
    if (uuidsInUse.contains(stamp.uuid())) {
      return Optional.empty();
    }
    return batch
        .tryStep(
            name,
            () -> {
              requireUnchanged(name);
              catalog.drop(name);
              LOG.info(
                  "{}: dropped {} in {}.", batch.source(), name, batch.settings().target().name());
            })
        .map(cause -> "It cannot be dropped. " + cause);
  }
}
