package io.combline.hive.publish;

import static java.util.stream.Collectors.toSet;

import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.views.DesiredCatalog;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Checks now and then that Hive still holds what was last published, since people and other
 * processes can change it. It only reads, on a connection of its own, so it can run beside a
 * publish. It also chooses what a reconcile inspects.
 */
final class CatalogAuditor implements AutoCloseable {
  /** Inspecting a table costs about four statements, so all are spread over this many audits. */
  private static final int AUDITS_FOR_ALL_TABLES = 60;

  /** The first reconcile inspects only this many tables, since a command waits for it. */
  private static final int TABLES_AT_START = 2;

  /** This many audits read every view if a deposed owner may have statements on their way. */
  private static final int AUDITS_OF_ALL_VIEWS = 10;

  /** The views whose properties a reconcile reads, and the tables whose partitions it lists. */
  record Scope(Predicate<ViewName> views, Set<Long> tableIds) {}

  private final CatalogReader catalog;
  private final Supplier<Optional<LastPublish>> lastPublish;
  private final Set<ViewName> foreign = new HashSet<>();

  /** Whether the last audit found nothing wrong but what Hive is known to have refused. */
  private final AtomicBoolean onlyRefused = new AtomicBoolean();

  /** It starts at random, so that short commands do not all inspect the same tables. */
  private final AtomicInteger nextTable =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(1 << 20));

  private final AtomicInteger auditsOfAllViewsLeft = new AtomicInteger();

  CatalogAuditor(CatalogReader catalog, Supplier<Optional<LastPublish>> lastPublish) {
    this.catalog = catalog;
    this.lastPublish = lastPublish;
  }

  /**
   * Notes that the previous owner stopped while it was changing views. Only such an owner can have
   * a late statement for a view.
   */
  void expectLateStatements() {
    auditsOfAllViewsLeft.set(AUDITS_OF_ALL_VIEWS);
  }

  boolean cutLooksIntact() {
    Optional<Cut> found = new CutViews(catalog).read();
    return lastPublish
        .get()
        .filter(last -> last.refusals().isEmpty() && found.equals(Optional.of(last.cut())))
        .isPresent();
  }

  /**
   * Whether all objects exist, and the cut and the next few tables are as they were published.
   *
   * @param betweenPublishes runs a test while no publish does
   */
  boolean looksIntact(Predicate<BooleanSupplier> betweenPublishes) {
    LastPublish last = lastPublish.get().orElse(null);
    onlyRefused.set(false);
    // A publish may move the cut while it is read, and a false alarm holds up blocks for seconds.
    if (last == null || !(cutIsOurs() || betweenPublishes.test(this::cutIsOurs))) {
      return false;
    }
    Set<Long> tableIds = nextTables(last.desired());
    boolean intact = differsOnlyByRefusals(last, tableIds);
    if (intact) {
      // Otherwise the position stays, so that the reconcile which follows inspects the same tables.
      nextTable.updateAndGet(
          next -> (next + tableIds.size()) % Math.max(1, last.desired().tableIds().size()));
    }
    onlyRefused.set(intact && !last.refusals().isEmpty());
    return intact && last.refusals().isEmpty();
  }

  private boolean cutIsOurs() {
    CutViews cutViews = new CutViews(catalog);
    return cutViews
        .read()
        .map(cutViews::asQueriesSee)
        .filter(cutViews::selects)
        .equals(lastPublish.get().map(LastPublish::cut));
  }

  private boolean differsOnlyByRefusals(LastPublish last, Set<Long> tableIds) {
    DesiredCatalog desired = last.desired();
    boolean allViews = auditsOfAllViewsLeft.getAndUpdate(left -> Math.max(0, left - 1)) > 0;
    ObservedCatalog observed = new ObservedCatalog(foreign);
    observed.assume(desired);
    observed.inspectViews(
        catalog,
        catalog.namespace()::mayHoldViews,
        name -> (allViews && desired.has(name)) || desired.showsAnyOf(tableIds, name));
    observed.inspectStoredTables(
        catalog, desired.storedTables(), table -> tableIds.contains(table.tableId()));
    return observed.holds(desired, last.refusals())
        && observed.fingerprints().keySet().stream()
            .allMatch(name -> desired.has(name) || last.refusals().of(name, desired).isPresent());
  }

  /**
   * Chooses what the next reconcile inspects. That is little, since a command waits for the first
   * reconcile, and new blocks wait for the later ones.
   */
  Scope nextScope(DesiredCatalog wanted) {
    LastPublish last = lastPublish.get().orElse(null);
    if (last == null) {
      Set<Long> ids = nextTables(wanted, TABLES_AT_START);
      return new Scope(name -> wanted.showsAnyOf(ids, name), ids);
    }
    Set<Long> ids = new HashSet<>(last.refusals().incompleteTableIds());
    if (onlyRefused.getAndSet(false)) {
      return new Scope(name -> last.refusals().of(name, wanted).isPresent(), ids);
    }
    ids.addAll(nextTables(wanted));
    return new Scope(wanted::has, ids);
  }

  private Set<Long> nextTables(DesiredCatalog desired) {
    return nextTables(desired, 1 + (desired.tableIds().size() - 1) / AUDITS_FOR_ALL_TABLES);
  }

  private Set<Long> nextTables(DesiredCatalog desired, int most) {
    List<Long> ids = desired.tableIds();
    int first = nextTable.get();
    return IntStream.range(0, Math.min(most, ids.size()))
        .mapToObj(offset -> ids.get((first + offset) % ids.size()))
        .collect(toSet());
  }

  @Override
  public void close() {
    catalog.sessions().close();
  }
}
