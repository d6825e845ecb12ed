package io.combline.hive.publish;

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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one publish, in this order:
 *
 * <ol>
 *   <li>Declares the databases, tables and partitions that are missing.
 *   <li>Changes the views that must change before the cut moves, and waits for running queries.
 *   <li>Moves the cut, which shows readers the new state of all tables at once.
 *   <li>Changes the other views, and takes the outgoing definitions off the cut's list.
 * </ol>
 *
 * <p>Most publishes only move the cut. The cut is marked as unsettled while any view may differ
 * from what its commit has. If this process dies, that tells the next one to inspect every view.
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
   * Prepares a publish.
   *
   * @param shown what Hive should hold at the old cut, if that is known
   * @param refusals gains what Hive refuses in this publish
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

  /** Returns the cut that Hive is left with. That is a later owner's, if one has overtaken us. */
  Cut run(Cut found, ViewPlan plan) {
    Cut old = withoutReadersOfLostPartitions(withList(found));
    List<SideView> outdated = observed.outdated(wanted);
    installer.declare(
        Stream.concat(
            plan.created().stream().map(LiveView::name), outdated.stream().map(SideView::name)));
    Predicate<SideView> isEarly = isRightAtOldCut(outdated, old);
    List<SideView> early = outdated.stream().filter(isEarly).toList();
    List<SideView> late = outdated.stream().filter(isEarly.negate()).toList();
    if (plan.interrupted()) {
      clock.awaitVisible(old.seqno());
    }
    if (plan.changesViewsBeforeCut() || !early.isEmpty()) {
      old = unsettle(old);
      changeViewsBeforeCut(plan, early);
      Optional<Cut> later = laterOwnersCut();
      if (later.isPresent()) {
        return later.get();
      }
    }
    Set<String> current = refusals.rightTokens(wanted);
    Set<String> right = union(current, superseded.stillRight(current));
    return plan.changesViewsAfterCut() || !late.isEmpty()
        ? moveAndChangeViews(plan, late, right)
        : moveUnlessThere(old, finalCut(plan, right), right);
  }

  private Cut unsettle(Cut cut) {
    if (cut.settled()) {
      new CutViews(catalog).mark(cut.unsettled());
    }
    return cut.unsettled();
  }

  private Cut moveUnlessThere(Cut old, Cut cut, Set<String> tokens) {
    if (cut.settled() && old.settled() && old.shows(wanted) && old.listing() == cut.listing()) {
      return old;
    }
    move(cut, tokens);
    return cut;
  }

  /**
   * Gives the cut a list of definitions if it has none, since no view compiles without that column.
   */
  private Cut withList(Cut found) {
    if (found.listing() != Cut.Listing.NONE || found.seqno() == Cut.NONE) {
      return found;
    }
    Cut listing = found.unsettled().with(Cut.Listing.CURRENT);
    execute(statements.moveCut(listing, shown == null ? Set.of() : refusals.rightTokens(shown)));
    return listing;
  }

  /**
   * If Hive has lost partitions, their readers would silently miss rows until all are declared
   * again. So this takes those views off the cut's list, and drops the merged views, which do not
   * check it.
   */
  private Cut withoutReadersOfLostPartitions(Cut found) {
    LostPartitions lost = LostPartitions.of(shown == null ? wanted : shown, wanted, observed);
    if (lost.tables().isEmpty()) {
      return found;
    }
    Cut cut = found;
    if (found.seqno() != Cut.NONE) {
      // The list may also have superseded definitions. It is not known which tables they read, so
      // they are taken off too.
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

  /**
   * Tells which side views can be replaced before the move. Those are a history's views, as long as
   * its horizon stays and the cut and the transactions view that they read are there.
   */
  private Predicate<SideView> isRightAtOldCut(List<SideView> outdated, Cut old) {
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
    return view -> readable && histories.contains(view.tableId());
  }

  private void changeViewsBeforeCut(ViewPlan plan, List<SideView> sideViews) {
    installer.drop(plan.withdrawn());
    installer.install(plan.early());
    installer.installTransitions(plan.transitions());
    installer.installSideViews(sideViews);
    if (!plan.early().isEmpty() || !plan.transitions().isEmpty() || !sideViews.isEmpty()) {
      clock.awaitQueries();
    }
  }

  /**
   * Moves the cut, changes the remaining views, and settles the cut.
   *
   * @param right the tokens of the definitions that stay right at the new cut
   */
  private Cut moveAndChangeViews(ViewPlan plan, List<SideView> sideViews, Set<String> right) {
    Set<String> outgoing = outgoingTokens(plan);
    Set<String> listed = union(right, outgoing);
    move(finalCut(plan, listed).unsettled(), listed);
    changeViewsAfterCut(plan, sideViews);
    Set<String> lasting = union(right, supersede(plan, outgoing));
    Cut cut = finalCut(plan, lasting);
    if (lasting.equals(listed)) {
      new CutViews(catalog).mark(cut);
      return cut;
    }
    // Some outgoing definitions must leave the list, but a query may just have fetched one of them.
    clock.awaitQueries();
    Optional<Cut> later = laterOwnersCut();
    if (later.isPresent()) {
      return later.get();
    }
    move(cut, lasting);
    return cut;
  }

  private void changeViewsAfterCut(ViewPlan plan, List<SideView> sideViews) {
    installer.drop(plan.dropped());
    installer.install(plan.created());
    // The new definitions fail with the old cut, so wait until no query holds that any more.
    if (!plan.transitions().isEmpty()) {
      clock.awaitVisible(wanted.seqno());
    }
    plan.late().forEach(view -> clock.awaitVisible(view.validFrom()));
    installer.install(
        Stream.concat(
                plan.late().stream(), plan.transitions().stream().map(ViewPlan.Transition::to))
            .toList());
    installer.installSideViews(sideViews);
  }

  /**
   * Returns the tokens of the definitions that are replaced after the move, and that the new cut
   * must list until then. One that the old cut does not list is already wrong, and is left out.
   */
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

  /**
   * Notes and returns the outgoing definitions that give the same rows as their successors, as
   * after a merge. The cut may go on listing those.
   */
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

  /** Returns the cut with which this publish ends. It stays unsettled if a view was left out. */
  private Cut finalCut(ViewPlan plan, Set<String> tokens) {
    boolean listsOthers = !refusals.rightTokens(wanted).containsAll(tokens);
    Cut cut = Cut.at(wanted).with(listsOthers ? Cut.Listing.SUPERSEDED : Cut.Listing.CURRENT);
    return plan.blocked().isEmpty() && refusals.isEmpty() ? cut : cut.unsettled();
  }

  /**
   * Returns the cut of a later owner, if one has published meanwhile. It also unsettles that cut,
   * since our statements may have replaced that owner's views.
   */
  private Optional<Cut> laterOwnersCut() {
    Optional<Cut> later =
        new CutViews(catalog)
            .read()
            .filter(now -> now.commit() > wanted.commit())
            .map(Cut::unsettled);
    later.ifPresent(new CutViews(catalog)::mark);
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
