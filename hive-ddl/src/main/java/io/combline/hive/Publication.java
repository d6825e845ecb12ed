package io.combline.hive;

import io.combline.hive.session.Sessions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Carries out one publish. The cut is marked as not settled while any view may differ from its
 * commit's, which tells a later process not to assume but to look.
 */
record Publication(
    Catalog catalog, CutClock clock, Inventory inventory, Layout wanted, ViewPlan plan) {
  /** Returns the cut that Hive is left with, which is a later owner's if one has overtaken us. */
  Cut run(Cut old) {
    Sessions sessions = catalog.sessions();
    declare();
    if (plan.interrupted()) {
      clock.awaitStood(old.seqno());
    }
    if (plan.changesViewsBeforeCut()) {
      if (old.settled()) {
        sessions.execute(statements().markCut(old.unsettled()));
      }
      changeViewsBeforeCut();
      Cut now = catalog.cut().orElse(old);
      if (now.commit() > wanted.commit()) {
        // Tells that owner to look at every view, since ours may have replaced its own.
        sessions.execute(statements().markCut(now.unsettled()));
        return now.unsettled();
      }
    }
    Cut settled = plan.blocked().isEmpty() ? Cut.at(wanted) : Cut.at(wanted).unsettled();
    boolean changesAfterCut = plan.changesViewsAfterCut() || !inventory.outdated(wanted).isEmpty();
    if (!changesAfterCut && old.settled() && old.shows(wanted) && plan.blocked().isEmpty()) {
      return old;
    }
    sessions.execute(statements().moveCut(changesAfterCut ? settled.unsettled() : settled));
    clock.saw(wanted.seqno());
    if (changesAfterCut) {
      changeViewsAfterCut();
      installSideViews();
      sessions.execute(statements().markCut(settled));
    }
    return settled;
  }

  /** Makes the databases, tables and partitions. No view reads them at the old cut. */
  private void declare() {
    Statements statements = statements();
    Sessions sessions = catalog.sessions();
    sessions.executeAll(
        Stream.concat(
                plan.created().stream().map(LiveView::name),
                inventory.outdated(wanted).stream().map(SideView::name))
            .map(ViewName::database)
            .distinct()
            .filter(name -> !inventory.hasDatabase(name))
            .map(statements::createDatabase)
            .toList());
    List<String> tables = new ArrayList<>();
    List<String> partitions = new ArrayList<>();
    for (Store store : wanted.stores()) {
      if (!inventory.has(store.table())) {
        tables.add(statements.createTable(store));
      }
      List<Long> missing = inventory.missingPartitions(store);
      if (!missing.isEmpty()) {
        partitions.add(statements.addPartitions(store.table(), missing));
      }
    }
    sessions.executeAll(tables);
    sessions.executeAll(partitions);
  }

  private void changeViewsBeforeCut() {
    Stream<String> bridges =
        plan.bridges().stream()
            .map(bridge -> statements().bridge(bridge.from(), bridge.to(), wanted.seqno()));
    List<String> replacements = Stream.concat(installs(plan.early()), bridges).toList();
    catalog
        .sessions()
        .executeAll(Stream.concat(drops(plan.withdrawn()), replacements.stream()).toList());
    if (!replacements.isEmpty()) {
      clock.awaitQueries();
    }
  }

  private void changeViewsAfterCut() {
    Sessions sessions = catalog.sessions();
    sessions.executeAll(Stream.concat(drops(plan.dropped()), installs(plan.created())).toList());
    if (!plan.bridges().isEmpty()) {
      clock.awaitStood(wanted.seqno());
    }
    plan.late().forEach(view -> clock.awaitStood(view.validFrom()));
    List<LiveView> switched =
        Stream.concat(plan.late().stream(), plan.bridges().stream().map(ViewPlan.Bridge::to))
            .toList();
    sessions.executeAll(installs(switched).toList());
  }

  private void installSideViews() {
    Set<ViewName> present = inventory.fingerprints().keySet();
    for (SideView.Kind kind : SideView.Kind.values()) {
      List<SideView> views =
          inventory.outdated(wanted).stream().filter(view -> view.kind() == kind).toList();
      catalog.sessions().executeAll(views.stream().map(statements()::sideView).toList());
      // No query may meet the old horizon together with the lines that are left after the new.
      if (kind == SideView.Kind.HORIZON
          && views.stream().map(SideView::name).anyMatch(present::contains)) {
        clock.awaitQueries();
      }
    }
  }

  private Stream<String> installs(List<LiveView> views) {
    return views.stream().map(view -> statements().liveView(view));
  }

  private Stream<String> drops(List<ViewName> names) {
    return names.stream().map(statements()::dropView);
  }

  private Statements statements() {
    return new Statements(catalog.namespace());
  }
}
