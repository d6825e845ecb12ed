package io.combline.workflows.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Copy;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.Staleness;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.core.spi.UnknownServerException;
import io.combline.workflows.Setup;
import io.combline.workflows.Workbench;
import io.combline.workflows.capture.Capture;
import io.combline.workflows.state.Draft;
import io.combline.workflows.state.TableEdits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each table that needs it through a copy: start (P0), read, end (P1), serve. */
public final class Copies {
  private static final Logger LOG = LoggerFactory.getLogger(Copies.class);
  private static final long SIZES_KEPT_NANOS = 60_000_000_000L;

  /** A sync must end, even if a table is changed behind the log's back all the time. */
  private static final int TRIES_PER_SYNC = 4;

  private final Setup setup;
  private final Source source;
  private final Draft draft;
  private final TableEdits edits;
  private final Capture capture;
  private final RecopyRules rules;
  private final Renewals renewals;
  private final Openings openings;
  private final CopyJob.Crew crew;
  private final Map<Long, CopyJob> jobs = new HashMap<>();
  private final Map<Long, Integer> triesInSync = new HashMap<>();
  private final Map<TableName, Source.Estimate> sizes = new HashMap<>();
  private long sizesAt;
  private long expectedRows;

  public Copies(Workbench bench, Capture capture) {
    this.setup = bench.setup();
    this.source = setup.source();
    this.draft = bench.draft();
    this.edits = bench.edits();
    this.capture = capture;
    this.rules = new RecopyRules(setup.policy().copying());
    this.renewals = new Renewals(source);
    this.openings = new Openings(bench);
    this.crew =
        new CopyJob.Crew(
            bench,
            bench.loop().pool("copy", setup.policy().copying().connections()),
            bench.loop().pool("snapshot", 0),
            new Throttle(setup.policy().copying().rowsPerSecond()),
            new LongAdder());
  }

  /** Takes up the config's filter and renames, before the log can bring new names. */
  public void followConfig() {
    // Only the server knows whether its names ignore case.
    source.end();
    edits.followFilter();
    edits.naming().followRenames();
    draft.sourceTables().forEach(edits::followRules);
  }

  /** Adds the tables that the source has now. The log must be caught up. */
  public void discover() {
    refreshSizes();
    List<TableName> fresh =
        sizes.keySet().stream().filter(name -> draft.table(name).isEmpty()).sorted().toList();
    // If that fails, the tables must not be known yet, or the next try would pass them over.
    Map<TableName, List<Table>> suspects = edits.masks().mayBeRenamedInGap(fresh, source::describe);
    fresh.forEach(edits::discover);
    suspects.forEach(
        (name, old) -> edits.masks().bequeath(old, draft.table(name).stream().toList()));
    edits
        .masks()
        .bequeath(
            draft.sourceTables().stream()
                .filter(table -> table.publishedName() != null && !sizes.containsKey(table.name()))
                .toList(),
            fresh.stream().flatMap(name -> draft.table(name).stream()).toList());
  }

  private void refreshSizes() {
    List<Source.Estimate> found = source.tables();
    sizes.clear();
    found.forEach(size -> sizes.put(size.table(), size));
    sizesAt = System.nanoTime();
  }

  /** Gives every table its tries again, and has each snapshot renewed. */
  public void beginSync() {
    triesInSync.clear();
    renewals.beginSync();
  }

  public void request(Table table) {
    rules.request(table);
    edits.abandon(table, "a new copy was asked for");
  }

  /** As {@link #request}, but does not vouch for its private columns. */
  public void repair(Table table) {
    rules.allowAnySize(table);
    edits.abandon(table, "its rows differed from the source's");
  }

  /** For when the log has had a gap. */
  public void forgetConfirmations() {
    rules.forgetConfirmations();
  }

  /** Lets the next copy of every table start, however large it is. */
  public void allowAnySize() {
    draft.sourceTables().forEach(rules::allowAnySize);
  }

  /**
   * As {@link #request}, if its rows have left storage. One that would have to wait goes on
   * instead.
   */
  public void suggest(Table table, String reason) {
    TableFileSet served = table.served();
    if (served != null
        && table.current()
        && table.copy() == null
        && draft.sealed().lacksRowsOf(served)
        && !tooLarge(table)) {
      edits.abandon(table, reason);
    }
  }

  /** Whether a sync has nothing more to wait for. */
  public boolean settled() {
    return openings.isEmpty()
        && draft.sourceTables().stream().allMatch(table -> table.copy() == null || isStuck(table))
        && waiting().stream().noneMatch(this::wantedBySync);
  }

  /** Whether its copy keeps failing, and its reason says so. It is tried on, but not waited for. */
  private boolean isStuck(Table table) {
    return failure(table).filter(cause -> cause.equals(table.reason())).isPresent();
  }

  private Optional<String> failure(Table table) {
    return Optional.ofNullable(jobs.get(table.id()))
        .flatMap(job -> job.retry().lastingFailure())
        .map(ComblineException::summary);
  }

  /** Whether some copy needs the log to be read on. */
  public boolean needLog() {
    for (Table table : draft.sourceTables()) {
      Copy copy = table.copy();
      if (copy != null
          && (copy.highWatermark() == null
              ? !copy.exact()
              : !capture.reached(copy.highWatermark()))) {
        return true;
      }
    }
    return false;
  }

  /**
   * @param syncing whether someone waits, so that copies start without a pause
   */
  public void advance(boolean syncing) {
    for (Map.Entry<Long, CopyJob> job : List.copyOf(jobs.entrySet())) {
      if (job.getValue().copy().filter(copy -> !copy.remaining().isEmpty()).isEmpty()) {
        job.getValue().cancel();
        jobs.remove(job.getKey());
      }
    }
    for (Table table : draft.sourceTables()) {
      Copy copy = table.copy();
      if (copy != null && !jobs.containsKey(table.id())) {
        carryOn(table, copy);
      } else if (copy != null && !isStuck(table)) {
        failure(table).ifPresent(cause -> draft.put(table.withReason(cause)));
      }
    }
    openings.finished().forEach(this::finishLate);
    if (!syncing) {
      renewals.ask(draft.sourceTables());
    }
    long now = System.nanoTime();
    for (Table table : waiting()) {
      boolean due = rules.rested(table, now) || (syncing && hasTriesLeft(table));
      if (due && affordable(table) && hasConnectionFor(table)) {
        if (!capture.hasPosition()
            || !capture.stillOnKnownServer()
            || !start(draft.table(table.id()).orElseThrow())) {
          break;
        }
      }
    }
    showProgress();
  }

  /**
   * Snapshots that the log does not keep have connections of their own, since one may take hours.
   */
  private boolean hasConnectionFor(Table table) {
    Stream<Long> reading =
        jobs.entrySet().stream()
            .filter(job -> !job.getValue().retry().failing())
            .map(Map.Entry::getKey);
    return Stream.concat(reading, openings.tableIds().stream())
            .flatMap(id -> draft.table(id).stream())
            .filter(other -> isUnlogged(other) == isUnlogged(table))
            .count()
        < setup.policy().copying().connections();
  }

  private static boolean isUnlogged(Table table) {
    return table.name().schema().equals(SnapshotQuery.SCHEMA)
        || table.fileSets().stream().anyMatch(fileSet -> fileSet.schema().unlogged().isPresent());
  }

  private List<Table> waiting() {
    return draft.sourceTables().stream()
        .filter(
            table ->
                table.publishedName() != null
                    && table.copy() == null
                    && !openings.tableIds().contains(table.id()))
        .filter(table -> !table.current() || renewals.due(table))
        .toList();
  }

  private boolean wantedBySync(Table table) {
    return hasTriesLeft(table)
        && (!table.current() || renewals.wantedBySync(table))
        && !table.awaitsRecopyRequest();
  }

  private boolean hasTriesLeft(Table table) {
    return triesInSync.getOrDefault(table.id(), 0) < TRIES_PER_SYNC;
  }

  private boolean tooLarge(Table table) {
    if (!sizes.containsKey(table.name()) || System.nanoTime() - sizesAt > SIZES_KEPT_NANOS) {
      refreshSizes();
      sizes.putIfAbsent(table.name(), size(table));
      rules.keepOnly(draft.tables().stream().map(Table::id).collect(Collectors.toSet()));
    }
    return rules.tooLarge(table, size(table).bytes());
  }

  /** Also keeps the table's reason saying whether it waits because of its size. */
  private boolean affordable(Table table) {
    boolean tooLarge = tooLarge(table);
    if (tooLarge && table.current()) {
      edits.abandon(table, "its next snapshot is due");
    }
    Table now = draft.table(table.id()).orElseThrow();
    Staleness staleness = now.staleness();
    if (staleness != null && tooLarge != now.awaitsRecopyRequest()) {
      draft.put(
          now.withStaleness(
              new Staleness(
                  staleness.cause(),
                  tooLarge ? Staleness.Recopy.ON_REQUEST : Staleness.Recopy.AUTOMATIC)));
    }
    return !tooLarge;
  }

  private Source.Estimate size(Table table) {
    return sizes.getOrDefault(table.name(), new Source.Estimate(table.name(), 0, 0));
  }

  /**
   * False if it has kept the log waiting, so that no other copy should start before that is read.
   */
  private boolean start(Table table) {
    long millis = source.completeThroughMillis(System.currentTimeMillis());
    Position start = source.visible(Optional.of(capture.position()));
    boolean exact = rules.needsSnapshot(table);
    rules.started(table, System.nanoTime(), millis);
    renewals.started(table);
    triesInSync.merge(table.id(), 1, Integer::sum);
    Optional<Openings.Opening> opening = openings.open(table, start, exact, capture.position());
    opening.ifPresent(opened -> finish(table, opened));
    return opening.isPresent();
  }

  /** The log has gone on meanwhile, and a copy that follows it cannot begin in its past. */
  private void finishLate(Openings.Opening opening) {
    Optional<Table> table =
        draft.table(opening.table().id()).filter(now -> now.name().equals(opening.table().name()));
    if (table.isPresent()
        && capture.hasPosition()
        && (opening.logAt().equals(capture.position()) || !opening.needsLog())) {
      finish(table.get(), opening);
    } else {
      opening.discard();
      table.ifPresent(openings::waitLongerFor);
      triesInSync.computeIfPresent(opening.table().id(), (id, tries) -> tries - 1);
    }
  }

  private void finish(Table table, Openings.Opening opening) {
    try {
      Optional<Openings.Opened> result = opening.result();
      if (result.isEmpty()) {
        edits.drop(table, "it is not in the source");
        return;
      }
      Openings.Opened opened = result.get();
      CopyJob job = begin(table, opened.schema(), opened.position(), opened.snapshot().isPresent());
      opened
          .snapshot()
          .ifPresentOrElse(job::readSnapshot, () -> job.readChunks(List.of(KeyRange.ALL)));
    } catch (ComblineException e) {
      // One table that cannot be read, or locked in time, must not hold up the others.
      opening.discard();
      edits.abandon(draft.table(table.id()).orElse(table), e.summary());
      if (e instanceof UnknownServerException) {
        throw e;
      }
    }
  }

  private CopyJob begin(Table waiting, TableSchema schema, Position start, boolean exact) {
    if (!rules.isConfirmed(waiting)) {
      edits.masks().requireSameColumns(waiting, schema);
    }
    Table table = edits.masks().traced(waiting, Optional.empty(), schema);
    SchemaVersion version =
        new SchemaVersion(table.lastVersion() + 1, edits.masks().hide(table, schema));
    TableFileSet fileSet = TableFileSet.empty(version, 0);
    // The log's changes are for the copy, and must not be taken for the served snapshot's.
    boolean goesLive = table.current() && schema.unlogged().isEmpty();
    draft.put(
        (goesLive ? table.withReason("it can follow the log from now on") : table)
            .withCopy(new Copy(fileSet, start, List.of(KeyRange.ALL), null, exact, null)));
    capture.follow(
        schema,
        capture.reached(start) && schema.unlogged().isPresent() ? capture.position() : start);
    if (table.reason() != null) {
      LOG.info("{}: copying {} again: {}", setup.name(), table.name(), table.reason());
    }
    return job(table, version);
  }

  private CopyJob job(Table table, SchemaVersion version) {
    CopyJob job = new CopyJob(crew, table.id(), version, draft.server());
    jobs.put(table.id(), job);
    expectedRows += size(table).rows();
    return job;
  }

  /** The next step of a copy that is not being read. */
  private void carryOn(Table table, Copy copy) {
    if (!copy.remaining().isEmpty()) {
      if (copy.exact()) {
        edits.abandon(table, "its copy was interrupted");
      } else {
        job(table, copy.fileSet().newest()).readChunks(new ArrayList<>(copy.remaining()));
      }
      return;
    }
    Position end = copy.highWatermark();
    if (end == null) {
      end = copy.exact() ? copy.lowWatermark() : source.end();
      draft.put(table.withCopy(copy.withHighWatermark(end)));
    }
    if (capture.reached(end)) {
      edits.activate(table, copy, rules.completeThroughMillis(table));
      rules.published(table, copy.reason() == null);
    }
  }

  private void showProgress() {
    String job = setup.name() + ": copying";
    long queued =
        waiting().stream()
            .filter(table -> table.served() == null && table.reason() == null)
            .mapToLong(table -> size(table).rows())
            .sum();
    if (jobs.isEmpty()) {
      setup.progress().end(job);
      crew.rows().reset();
      expectedRows = 0;
    } else {
      long rows = crew.rows().sum();
      setup.progress().show(job, rows, "rows", (double) rows / Math.max(1, expectedRows + queued));
    }
  }

  public void close() {
    jobs.values().forEach(CopyJob::cancel);
    openings.close();
    setup.progress().end(setup.name() + ": copying");
  }
}
