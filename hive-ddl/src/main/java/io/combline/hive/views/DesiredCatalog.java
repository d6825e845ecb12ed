package io.combline.hive.views;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.History;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.util.Digests;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTable;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.catalog.ViewName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What Hive should hold for one state. Unfinished copies and shadow tables have no part in it.
 *
 * @param historyInputs by history id, the tables whose stores it reads too
 * @param digest differs whenever a view or a partition does
 */
public record DesiredCatalog(
    String identity,
    long commit,
    long seqno,
    Map<ViewName, LiveView> views,
    Map<ViewName, SideView> sideViews,
    List<TablePartitions> storedTables,
    Map<Long, List<Long>> historyInputs,
    String digest) {
  public static DesiredCatalog of(Namespace namespace, SourceState state) {
    Map<ViewName, LiveView> views = new LinkedHashMap<>();
    List<SideView> beside = new ArrayList<>();
    List<TablePartitions> read = new ArrayList<>();
    for (Table table : state.tables().values()) {
      PublishedName publishedName = table.publishedName();
      TableFileSet served = table.served();
      if (publishedName != null && served != null) {
        LiveView view = LiveView.of(namespace, state.identity(), table, publishedName, served);
        if (views.put(view.name(), view) != null) {
          throw new IllegalArgumentException("Two tables are published as " + view.name());
        }
        read.addAll(view.storedTables());
        if (table.id() != SourceState.TRANSACTIONS) {
          beside.add(SideView.merged(namespace, state.identity(), view));
        }
      }
    }
    for (DroppedTable dropped : state.dropped().values()) {
      Table table = dropped.table();
      PublishedName publishedName = table.publishedName();
      if (publishedName != null) {
        beside.add(
            SideView.dropped(
                LiveView.of(namespace, state.identity(), table, publishedName, dropped.fileSet())));
      }
      if (dropped.fileSet().damage() == null) {
        read.addAll(TablePartitions.of(table.id(), dropped.fileSet()));
      }
    }
    Map<Long, List<Long>> historyInputs = new HashMap<>();
    // Of two histories that have had the same name, the one that has it now goes first.
    Comparator<History> order =
        Comparator.comparing(History::attached).thenComparing(history -> history.last().from());
    for (History history : state.histories().values().stream().sorted(order.reversed()).toList()) {
      beside.addAll(new HistoryViews(namespace, history).all(state.identity()));
      HistoryScans scans = new HistoryScans(namespace, history);
      if (scans.damage().isEmpty()) {
        read.addAll(scans.storedTables());
        historyInputs.put(
            history.id(),
            history.uncompacted().values().stream().map(UncompactedChanges::tableId).toList());
      }
    }
    Map<ViewName, SideView> sideViews = new LinkedHashMap<>();
    beside.forEach(view -> sideViews.putIfAbsent(view.name(), view));
    sideViews.keySet().removeAll(views.keySet());
    Map<StoredTable, TablePartitions> storedTables = new LinkedHashMap<>();
    read.forEach(store -> storedTables.merge(store.table(), store, TablePartitions::and));
    StringBuilder summary = new StringBuilder();
    views.values().forEach(view -> summary.append(view.fingerprint()));
    sideViews.values().forEach(view -> summary.append(view.fingerprint()));
    storedTables.values().forEach(store -> summary.append(store.partitions()));
    return new DesiredCatalog(
        state.identity(),
        state.commit(),
        state.seqno(),
        views,
        sideViews,
        List.copyOf(storedTables.values()),
        historyInputs,
        Digests.of(summary.toString()));
  }

  /** Of every view, live or not. */
  public Map<ViewName, String> fingerprints() {
    Map<ViewName, String> all = new HashMap<>();
    views.forEach((name, view) -> all.put(name, view.fingerprint()));
    sideViews.forEach((name, view) -> all.put(name, view.fingerprint()));
    return all;
  }

  public boolean has(ViewName name) {
    return views.containsKey(name) || sideViews.containsKey(name);
  }

  /** The tables and histories that it reads. */
  public List<Long> tableIds() {
    return storedTables.stream().map(store -> store.table().tableId()).distinct().toList();
  }

  /** The table or history that a view of that name shows. */
  public Optional<Long> tableIdOf(ViewName name) {
    return Optional.ofNullable(views.get(name))
        .map(LiveView::tableId)
        .or(() -> Optional.ofNullable(sideViews.get(name)).map(SideView::tableId));
  }

  /** Whether a view of that name shows one of these tables or histories. */
  public boolean showsAnyOf(Set<Long> ids, ViewName name) {
    return tableIdOf(name).filter(ids::contains).isPresent();
  }

  /** The tables and histories whose stores a view of that name reads. */
  public Stream<Long> idsReadBy(ViewName name) {
    LiveView live = views.get(name);
    SideView side = sideViews.get(name);
    if ((live != null && live.failing())
        || (side != null && side.kind() == SideView.Kind.FAILING)) {
      return Stream.empty();
    }
    return tableIdOf(name).stream()
        .flatMap(
            id -> Stream.concat(Stream.of(id), historyInputs.getOrDefault(id, List.of()).stream()));
  }

  /** The names that only one of the two has, or that they define differently. */
  public Set<ViewName> viewsDifferingFrom(DesiredCatalog other) {
    Map<ViewName, String> ours = fingerprints();
    Map<ViewName, String> theirs = other.fingerprints();
    Set<ViewName> names = new HashSet<>(ours.keySet());
    names.addAll(theirs.keySet());
    names.removeIf(name -> Objects.equals(ours.get(name), theirs.get(name)));
    return names;
  }
}
