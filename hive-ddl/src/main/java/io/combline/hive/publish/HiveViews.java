package io.combline.hive.publish;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.spi.NamesTakenException;
import io.combline.core.spi.Views;
import io.combline.core.util.Clock;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.publish.CatalogAuditor.Scope;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.session.SessionPool;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes Hive match one source's committed state. It connects only when it first has to.
 *
 * <p>A publish has four steps, which {@link #update} takes in turn. {@link DesiredCatalog} says
 * what Hive should hold, {@link ObservedCatalog} finds out what it does hold, {@link ViewPlan}
 * orders the changes around the move of the {@link Cut}, and {@link PublishRun} carries them out.
 */
public final class HiveViews implements Views {
  private static final Logger LOG = LoggerFactory.getLogger(HiveViews.class);

  private final Namespace namespace;
  private final ViewStatements statements;
  private final CatalogReader catalog;

  /** {@link #drop} has connections of its own, since it may run beside a publish. */
  private final CatalogReader dropCatalog;

  private final CatalogAuditor auditor;
  private final TableStateViews tableStates;
  private final CommitLookup commits;
  private final CutClock clock;
  private final SupersededViews superseded = new SupersededViews(Clock.SYSTEM);

  /** The tables and views in our databases that are known to be someone else's. */
  private final Set<ViewName> foreign = new HashSet<>();

  private volatile @Nullable LastPublish published;

  /** Whether the last attempt to change Hive ended early, so that Hive may hold some of it. */
  private boolean failed;

  /** Whether Hive was last seen to show a later owner's commit. */
  private boolean overtaken;

  // These hold what has been logged, so that a lasting problem is logged once.
  private Set<String> warnings = Set.of();
  private volatile Set<String> dropWarnings = Set.of();

  /**
   * Does not connect yet.
   *
   * @param location the source's folder
   * @param commits gives the state at a commit, for as long as storage keeps that commit
   */
  public HiveViews(
      HiveSettings settings,
      String source,
      URI location,
      LongFunction<Optional<SourceState>> commits) {
    this(settings, source, location, commits, new CutClock());
  }

  HiveViews(
      HiveSettings settings,
      String source,
      URI location,
      LongFunction<Optional<SourceState>> commits,
      CutClock clock) {
    this.clock = clock;
    this.namespace = new Namespace(source, location);
    this.statements = new ViewStatements(namespace);
    this.catalog = new CatalogReader(new SessionPool(settings), namespace);
    this.dropCatalog = new CatalogReader(new SessionPool(settings), namespace);
    this.auditor =
        new CatalogAuditor(
            new CatalogReader(new SessionPool(settings, 1), namespace),
            () -> Optional.ofNullable(published));
    this.tableStates = new TableStateViews(catalog);
    this.commits = new CommitLookup(namespace, commits);
  }

  @Override
  public synchronized void publish(SourceState state) {
    DesiredCatalog wanted = DesiredCatalog.of(namespace, state);
    LastPublish last = published;
    if (!failed && last != null && last.cut().shows(wanted)) {
      // The commit changed nothing that Hive shows.
      published = new LastPublish(last.cut(), wanted, last.refusals());
    } else {
      update(wanted, Optional.empty());
    }
  }

  @Override
  public synchronized void reconcile(SourceState state) {
    DesiredCatalog wanted = DesiredCatalog.of(namespace, state);
    update(wanted, Optional.of(auditor.nextScope(wanted)));
  }

  @Override
  public boolean looksIntact() {
    tableStates.doubt();
    return auditor.looksIntact(this::betweenPublishes);
  }

  private synchronized boolean betweenPublishes(BooleanSupplier test) {
    return test.getAsBoolean();
  }

  @Override
  public boolean cutLooksIntact() {
    return auditor.cutLooksIntact();
  }

  @Override
  public Map<Long, String> refusals() {
    LastPublish last = published;
    return last == null || last.refusals().isEmpty()
        ? Map.of()
        : last.refusals().ofTables(last.desired());
  }

  /**
   * Makes Hive hold what is wanted.
   *
   * @param scope what a reconcile inspects beyond the views that change; empty for a publish
   */
  private void update(DesiredCatalog wanted, Optional<Scope> scope) {
    boolean afterFailure = failed;
    failed = true;
    try {
      CutViews cutViews = new CutViews(catalog);
      Cut cut =
          scope.isPresent() || afterFailure || published == null
              ? cutViews.claim(wanted.identity())
              : cutViews.claimUnlessOurs(wanted.identity());
      overtaken = cut.commit() > wanted.commit();
      if (overtaken) {
        yieldToLaterOwner(cut, wanted);
        return;
      }
      if (published == null && !cut.settled() && cut.seqno() != Cut.NONE) {
        auditor.expectLateStatements();
      }
      clock.saw(cut.seqno());
      Inspection found = inspect(cut, wanted, scope, afterFailure);
      carryOut(cut, found, wanted);
    } finally {
      catalog.sessions().closeIdle(1);
    }
  }

  /** Another process has taken the source over and published further. The cut never goes back. */
  private void yieldToLaterOwner(Cut cut, DesiredCatalog wanted) {
    commits.requireCommitted(cut, wanted.commit());
    LOG.warn(
        "Hive already shows commit {} of {}, so commit {} is not published",
        cut.commit(),
        namespace.source(),
        wanted.commit());
  }

  /**
   * What is known of Hive before a publish changes it.
   *
   * @param shown what Hive should hold at the old cut; null if that is not known
   * @param refusals those that still stand, and those that this publish tries again
   */
  private record Inspection(
      @Nullable DesiredCatalog shown, ObservedCatalog observed, Refusals refusals) {}

  /**
   * Finds out what Hive holds. Reading every view is slow, so where it is safe, this assumes that
   * Hive holds what belongs to the old cut and reads only a part.
   */
  private Inspection inspect(
      Cut cut, DesiredCatalog wanted, Optional<Scope> scope, boolean afterFailure) {
    DesiredCatalog shown = catalogAt(cut, wanted).orElse(null);
    LastPublish last = published;
    Refusals earlier = last == null ? new Refusals() : last.refusals();
    ObservedCatalog observed = new ObservedCatalog(foreign);
    if (shown != null && isTrusted(cut, afterFailure) && cut.digest().equals(shown.digest())) {
      observed.assume(shown);
      inspectChanges(observed, shown, wanted, scope);
    }
    // If one thing is not as assumed, others may not be either.
    boolean inspectsAll = shown == null || !observed.holds(shown, earlier);
    if (inspectsAll) {
      tableStates.doubt();
      superseded.clear();
      observed.inspectViews(catalog, namespace::mayHoldViews, wanted::has);
      observed.inspectStoredTables(catalog, wanted.storedTables(), table -> true);
    }
    // An ordinary publish does not try refused statements again, since that would slow every block.
    Refusals refusals =
        inspectsAll || scope.isPresent()
            ? earlier.toRetry(name -> observed.mayDiffer(name, wanted))
            : earlier.carriedOver(wanted);
    return new Inspection(shown, observed, refusals);
  }

  /** Whether no publish has left views behind that this process does not know of. */
  private boolean isTrusted(Cut cut, boolean afterFailure) {
    LastPublish last = published;
    if (last == null) {
      return cut.settled();
    }
    // Our own cut is unsettled while Hive refuses something, but then we know what it refused.
    return last.cut().equals(cut) && (cut.settled() || !afterFailure);
  }

  /** Returns what Hive should hold at a cut. It reads storage only if memory does not tell. */
  private Optional<DesiredCatalog> catalogAt(Cut cut, DesiredCatalog wanted) {
    if (cut.seqno() == Cut.NONE) {
      return Optional.empty();
    }
    LastPublish last = published;
    if (last != null && cut.shows(last.desired())) {
      return Optional.of(last.desired());
    }
    return cut.digest().equals(wanted.digest())
        ? Optional.of(wanted)
        : commits.catalogAt(cut, wanted.commit());
  }

  /**
   * Reads the views that are about to change. A reconcile also lists all our databases, and reads
   * what is in its scope.
   */
  private void inspectChanges(
      ObservedCatalog observed,
      DesiredCatalog shown,
      DesiredCatalog wanted,
      Optional<Scope> scope) {
    Set<ViewName> changing = shown.viewsDifferingFrom(wanted);
    if (scope.isPresent()) {
      observed.inspectViews(
          catalog, namespace::mayHoldViews, scope.get().views().or(changing::contains));
      observed.inspectStoredTables(
          catalog,
          wanted.storedTables(),
          table -> scope.get().tableIds().contains(table.tableId()));
    } else if (!changing.isEmpty()) {
      Set<String> databases = changing.stream().map(ViewName::database).collect(toSet());
      observed.inspectViews(catalog, databases::contains, changing::contains);
    }
  }

  private void carryOut(Cut old, Inspection found, DesiredCatalog wanted) {
    ObservedCatalog observed = found.observed();
    ViewPlan plan =
        ViewPlan.of(
            old.seqno(),
            found.shown(),
            wanted,
            observed.fingerprints(),
            observed.foreign(),
            clock::hasBeenVisibleFor);
    Cut cut =
        new PublishRun(
                catalog, clock, superseded, observed, found.shown(), wanted, found.refusals())
            .run(old, plan);
    if (old.listing() == Cut.Listing.NONE) {
      // The old cut was a placeholder or was altered, so the users' view may not select its seqno.
      new CutViews(catalog).show(cut);
    }
    warn(found.refusals(), wanted);
    if (!plan.blocked().isEmpty()) {
      throw namesTaken(plan.blocked(), wanted);
    }
    if (cut.shows(wanted)) {
      published = new LastPublish(cut, wanted, found.refusals());
      failed = false;
    }
  }

  /** Logs why views are left out, each reason once for as long as it lasts. */
  private void warn(Refusals refusals, DesiredCatalog wanted) {
    Set<String> now = new TreeSet<>(refusals.reasons());
    wanted.sideViews().keySet().stream()
        .filter(foreign::contains)
        .forEach(name -> now.add("Hive has a table or view " + name + " that is not ours"));
    now.stream()
        .filter(reason -> !warnings.contains(reason))
        .forEach(reason -> LOG.warn("{}: a view is left out. {}", namespace.source(), reason));
    warnings = now;
  }

  private static NamesTakenException namesTaken(List<ViewName> names, DesiredCatalog wanted) {
    return new NamesTakenException(
        "Cannot publish %s: Hive has a table or view of that name that is not ours."
            .formatted(names.stream().map(ViewName::toString).collect(joining(", "))),
        wanted.views().values().stream()
            .filter(view -> names.contains(view.name()))
            .map(LiveView::tableId)
            .toList());
  }

  @Override
  public synchronized void announce(SourceState state, long completeThroughMillis) {
    LastPublish last = published;
    if (last != null && !overtaken) {
      tableStates.update(state, completeThroughMillis, refusals(), last.cut());
    }
  }

  @Override
  public List<Folder> drop(List<Folder> folders) {
    try {
      if (new CutViews(dropCatalog)
          .read()
          .filter(cut -> cut.listing() == Cut.Listing.SUPERSEDED)
          .isPresent()) {
        unlistSuperseded();
      }
      Map<Long, String> kept = new HashMap<>();
      folders.stream()
          .collect(groupingBy(Folder::tableId))
          .forEach(
              (id, ofTable) ->
                  stuckReader(id)
                      .or(() -> new FolderRemoval(dropCatalog).attempt(ofTable))
                      .ifPresent(reason -> kept.put(id, reason)));
      kept.values().stream()
          .filter(reason -> !dropWarnings.contains(reason))
          .forEach(reason -> LOG.warn("{}: old files stay. {}", namespace.source(), reason));
      dropWarnings = Set.copyOf(kept.values());
      return folders.stream().filter(folder -> !kept.containsKey(folder.tableId())).toList();
    } finally {
      dropCatalog.sessions().closeIdle(0);
    }
  }

  /**
   * Says why a table keeps its old files, if Hive refuses to replace its outdated merged view. That
   * view does not check the cut, and would read a missing part as empty.
   */
  private Optional<String> stuckReader(long tableId) {
    return Optional.ofNullable(published)
        .flatMap(last -> last.refusals().stuckViewOf(tableId))
        .map(
            view ->
                "The view %s may read them, and Hive refuses to replace it. Drop it, or let Combline's user do so."
                    .formatted(view));
  }

  /**
   * Takes the superseded definitions off the cut's list, so that they fail before their files go.
   */
  private synchronized void unlistSuperseded() {
    LastPublish last = published;
    if (failed
        || last == null
        || !new CutViews(dropCatalog).read().equals(Optional.of(last.cut()))) {
      throw ComblineException.outside("Hive does not show the last commit yet.", null);
    }
    superseded.clear();
    Cut cut = last.cut().with(Cut.Listing.CURRENT);
    failed = true;
    dropCatalog
        .sessions()
        .execute(statements.moveCut(cut, last.refusals().rightTokens(last.desired())));
    published = new LastPublish(cut, last.desired(), last.refusals());
    failed = false;
  }

  @Override
  public void close() {
    catalog.sessions().close();
    dropCatalog.sessions().close();
    auditor.close();
  }
}
