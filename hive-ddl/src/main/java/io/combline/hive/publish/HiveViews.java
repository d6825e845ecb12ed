package io.combline.hive.publish;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.spi.NamesTakenException;
import io.combline.core.spi.Views;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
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
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes Hive match one source's committed state. It connects when it first has to. */
public final class HiveViews implements Views {
  private static final Logger LOG = LoggerFactory.getLogger(HiveViews.class);

  /** Listing a table's partitions costs two statements, so each look takes the next few tables. */
  private static final int TABLES_PER_MEND = 8;

  /** A command waits for the first mend. */
  private static final int TABLES_AT_START = 2;

  /** What this process last left in Hive. */
  private record Published(Cut cut, DesiredCatalog layout, Refusals refusals) {}

  /** Which views a mend reads the marks of, and which tables it looks inside. */
  private record Scope(Predicate<ViewName> views, Set<Long> tableIds) {}

  private final Namespace namespace;
  private final ViewStatements statements;
  private final CatalogReader catalog;
  private final CatalogReader dropCatalog;
  private final LongFunction<Optional<SourceState>> history;
  private final CutClock clock;
  private final SupersededViews superseded = new SupersededViews();
  private final Set<ViewName> foreign = new HashSet<>();
  private final CatalogReader auditCatalog;
  private final Set<ViewName> foreignInAudits = new HashSet<>();
  private volatile @Nullable Published published;
  private boolean failed;
  private Set<String> warnings = Set.of();
  private volatile Set<String> dropWarnings = Set.of();

  /** Whether the last look found nothing amiss but what Hive has refused. */
  private final AtomicBoolean onlyRefused = new AtomicBoolean();

  private Optional<String> statesRefusal = Optional.empty();

  /** Short commands mend once, and should not all look at the same tables. */
  private final AtomicInteger nextToMend =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(1 << 20));

  /**
   * Does not connect yet.
   *
   * @param location the source's folder
   * @param history the state at a commit, for as long as that is kept
   */
  public HiveViews(
      HiveSettings settings,
      String source,
      URI location,
      LongFunction<Optional<SourceState>> history) {
    this(settings, source, location, history, new CutClock());
  }

  HiveViews(
      HiveSettings settings,
      String source,
      URI location,
      LongFunction<Optional<SourceState>> history,
      CutClock clock) {
    this.clock = clock;
    this.namespace = new Namespace(source, location);
    this.statements = new ViewStatements(namespace);
    this.catalog = new CatalogReader(new SessionPool(settings), namespace);
    this.dropCatalog = new CatalogReader(new SessionPool(settings), namespace);
    this.auditCatalog = new CatalogReader(new SessionPool(settings, 1), namespace);
    this.history = history;
  }

  @Override
  public synchronized void publish(SourceState state) {
    DesiredCatalog wanted = DesiredCatalog.of(namespace, state);
    Published last = published;
    if (!failed && last != null && last.cut().shows(wanted)) {
      published = new Published(last.cut(), wanted, last.refusals());
    } else {
      match(wanted, Optional.empty());
    }
  }

  @Override
  public synchronized void reconcile(SourceState state) {
    DesiredCatalog wanted = DesiredCatalog.of(namespace, state);
    match(wanted, Optional.of(scope(wanted)));
  }

  /** A command waits for the first mend, and blocks for the later ones, so both read little. */
  private Scope scope(DesiredCatalog wanted) {
    Published last = published;
    if (last == null) {
      Set<Long> ids = sample(wanted, TABLES_AT_START);
      return new Scope(name -> wanted.showsAnyOf(ids, name), ids);
    }
    Set<Long> ids = new HashSet<>(last.refusals().incompleteTableIds());
    if (onlyRefused.getAndSet(false)) {
      return new Scope(name -> last.refusals().of(name, wanted).isPresent(), ids);
    }
    ids.addAll(sample(wanted, TABLES_PER_MEND));
    return new Scope(wanted::has, ids);
  }

  @Override
  public Map<Long, String> refusals() {
    Published last = published;
    return last == null || last.refusals().isEmpty()
        ? Map.of()
        : last.refusals().ofTables(last.layout());
  }

  private Set<Long> sample(DesiredCatalog layout, int most) {
    List<Long> ids = layout.tableIds();
    int first = nextToMend.get();
    return IntStream.range(0, Math.min(most, ids.size()))
        .mapToObj(offset -> ids.get((first + offset) % ids.size()))
        .collect(toSet());
  }

  @Override
  public boolean looksIntact() {
    Published last = published;
    onlyRefused.set(false);
    // The cut may move during a look, but hardly during two.
    if (last == null || IntStream.range(0, 2).noneMatch(look -> cutIsOurs())) {
      return false;
    }
    DesiredCatalog layout = last.layout();
    Set<Long> tableIds = sample(layout, TABLES_PER_MEND);
    ObservedCatalog observed = new ObservedCatalog(foreignInAudits);
    observed.assume(layout);
    observed.inspectViews(
        auditCatalog,
        namespace::mayHoldViews,
        name -> layout.views().containsKey(name) || layout.showsAnyOf(tableIds, name));
    observed.inspectStoredTables(
        auditCatalog, layout.storedTables(), table -> tableIds.contains(table.tableId()));
    boolean intact =
        observed.holds(layout, last.refusals())
            && observed.fingerprints().keySet().stream()
                .allMatch(name -> layout.has(name) || last.refusals().of(name, layout).isPresent());
    if (intact) {
      nextToMend.updateAndGet(
          next -> (next + tableIds.size()) % Math.max(1, layout.tableIds().size()));
    }
    onlyRefused.set(intact && !last.refusals().isEmpty());
    return intact && last.refusals().isEmpty();
  }

  private boolean cutIsOurs() {
    CutViews cutViews = new CutViews(auditCatalog);
    return cutViews
        .read()
        .map(cutViews::asQueriesSee)
        .filter(cutViews::shows)
        .equals(Optional.ofNullable(published).map(Published::cut));
  }

  private void match(DesiredCatalog wanted, Optional<Scope> reconcile) {
    boolean afterFailure = failed;
    failed = true;
    try {
      CutViews cutViews = new CutViews(catalog);
      Cut cut =
          reconcile.isPresent() || afterFailure || published == null
              ? cutViews.claim(wanted.identity())
              : cutViews.claimUnlessOurs(wanted.identity());
      if (cut.commit() > wanted.commit()) {
        requireCommitted(cut, wanted);
        LOG.warn(
            "Hive already shows commit {} of {}, so commit {} is not published",
            cut.commit(),
            namespace.source(),
            wanted.commit());
        return;
      }
      clock.saw(cut.seqno());
      DesiredCatalog shown = layoutAt(cut, wanted).orElse(null);
      Published last = published;
      // A cut that our own refusals keep from being settled hides nothing from us.
      boolean known =
          last == null ? cut.settled() : last.cut().equals(cut) && (cut.settled() || !afterFailure);
      Refusals earlier = last == null ? new Refusals() : last.refusals();
      ObservedCatalog observed = new ObservedCatalog(foreign);
      if (shown != null && known && cut.digest().equals(shown.digest())) {
        observed.assume(shown);
        inspectChanges(observed, shown, wanted, reconcile);
      }
      // One thing out of place is a reason to look at all.
      boolean looksAtAll = shown == null || !observed.holds(shown, earlier);
      if (looksAtAll) {
        superseded.clear();
        observed.inspectViews(catalog, namespace::mayHoldViews, wanted::has);
        observed.inspectStoredTables(catalog, wanted.storedTables(), table -> true);
      }
      Refusals refusals =
          looksAtAll || reconcile.isPresent()
              ? earlier.toRetry(name -> observed.mayDiffer(name, wanted))
              : earlier.carriedOver(wanted);
      ViewPlan plan =
          ViewPlan.of(
              cut.seqno(),
              shown,
              wanted,
              observed.fingerprints(),
              observed.foreign(),
              clock::hasBeenVisibleFor);
      Cut left =
          new PublishRun(catalog, clock, superseded, observed, shown, wanted, refusals)
              .run(cut, plan);
      if (cut.listing() == Cut.Listing.NONE) {
        cutViews.show(left);
      }
      warn(refusals, wanted);
      if (!plan.blocked().isEmpty()) {
        throw blocked(plan.blocked(), wanted);
      }
      if (left.shows(wanted)) {
        published = new Published(left, wanted, refusals);
        failed = false;
      }
    } finally {
      catalog.sessions().closeIdle(1);
    }
  }

  /** Logs each thing that had to be left out once, for as long as it stays so. */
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

  /** Commits expire oldest first, so a later one that is missing beside ours was never made. */
  private void requireCommitted(Cut cut, DesiredCatalog wanted) {
    if (history.apply(cut.commit()).isEmpty() && history.apply(wanted.commit()).isPresent()) {
      throw ComblineException.check(
          """
          Cannot publish %s: Hive shows commit %d, which the storage at %s does not have.
          If the storage was restored from a backup, run in Hive: %s;\
          """
              .formatted(
                  namespace.source(),
                  cut.commit(),
                  namespace.location(),
                  new CatalogStatements(namespace)
                      .dropView(new ViewName(namespace.database(), Namespace.CUT))));
    }
  }

  /** Looks at the views that are about to change. A mend also looks at all lists, and its scope. */
  private void inspectChanges(
      ObservedCatalog observed,
      DesiredCatalog shown,
      DesiredCatalog wanted,
      Optional<Scope> reconcile) {
    Set<ViewName> doubted = shown.viewsDifferingFrom(wanted);
    if (reconcile.isPresent()) {
      Scope scope = reconcile.get();
      observed.inspectViews(catalog, namespace::mayHoldViews, scope.views().or(doubted::contains));
      observed.inspectStoredTables(
          catalog, wanted.storedTables(), table -> scope.tableIds().contains(table.tableId()));
    } else if (!doubted.isEmpty()) {
      Set<String> databases = doubted.stream().map(ViewName::database).collect(toSet());
      observed.inspectViews(catalog, databases::contains, doubted::contains);
    }
  }

  /** The layout that is right at the cut. */
  private Optional<DesiredCatalog> layoutAt(Cut cut, DesiredCatalog wanted) {
    if (cut.seqno() == Cut.NONE) {
      return Optional.empty();
    }
    Published last = published;
    if (last != null && cut.shows(last.layout())) {
      return Optional.of(last.layout());
    }
    if (cut.digest().equals(wanted.digest())) {
      return Optional.of(wanted);
    }
    return history
        .apply(cut.commit())
        .or(() -> oldestKept(cut.commit() + 1, wanted.commit()))
        .filter(state -> state.seqno() == cut.seqno())
        .map(state -> DesiredCatalog.of(namespace, state));
  }

  /** Commits that changed nothing visible never reach the cut, so the cut's own may be gone. */
  private Optional<SourceState> oldestKept(long first, long last) {
    if (first > last) {
      return Optional.empty();
    }
    long middle = (first + last) / 2;
    Optional<SourceState> state = history.apply(middle);
    return state.isPresent()
        ? oldestKept(first, middle - 1).or(() -> state)
        : oldestKept(middle + 1, last);
  }

  private static NamesTakenException blocked(List<ViewName> names, DesiredCatalog wanted) {
    return new NamesTakenException(
        "Cannot publish %s: Hive has a table or view of that name that is not ours."
            .formatted(names.stream().map(ViewName::toString).collect(joining(", "))),
        wanted.views().values().stream()
            .filter(view -> names.contains(view.name()))
            .map(LiveView::tableId)
            .toList());
  }

  @Override
  public void announce(SourceState state, long completeThroughMillis) {
    Optional<String> refusal =
        catalog
            .sessions()
            .attempt(statements.tableStates(state, completeThroughMillis, refusals()));
    if (refusal.isPresent() && statesRefusal.isEmpty()) {
      LOG.warn("{}: table_states is not kept up. {}", namespace.source(), refusal.get());
    }
    statesRefusal = refusal;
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

  /** A merged view does not read the cut, and would show a missing part as empty. */
  private Optional<String> stuckReader(long tableId) {
    return Optional.ofNullable(published)
        .flatMap(last -> last.refusals().stuckViewOf(tableId))
        .map(
            view ->
                "The view %s may read them, and Hive refuses to replace it. Drop it, or let Combline's user do so."
                    .formatted(view));
  }

  /** Makes the superseded definitions fail, before their files go. */
  private synchronized void unlistSuperseded() {
    Published last = published;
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
        .execute(statements.moveCut(cut, last.refusals().rightTokens(last.layout())));
    published = new Published(cut, last.layout(), last.refusals());
    failed = false;
  }

  @Override
  public void close() {
    catalog.sessions().close();
    dropCatalog.sessions().close();
    auditCatalog.sessions().close();
  }
}
