package io.combline.engine.copy;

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
import io.combline.engine.capture.LogCapture;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableEdits;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.TaskScheduler;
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
public final class CopyCoordinator {
  private static final Logger LOG = LoggerFactory.getLogger(CopyCoordinator.class);
  private static final long SIZES_KEPT_NANOS = 60_000_000_000L;

  /** A sync must end, even if a table is changed behind the log's back all the time. */
  private static final int TRIES_PER_SYNC = 4;

  private final SourceContext context;
  private final Source source;
  private final PendingCommit pending;
  private final TableEdits edits;
  private final LogCapture capture;
  private final RecopyRules rules;
  private final SnapshotSchedule snapshots;
  private final CopyStarter starter;
  private final CopyJob.Shared shared;
  private final Map<Long, CopyJob> jobs = new HashMap<>();
  private final Map<Long, Integer> triesInSync = new HashMap<>();
  private final Map<TableName, Source.Estimate> sizes = new HashMap<>();
  private long sizesAt;
  private long expectedRows;

  public CopyCoordinator(TaskContext tasks, LogCapture capture) {
    this.context = tasks.context();
    this.source = context.source();
    this.pending = tasks.pending();
    this.edits = tasks.edits();
    this.capture = capture;
    this.rules = new RecopyRules(context.policy().copying(), context.clock());
    this.snapshots = new SnapshotSchedule(source, context.clock());
    this.starter = new CopyStarter(tasks);
    this.shared =
        new CopyJob.Shared(
            tasks,
            tasks.loop().newWorker("copy", context.policy().copying().connections()),
            tasks.loop().newWorker("snapshot", TaskScheduler.UNBOUNDED),
            new Throttle(context.policy().copying().rowsPerSecond(), context.scheduler()),
            new LongAdder());
  }

  /** Takes up the config's filter and renames, before the log can bring new names. */
  public void followConfig() {
    // Only the server knows whether its names ignore case.
    source.end();
    edits.followFilter();
    edits.naming().followRenames();
    pending.sourceTables().forEach(edits::followRules);
  }

  /** Adds the tables that the source has now. The log must be caught up. */
  public void discover() {
    refreshSizes();
    List<TableName> fresh =
        sizes.keySet().stream().filter(name -> pending.table(name).isEmpty()).sorted().toList();
    // If that fails, the tables must not be known yet, or the next try would pass them over.
    Map<TableName, List<Table>> suspects =
        edits.privacy().mayBeRenamedInGap(fresh, source::describe);
    fresh.forEach(edits::discover);
    suspects.forEach(
        (name, old) -> edits.privacy().inheritRules(old, pending.table(name).stream().toList()));
    edits
        .privacy()
        .inheritRules(
            pending.sourceTables().stream()
                .filter(table -> table.publishedName() != null && !sizes.containsKey(table.name()))
                .toList(),
            fresh.stream().flatMap(name -> pending.table(name).stream()).toList());
  }

  private void refreshSizes() {
    List<Source.Estimate> found = source.tables();
    sizes.clear();
    found.forEach(size -> sizes.put(size.table(), size));
    sizesAt = context.clock().nanos();
  }

  /** Gives every table its tries again, and has each snapshot renewed. */
  public void beginSync() {
    triesInSync.clear();
    snapshots.beginSync();
  }

  public void request(Table table) {
    rules.request(table);
    edits.markStale(table, "a new copy was asked for");
  }

  /** As {@link #request}, but does not vouch for its private columns. */
  public void repair(Table table) {
    rules.allowAnySize(table);
    edits.markStale(table, "its rows differed from the source's");
  }

  /** For when the log has had a gap. */
  public void forgetConfirmations() {
    rules.forgetConfirmations();
  }

  /** Lets the next copy of every table start, however large it is. */
  public void allowAnySize() {
    pending.sourceTables().forEach(rules::allowAnySize);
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
        && pending.sealed().lacksRowsOf(served)
        && !tooLarge(table)) {
      edits.markStale(table, reason);
    }
  }

  /** Whether a sync has nothing more to wait for. */
  public boolean settled() {
    return starter.isEmpty()
        && pending.sourceTables().stream().allMatch(table -> table.copy() == null || isStuck(table))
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
    for (Table table : pending.sourceTables()) {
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
    for (Table table : pending.sourceTables()) {
      Copy copy = table.copy();
      if (copy != null && !jobs.containsKey(table.id())) {
        carryOn(table, copy);
      } else if (copy != null && !isStuck(table)) {
        failure(table).ifPresent(cause -> pending.put(table.withReason(cause)));
      }
    }
    starter.finished().forEach(this::finishLate);
    if (!syncing) {
      snapshots.ask(pending.sourceTables());
    }
    long now = context.clock().nanos();
    for (Table table : waiting()) {
      boolean due = rules.backoffElapsed(table, now) || (syncing && hasTriesLeft(table));
      if (due && affordable(table) && hasConnectionFor(table)) {
        if (!capture.hasPosition()
            || !capture.stillOnKnownServer()
            || !start(pending.table(table.id()).orElseThrow())) {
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
    return Stream.concat(reading, starter.tableIds().stream())
            .flatMap(id -> pending.table(id).stream())
            .filter(other -> isUnlogged(other) == isUnlogged(table))
            .count()
        < context.policy().copying().connections();
  }

  private static boolean isUnlogged(Table table) {
    return table.name().schema().equals(SnapshotQuery.SCHEMA)
        || table.fileSets().stream().anyMatch(fileSet -> fileSet.schema().unlogged().isPresent());
  }

  private List<Table> waiting() {
    return pending.sourceTables().stream()
        .filter(
            table ->
                table.publishedName() != null
                    && table.copy() == null
                    && !starter.tableIds().contains(table.id()))
        .filter(table -> !table.current() || snapshots.due(table))
        .toList();
  }

  private boolean wantedBySync(Table table) {
    return hasTriesLeft(table)
        && (!table.current() || snapshots.wantedBySync(table))
        && !table.awaitsRecopyRequest();
  }

  private boolean hasTriesLeft(Table table) {
    return triesInSync.getOrDefault(table.id(), 0) < TRIES_PER_SYNC;
  }

  private boolean tooLarge(Table table) {
    if (!sizes.containsKey(table.name()) || context.clock().nanos() - sizesAt > SIZES_KEPT_NANOS) {
      refreshSizes();
      sizes.putIfAbsent(table.name(), size(table));
      rules.keepOnly(pending.tables().stream().map(Table::id).collect(Collectors.toSet()));
    }
    return rules.tooLarge(table, size(table).bytes());
  }

  /** Also keeps the table's reason saying whether it waits because of its size. */
  private boolean affordable(Table table) {
    boolean tooLarge = tooLarge(table);
    if (tooLarge && table.current()) {
      edits.markStale(table, "its next snapshot is due");
    }
    Table now = pending.table(table.id()).orElseThrow();
    Staleness staleness = now.staleness();
    if (staleness != null && tooLarge != now.awaitsRecopyRequest()) {
      pending.put(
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
    long millis = source.completeThroughMillis(context.clock().millis());
    Position start = source.visible(Optional.of(capture.position()));
    boolean exact = rules.needsSnapshot(table);
    rules.started(table, context.clock().nanos(), millis);
    snapshots.started(table);
    triesInSync.merge(table.id(), 1, Integer::sum);
    Optional<CopyStarter.Attempt> attempt = starter.open(table, start, exact, capture.position());
    attempt.ifPresent(opened -> finish(table, opened));
    return attempt.isPresent();
  }

  /** The log has gone on meanwhile, and a copy that follows it cannot begin in its past. */
  private void finishLate(CopyStarter.Attempt attempt) {
    Optional<Table> table =
        pending
            .table(attempt.table().id())
            .filter(now -> now.name().equals(attempt.table().name()));
    if (table.isPresent()
        && capture.hasPosition()
        && (attempt.logAt().equals(capture.position()) || !attempt.needsLog())) {
      finish(table.get(), attempt);
    } else {
      attempt.discard();
      table.ifPresent(starter::waitLongerFor);
      triesInSync.computeIfPresent(attempt.table().id(), (id, tries) -> tries - 1);
    }
  }

  private void finish(Table table, CopyStarter.Attempt attempt) {
    try {
      Optional<CopyStarter.Opened> result = attempt.result();
      if (result.isEmpty()) {
        edits.drop(table, "it is not in the source");
        return;
      }
      CopyStarter.Opened opened = result.get();
      CopyJob job = begin(table, opened.schema(), opened.position(), opened.snapshot().isPresent());
      opened
          .snapshot()
          .ifPresentOrElse(job::readSnapshot, () -> job.readChunks(List.of(KeyRange.ALL)));
    } catch (ComblineException e) {
      // One table that cannot be read, or locked in time, must not hold up the others.
      attempt.discard();
      edits.markStale(pending.table(table.id()).orElse(table), e.summary());
      if (e instanceof UnknownServerException) {
        throw e;
      }
    }
  }

  private CopyJob begin(Table waiting, TableSchema schema, Position start, boolean exact) {
    if (!rules.isConfirmed(waiting)) {
      edits.privacy().requireSameColumns(waiting, schema);
    }
    Table table = edits.privacy().traced(waiting, Optional.empty(), schema);
    SchemaVersion version =
        new SchemaVersion(table.lastVersion() + 1, edits.privacy().hide(table, schema));
    TableFileSet fileSet = TableFileSet.empty(version, 0);
    // The log's changes are for the copy, and must not be taken for the served snapshot's.
    boolean goesLive = table.current() && schema.unlogged().isEmpty();
    pending.put(
        (goesLive ? table.withReason("it can follow the log from now on") : table)
            .withCopy(new Copy(fileSet, start, List.of(KeyRange.ALL), null, exact, null)));
    capture.follow(
        schema,
        capture.reached(start) && schema.unlogged().isPresent() ? capture.position() : start);
    if (table.reason() != null) {
      LOG.info("{}: copying {} again: {}", context.name(), table.name(), table.reason());
    }
    return job(table, version);
  }

  private CopyJob job(Table table, SchemaVersion version) {
    CopyJob job = new CopyJob(shared, table.id(), version, pending.server());
    jobs.put(table.id(), job);
    expectedRows += size(table).rows();
    return job;
  }

  /** The next step of a copy that is not being read. */
  private void carryOn(Table table, Copy copy) {
    if (!copy.remaining().isEmpty()) {
      if (copy.exact()) {
        edits.markStale(table, "its copy was interrupted");
      } else {
        job(table, copy.fileSet().newest()).readChunks(new ArrayList<>(copy.remaining()));
      }
      return;
    }
    Position end = copy.highWatermark();
    if (end == null) {
      end = copy.exact() ? copy.lowWatermark() : source.end();
      pending.put(table.withCopy(copy.withHighWatermark(end)));
    }
    if (capture.reached(end)) {
      edits.activate(table, copy, rules.completeThroughMillis(table));
      rules.published(table, copy.reason() == null);
    }
  }

  private void showProgress() {
    String job = context.name() + ": copying";
    long queued =
        waiting().stream()
            .filter(table -> table.served() == null && table.reason() == null)
            .mapToLong(table -> size(table).rows())
            .sum();
    if (jobs.isEmpty()) {
      context.progress().end(job);
      shared.rows().reset();
      expectedRows = 0;
    } else {
      long rows = shared.rows().sum();
      context
          .progress()
          .show(job, rows, "rows", (double) rows / Math.max(1, expectedRows + queued));
    }
  }

  public void close() {
    jobs.values().forEach(CopyJob::cancel);
    starter.close();
    context.progress().end(context.name() + ": copying");
  }
}
