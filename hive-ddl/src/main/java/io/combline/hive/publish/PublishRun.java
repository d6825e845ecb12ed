package io.combline.hive.publish;

import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toSet;

import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.sql.CutGuard;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import io.combline.hive.views.SideView;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one publish. The cut is marked as not settled while any view may differ from its
 * commit's, which tells a later process not to assume but to look.
 */
final class PublishRun {
  private final CatalogReader catalog;
  private final ViewStatements statements;
  private final CutClock clock;
  private final SupersededViews superseded;
  private final ObservedCatalog observed;
  private final @Nullable DesiredCatalog shown;
  private final DesiredCatalog wanted;
  private final Refusals refusals;
  private final ViewInstaller installer;

  /**
   * @param shown the layout at the old cut, if it is known
   * @param refusals gains those of this publish
   */
  PublishRun(
      CatalogReader catalog,
      CutClock clock,
      SupersededViews superseded,
      ObservedCatalog observed,
      @Nullable DesiredCatalog shown,
      DesiredCatalog wanted,
      Refusals refusals) {
    this.catalog = catalog;
    this.statements = new ViewStatements(catalog.namespace());
    this.clock = clock;
    this.superseded = superseded;
    this.observed = observed;
    this.shown = shown;
    this.wanted = wanted;
    this.refusals = refusals;
    this.installer = new ViewInstaller(catalog, observed, shown, wanted, refusals);
  }

  /** Returns the cut that Hive is left with, which is a later owner's if one has overtaken us. */
  Cut run(Cut found, ViewPlan plan) {
    Cut old = withoutReadersOfLostStores(withList(found));
    List<SideView> outdated = observed.outdated(wanted);
    installer.declare(
        Stream.concat(
            plan.created().stream().map(LiveView::name), outdated.stream().map(SideView::name)));
    Map<Boolean, List<SideView>> beside = byWhetherEarly(outdated, old);
    List<SideView> early = beside.getOrDefault(true, List.of());
    List<SideView> late = beside.getOrDefault(false, List.of());
    if (plan.interrupted()) {
      clock.awaitVisible(old.seqno());
    }
    if (plan.changesViewsBeforeCut() || !early.isEmpty()) {
      if (old.settled()) {
        old = old.unsettled();
        execute(statements.markCut(old));
      }
      changeViewsBeforeCut(plan, early);
      Optional<Cut> later = laterOwnersCut();
      if (later.isPresent()) {
        return later.get();
      }
    }
    Set<String> tokens = refusals.rightTokens(wanted);
    tokens = union(tokens, superseded.beside(tokens));
    if (plan.changesViewsAfterCut() || !late.isEmpty()) {
      return moveAndChangeViews(plan, late, tokens);
    }
    Cut cut = finalCut(plan, tokens);
    if (cut.settled() && old.settled() && old.shows(wanted) && old.listing() == cut.listing()) {
      return old;
    }
    move(cut, tokens);
    return cut;
  }

  /** No view of this release compiles against a cut that has no list. */
  private Cut withList(Cut found) {
    if (found.listing() != Cut.Listing.NONE || found.seqno() == Cut.NONE) {
      return found;
    }
    Cut listing = found.unsettled().with(Cut.Listing.CURRENT);
    execute(statements.moveCut(listing, shown == null ? Set.of() : refusals.rightTokens(shown)));
    return listing;
  }

  /** Makes the views fail or go that would read a table while its partitions are being added. */
  private Cut withoutReadersOfLostStores(Cut found) {
    LostPartitions lost = LostPartitions.of(shown == null ? wanted : shown, wanted, observed);
    if (lost.tables().isEmpty()) {
      return found;
    }
    Cut cut = found;
    if (found.seqno() != Cut.NONE) {
      // Whose the other listed definitions are is not known, so they go too.
      Set<String> tokens = new HashSet<>(refusals.rightTokens(lost.shown()));
      tokens.retainAll(new CutViews(catalog).listedTokens());
      tokens.removeAll(lost.tokens());
      superseded.clear();
      cut = found.unsettled().with(Cut.Listing.CURRENT);
      execute(statements.moveCut(cut, tokens));
    }
    Set<ViewName> present = observed.fingerprints().keySet();
    installer.drop(
        lost.mergedViews(catalog.namespace()).stream().filter(present::contains).toList());
    return cut;
  }

  /** A history's new views are right at the old cut too, unless its horizon moves. */
  private Map<Boolean, List<SideView>> byWhetherEarly(List<SideView> outdated, Cut old) {
    Set<Long> histories =
        wanted.sideViews().values().stream()
            .filter(view -> view.kind() == SideView.Kind.HORIZON && !outdated.contains(view))
            .map(SideView::tableId)
            .collect(toSet());
    boolean readable =
        old.seqno() != Cut.NONE
            && observed
                .fingerprints()
                .containsKey(new ViewName(catalog.namespace().database(), Namespace.TRANSACTIONS));
    return outdated.stream()
        .collect(partitioningBy(view -> readable && histories.contains(view.tableId())));
  }

  private void changeViewsBeforeCut(ViewPlan plan, List<SideView> beside) {
    installer.drop(plan.withdrawn());
    installer.install(plan.early());
    installer.installBridges(plan.bridges());
    installer.installBeside(beside);
    if (!plan.early().isEmpty() || !plan.bridges().isEmpty() || !beside.isEmpty()) {
      clock.awaitQueries();
    }
  }

  private Cut moveAndChangeViews(ViewPlan plan, List<SideView> beside, Set<String> right) {
    Set<String> outgoing = outgoingTokens(plan);
    Set<String> tokens = union(right, outgoing);
    move(finalCut(plan, tokens).unsettled(), tokens);
    installer.drop(plan.dropped());
    installer.install(plan.created());
    if (!plan.bridges().isEmpty()) {
      clock.awaitVisible(wanted.seqno());
    }
    plan.late().forEach(view -> clock.awaitVisible(view.validFrom()));
    installer.install(
        Stream.concat(plan.late().stream(), plan.bridges().stream().map(ViewPlan.Bridge::to))
            .toList());
    installer.installBeside(beside);

    Set<String> lasting = union(right, supersede(plan, outgoing));
    Cut cut = finalCut(plan, lasting);
    if (lasting.equals(tokens)) {
      execute(statements.markCut(cut));
      return cut;
    }
    clock.awaitQueries();
    return laterOwnersCut()
        .orElseGet(
            () -> {
              move(cut, lasting);
              return cut;
            });
  }

  /** Of the definitions that are replaced after the move, those that are right until then. */
  private Set<String> outgoingTokens(ViewPlan plan) {
    Map<ViewName, String> installed = observed.fingerprints();
    Set<String> tokens = new HashSet<>();
    for (LiveView view : plan.late()) {
      if (refusals.ofTablesReadBy(view.name(), wanted).isEmpty()) {
        tokens.add(CutGuard.tokenOf(installed.getOrDefault(view.name(), "")));
      }
    }
    if (!tokens.isEmpty()) {
      tokens.retainAll(new CutViews(catalog).listedTokens());
    }
    return tokens;
  }

  /** Of the outgoing definitions, notes and returns those that give the rows of the new ones. */
  private Set<String> supersede(ViewPlan plan, Set<String> outgoing) {
    Set<String> tokens = new HashSet<>();
    for (LiveView view : plan.late()) {
      LiveView before = shown == null ? null : shown.views().get(view.name());
      if (before != null
          && before.reads(view)
          && outgoing.contains(CutGuard.tokenOf(before.fingerprint()))) {
        superseded.add(before, view);
        tokens.add(CutGuard.tokenOf(before.fingerprint()));
      }
    }
    return tokens;
  }

  private Cut finalCut(ViewPlan plan, Set<String> tokens) {
    boolean more = !refusals.rightTokens(wanted).containsAll(tokens);
    Cut cut = Cut.at(wanted).with(more ? Cut.Listing.SUPERSEDED : Cut.Listing.CURRENT);
    return plan.blocked().isEmpty() && refusals.isEmpty() ? cut : cut.unsettled();
  }

  /** Tells a later owner to look at every view, since ours may have replaced its own. */
  private Optional<Cut> laterOwnersCut() {
    Optional<Cut> later =
        new CutViews(catalog)
            .read()
            .filter(now -> now.commit() > wanted.commit())
            .map(Cut::unsettled);
    later.ifPresent(cut -> execute(statements.markCut(cut)));
    return later;
  }

  private void move(Cut cut, Set<String> tokens) {
    execute(statements.moveCut(cut, tokens));
    clock.saw(cut.seqno());
  }

  private void execute(String statement) {
    catalog.sessions().execute(statement);
  }

  private static Set<String> union(Set<String> some, Set<String> others) {
    return Stream.concat(some.stream(), others.stream()).collect(toSet());
  }
}
