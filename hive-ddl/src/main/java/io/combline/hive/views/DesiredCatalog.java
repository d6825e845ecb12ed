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
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.catalog.ViewName;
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
 * The views, tables and partitions that Hive should hold for one committed state. Unfinished
 * copies, and tables that have no name in Hive, have no part in it.
 *
 * @param views the live views
 * @param historyInputs for each history, by id, the tables whose uncompacted changes it reads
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
    Builder builder = new Builder(namespace, state);
    state.tables().values().forEach(builder::addTable);
    state.dropped().values().forEach(builder::addDropped);
    // If two histories have had the same name, the one that has it now comes first and gets the
    // view.
    Comparator<History> order =
        Comparator.comparing(History::attached).thenComparing(history -> history.last().from());
    state.histories().values().stream()
        .sorted(order.reversed())
        .forEachOrdered(builder::addHistory);
    return builder.build();
  }

  /** Returns the fingerprint of every view, live or not. */
  public Map<ViewName, String> fingerprints() {
    Map<ViewName, String> all = new HashMap<>();
    views.forEach((name, view) -> all.put(name, view.fingerprint()));
    sideViews.forEach((name, view) -> all.put(name, view.fingerprint()));
    return all;
  }

  public boolean has(ViewName name) {
    return views.containsKey(name) || sideViews.containsKey(name);
  }

  /** Returns the ids of the tables and histories that have stored tables. */
  public List<Long> tableIds() {
    return storedTables.stream().map(stored -> stored.table().tableId()).distinct().toList();
  }

  /** Returns the id of the table or history that a view shows. */
  public Optional<Long> tableIdOf(ViewName name) {
    return Optional.ofNullable(views.get(name))
        .map(LiveView::tableId)
        .or(() -> Optional.ofNullable(sideViews.get(name)).map(SideView::tableId));
  }

  /** Whether a view of that name shows one of these tables or histories. */
  public boolean showsAnyOf(Set<Long> ids, ViewName name) {
    return tableIdOf(name).filter(ids::contains).isPresent();
  }

  /** Returns the ids of the tables and histories whose stored tables a view reads. */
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

  /** Returns the views that only one of the two catalogs has, or that they define differently. */
  public Set<ViewName> viewsDifferingFrom(DesiredCatalog other) {
    Map<ViewName, String> ours = fingerprints();
    Map<ViewName, String> theirs = other.fingerprints();
    Set<ViewName> names = new HashSet<>(ours.keySet());
    names.addAll(theirs.keySet());
    names.removeIf(name -> Objects.equals(ours.get(name), theirs.get(name)));
    return names;
  }

  private static final class Builder {
    private final Namespace namespace;
    private final SourceState state;
    private final Map<ViewName, LiveView> views = new LinkedHashMap<>();
    private final Map<ViewName, SideView> sideViews = new LinkedHashMap<>();
    private final Map<StoredTableName, TablePartitions> storedTables = new LinkedHashMap<>();
    private final Map<Long, List<Long>> historyInputs = new HashMap<>();

    Builder(Namespace namespace, SourceState state) {
      this.namespace = namespace;
      this.state = state;
    }

    void addTable(Table table) {
      PublishedName name = table.publishedName();
      TableFileSet served = table.served();
      if (name == null || served == null) {
        return;
      }
      LiveView view = LiveView.of(namespace, state.identity(), table, name, served);
      if (views.put(view.name(), view) != null) {
        throw new IllegalArgumentException("Two tables are published as " + view.name());
      }
      addStored(view.storedTables());
      if (table.id() != SourceState.TRANSACTIONS) {
        addSideView(SideView.merged(namespace, state.identity(), view));
      }
    }

    void addDropped(DroppedTable dropped) {
      Table table = dropped.table();
      PublishedName name = table.publishedName();
      if (name != null) {
        addSideView(
            SideView.dropped(
                LiveView.of(namespace, state.identity(), table, name, dropped.fileSet())));
      }
      if (dropped.fileSet().damage() == null) {
        addStored(TablePartitions.of(table.id(), dropped.fileSet()));
      }
    }

    void addHistory(History history) {
      new HistoryViews(namespace, history).all(state.identity()).forEach(this::addSideView);
      HistoryScans scans = new HistoryScans(namespace, history);
      if (scans.damage().isEmpty()) {
        addStored(scans.storedTables());
        historyInputs.put(
            history.id(),
            history.uncompacted().values().stream().map(UncompactedChanges::tableId).toList());
      }
    }

    private void addSideView(SideView view) {
      sideViews.putIfAbsent(view.name(), view);
    }

    private void addStored(List<TablePartitions> some) {
      some.forEach(stored -> storedTables.merge(stored.table(), stored, TablePartitions::and));
    }

    DesiredCatalog build() {
      sideViews.keySet().removeAll(views.keySet());
      StringBuilder summary = new StringBuilder();
      views.values().forEach(view -> summary.append(view.fingerprint()));
      sideViews.values().forEach(view -> summary.append(view.fingerprint()));
      storedTables.values().forEach(stored -> summary.append(stored.ids()));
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
  }
}
