package io.combline.engine.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Copy;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Staleness;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.core.spi.UnknownServerException;
import io.combline.core.util.Clock;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.Policy;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.PrivacyTracker;
import io.combline.engine.state.TableEdits;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.TaskScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the tables that need it while the log is read, as DBLog and Debezium's incremental
 * snapshots do. A copy has four steps:
 *
 * <ol>
 *   <li>{@link CopyOpener} reads the table's schema and finds the low watermark, a log position
 *       before which every later read sees all changes. From there on, the table's changes in the
 *       log are staged into the copy's file set.
 *   <li>{@link CopyJob} reads the rows in chunks, without locks. Each chunk sees another moment.
 *   <li>After the last chunk, the end of the log becomes the high watermark.
 *   <li>Once the log has been read to there, every row that changed during the copy has a staged
 *       line that overrides its chunk. The file set is then right, and is served.
 * </ol>
 *
 * <p>A table that cannot be read in chunks is read in one snapshot. Such a copy is called exact,
 * and both of its watermarks are the snapshot's position.
 *
 * <p>A cascade is carried out on the chunks as they arrive. One that reaches a snapshot is
 * deferred, with all later changes of the table, until just before step 4.
 */
public final class CopyCoordinator {
  private static final Logger LOG = LoggerFactory.getLogger(CopyCoordinator.class);

  private static final String INTERRUPTED = "its copy was interrupted";

  /** A sync must end, even if every copy of some table goes stale again at once. */
  private static final int TRIES_PER_SYNC = 4;

  /**
   * While no connection is free, the waiting tables are visited only this often. A visit starts a
   * table's pause, and lets its status say whether it is too large.
   */
  private static final Duration VISIT_ALL_EVERY = Duration.ofSeconds(1);

  private final String name;
  private final Source source;
  private final Clock clock;
  private final int connections;
  private final PendingCommit pending;
  private final TableEdits edits;
  private final PrivacyTracker privacy;
  private final LayoutRules layouts;
  private final LogCapture capture;
  private final TableSizes sizes;
  private final CopyQueue queue;
  private final RecopyRules rules;
  private final SnapshotSchedule snapshots;
  private final CopyOrder order;
  private final CopyOpener opener;
  private final CopyProgress progress;
  private final CopyJob.Shared shared;
  private final Map<Long, CopyJob> jobs = new HashMap<>();
  private final Map<Long, Integer> triesInSync = new HashMap<>();
  private long visitedAllAtNanos;
  private boolean syncing;

  public CopyCoordinator(TaskContext tasks, LogCapture capture, TableSizes sizes) {
    SourceContext context = tasks.context();
    Policy.Copying policy = context.policy().copying();
    this.name = context.name();
    this.source = context.source();
    this.clock = context.clock();
    this.connections = policy.connections();
    this.pending = tasks.pending();
    this.edits = tasks.edits();
    this.privacy = edits.privacy();
    this.layouts = context.layouts();
    this.capture = capture;
    this.sizes = sizes;
    this.queue = new CopyQueue(pending);
    this.rules = new RecopyRules(policy, clock);
    this.snapshots = new SnapshotSchedule(source, clock);
    this.order = new CopyOrder(pending, this::willBeServedSoon);
    this.opener = new CopyOpener(tasks);
    this.progress = new CopyProgress(context, pending, sizes);
    this.shared =
        new CopyJob.Shared(
            tasks,
            capture,
            tasks.loop().newWorker("copy", connections),
            tasks.loop().newWorker("snapshot", TaskScheduler.UNBOUNDED),
            new Throttle(policy.rowsPerSecond(), context.scheduler()),
            progress.rowsRead());
    this.visitedAllAtNanos = clock.nanos();
  }

  /** Throws away the copies whose deferred changes were lost with an earlier owner. */
  public void discardDeferring() {
    queue.copying().stream()
        .filter(CopyCoordinator::isDeferring)
        .forEach(table -> edits.markStale(table, INTERRUPTED));
  }

  private static boolean isDeferring(Table table) {
    Copy copy = table.copy();
    return copy != null && copy.deferring();
  }

  /** Gives every table all its tries again, and makes a new snapshot of each unlogged table due. */
  public void beginSync() {
    pending.requireOwnerThread();
    triesInSync.clear();
    snapshots.beginSync();
  }

  /**
   * Has a table copied again, whatever its size, because the user asked. The request also confirms
   * that the rules for its private columns fit the columns that it has now.
   */
  public void request(Table table) {
    pending.requireOwnerThread();
    rules.request(table);
    edits.markStale(table, "a new copy was asked for");
  }

  /** Has a table copied again, whatever its size, because verify found it wrong. */
  public void repair(Table table) {
    pending.requireOwnerThread();
    rules.allowAnySize(table);
    edits.markStale(table, "its rows differed from the source's");
  }

  /** After a gap in the log, the user's earlier requests no longer confirm any table's columns. */
  public void forgetConfirmations() {
    pending.requireOwnerThread();
    rules.forgetConfirmations();
  }

  /** Makes a table's next snapshot due now, unless one is being taken. */
  public void renewSnapshot(Table table) {
    pending.requireOwnerThread();
    if (table.state() == Table.State.SNAPSHOT && table.copy() == null) {
      snapshots.renew(table);
    }
  }

  /** Lets the next copy of every table start, however large it is. */
  public void allowAnySize() {
    pending.sourceTables().forEach(rules::allowAnySize);
  }

  /**
   * Has a table copied again if storage no longer has all its rows. A table that is too large for
   * an automatic copy is left current, since it would otherwise stay stale for all other readers.
   */
  public void recopyIfRowsExpired(Table table, String reason) {
    pending.requireOwnerThread();
    TableFileSet served = table.served();
    if (served != null
        && table.current()
        && table.copy() == null
        && served.lacksRows()
        && !isTooLarge(table)) {
      edits.markStale(table, reason);
    }
  }

  /** Whether a sync has no more copies to wait for. */
  public boolean isDoneForSync() {
    return queue.copying().stream().allMatch(this::isStuck)
        && opener.isEmpty()
        && queue.candidates().filter(this::needsCopy).noneMatch(this::wantedBySync);
  }

  /**
   * Whether a table's copy keeps failing, and its status says so. It is retried, but no sync waits.
   */
  private boolean isStuck(Table table) {
    return lastingFailure(table).filter(cause -> cause.equals(table.reason())).isPresent();
  }

  private Optional<String> lastingFailure(Table table) {
    return Optional.ofNullable(jobs.get(table.id()))
        .flatMap(job -> job.retry().lastingFailure())
        .map(ComblineException::summary);
  }

  /** Whether the log must be read further before some copy can finish. */
  public boolean needLog() {
    for (Table table : queue.copying()) {
      Copy copy = Objects.requireNonNull(table.copy());
      Position high = copy.highWatermark();
      if (high == null ? !copy.exact() : !capture.reached(high)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Takes each copy in progress a step further, and starts those that are due.
   *
   * @param syncing whether a command waits, in which case copies start without their usual pause
   */
  public void advance(boolean syncing) {
    pending.requireOwnerThread();
    this.syncing = syncing;
    removeEndedJobs();
    for (Table table : queue.copying()) {
      pending
          .table(table.id())
          .filter(now -> isDeferring(now) && isFinished(Objects.requireNonNull(now.copy())))
          .ifPresent(now -> capture.replayDeferred(now, this::isFinished));
    }
    for (Table table : queue.copying()) {
      if (!jobs.containsKey(table.id())) {
        resumeOrFinish(table, Objects.requireNonNull(table.copy()));
      } else if (!isStuck(table)) {
        lastingFailure(table).ifPresent(cause -> pending.put(table.withReason(cause)));
      }
    }
    opener.takeFinished().forEach(this::beginLate);
    if (!syncing) {
      snapshots.checkIfDue(queue.unloggedCandidates(), pending.completeThroughMillis());
    }
    startDueCopies();
    if (jobs.isEmpty()) {
      progress.end();
    } else {
      progress.show();
    }
  }

  private boolean isFinished(Copy copy) {
    Position highWatermark = copy.highWatermark();
    return highWatermark != null && capture.reached(highWatermark);
  }

  /** Whether it is worth waiting for a table that is not current. */
  private boolean willBeServedSoon(Table table) {
    if (table.copy() != null) {
      return !isStuck(table);
    }
    return table.publishedName() != null
        && !table.awaitsRecopyRequest()
        && !rules.keepsFailing(table)
        && (!syncing || hasTriesLeft(table));
  }

  /** A job has ended if it has read all its rows, or if its copy was thrown away. */
  private void removeEndedJobs() {
    for (Map.Entry<Long, CopyJob> job : List.copyOf(jobs.entrySet())) {
      if (job.getValue().copy().filter(copy -> !copy.remaining().isEmpty()).isEmpty()) {
        job.getValue().cancel();
        jobs.remove(job.getKey());
      }
    }
  }

  private void startDueCopies() {
    long now = clock.nanos();
    boolean visitAll = clock.hasElapsed(VISIT_ALL_EVERY, visitedAllAtNanos);
    visitedAllAtNanos = visitAll ? now : visitedAllAtNanos;
    boolean includeLogged = visitAll || hasFreeConnection(false);
    Optional<Table> next = queue.candidateAfter(SourceState.TRANSACTIONS, includeLogged);
    for (; next.isPresent(); next = queue.candidateAfter(next.get().id(), includeLogged)) {
      Table table = next.get();
      if (needsCopy(table)
          && (rules.backoffElapsed(table, now) || (syncing && hasTriesLeft(table)))
          && checkSize(table)
          && hasFreeConnection(CopyQueue.isUnlogged(table))
          && !order.mustWait(table)) {
        if (!capture.hasPosition()
            || !capture.stillOnKnownServer()
            || !start(pending.table(table.id()).orElseThrow())) {
          return;
        }
        includeLogged = visitAll || hasFreeConnection(false);
      }
    }
  }

  /**
   * Unlogged tables have a set of connections of their own, since one snapshot may take hours. A
   * job that is failing does not count, so that it holds up no other table.
   */
  private boolean hasFreeConnection(boolean unlogged) {
    Stream<Long> reading =
        jobs.entrySet().stream()
            .filter(job -> !job.getValue().retry().failing())
            .map(Map.Entry::getKey);
    return Stream.concat(reading, opener.tableIds().stream())
            .flatMap(id -> pending.table(id).stream())
            .filter(other -> CopyQueue.isUnlogged(other) == unlogged)
            .count()
        < connections;
  }

  private boolean needsCopy(Table candidate) {
    return !opener.tableIds().contains(candidate.id())
        && (!candidate.current() || snapshots.due(candidate));
  }

  private boolean wantedBySync(Table table) {
    return hasTriesLeft(table)
        && (!table.current() || snapshots.wantedBySync(table))
        && !table.awaitsRecopyRequest();
  }

  private boolean hasTriesLeft(Table table) {
    return triesInSync.getOrDefault(table.id(), 0) < TRIES_PER_SYNC;
  }

  private boolean isTooLarge(Table table) {
    if (sizes.isOutdatedFor(table)) {
      sizes.refresh();
      sizes.assumeEmptyIfUnlisted(table);
      queue.candidates().forEach(sizes::assumeEmptyIfUnlisted);
      rules.keepOnly(pending.tables().stream().map(Table::id).collect(Collectors.toSet()));
    }
    return rules.tooLarge(table, sizes.of(table).bytes());
  }

  /** Returns whether a table's size allows a copy now, and makes its staleness say so. */
  private boolean checkSize(Table table) {
    boolean tooLarge = isTooLarge(table);
    if (tooLarge && table.current()) {
      edits.markStale(table, "its next snapshot is due");
    }
    Table now = pending.table(table.id()).orElseThrow();
    Staleness staleness = now.staleness();
    if (staleness != null && tooLarge != now.awaitsRecopyRequest()) {
      Staleness.Recopy recopy = tooLarge ? Staleness.Recopy.ON_REQUEST : Staleness.Recopy.AUTOMATIC;
      pending.put(now.withStaleness(new Staleness(staleness.cause(), recopy)));
    }
    return !tooLarge;
  }

  /**
   * Starts a copy. Returns false if the source did not answer in time. The log has then waited long
   * enough, and must be read before another copy starts.
   */
  private boolean start(Table table) {
    long millis = source.completeThroughMillis(clock.millis());
    Position visible = source.visible(Optional.of(capture.position()));
    boolean exact = rules.needsSnapshot(table);
    rules.started(table, clock.nanos(), millis);
    snapshots.started(table);
    triesInSync.merge(table.id(), 1, Integer::sum);
    Optional<CopyOpener.Attempt> attempt = opener.open(table, visible, exact, capture.position());
    attempt.ifPresent(opened -> begin(table, opened));
    return attempt.isPresent();
  }

  /**
   * Handles a start that the log did not wait for. If the log has moved since, it may have passed
   * the low watermark without staging the table's changes. The attempt is then discarded, and is
   * not counted as one of the sync's tries.
   */
  private void beginLate(CopyOpener.Attempt attempt) {
    Optional<Table> table =
        pending
            .table(attempt.table().id())
            .filter(now -> now.name().equals(attempt.table().name()));
    if (table.isPresent()
        && capture.hasPosition()
        && (attempt.logAt().equals(capture.position()) || !attempt.needsLog())) {
      begin(table.get(), attempt);
    } else {
      attempt.discard();
      table.ifPresent(opener::waitLongerFor);
      takeBackTry(attempt.table());
    }
  }

  private void takeBackTry(Table table) {
    triesInSync.computeIfPresent(table.id(), (id, tries) -> tries - 1);
  }

  /** Begins to read a table's rows, once the source has answered the attempt to start its copy. */
  private void begin(Table table, CopyOpener.Attempt attempt) {
    try {
      Optional<CopyOpener.Opened> result = attempt.result();
      if (result.isEmpty()) {
        edits.drop(table, "it is not in the source");
        return;
      }
      CopyOpener.Opened opened = result.get();
      order.learn(table, opened.schema());
      if (order.mustWait(table)) {
        attempt.discard();
        rules.postponed(table);
        takeBackTry(table);
        return;
      }
      CopyJob job =
          addCopy(table, opened.schema(), opened.position(), opened.snapshot().isPresent());
      opened
          .snapshot()
          .ifPresentOrElse(job::readSnapshot, () -> job.readChunks(List.of(KeyRange.ALL)));
    } catch (ComblineException e) {
      // One table that cannot be read, or cannot be locked in time, must not hold up the others.
      attempt.discard();
      edits.markStale(pending.table(table.id()).orElse(table), e.summary());
      if (e instanceof UnknownServerException) {
        throw e;
      }
    }
  }

  /**
   * Gives a table an empty copy, into which the log stages its changes from the low watermark on.
   */
  private CopyJob addCopy(Table waiting, TableSchema schema, Position lowWatermark, boolean exact) {
    if (!rules.isConfirmed(waiting)) {
      privacy.requireSameColumns(waiting, schema);
    }
    Table table = privacy.withFormerNames(waiting, Optional.empty(), schema);
    SchemaVersion version =
        edits.withTimes(layouts.firstVersion(table.lastVersion() + 1, privacy.hide(table, schema)));
    TableFileSet fileSet = TableFileSet.empty(version, 0);
    // A table that was kept by snapshots may have become a logged one. It is stale during this
    // copy, so that the log's changes can never be applied to its last snapshot.
    boolean becomesLogged = table.current() && schema.unlogged().isEmpty();
    pending.put(
        rules
            .withStartRecorded(
                becomesLogged ? table.withReason("it can follow the log from now on") : table)
            .withCopy(Copy.begin(fileSet, lowWatermark, exact)));
    // Only an unlogged table's snapshot may be older than the log's position, after a late start.
    boolean passed = capture.reached(lowWatermark) && schema.unlogged().isPresent();
    capture.follow(schema, passed ? capture.position() : lowWatermark);
    if (table.reason() != null) {
      LOG.info("{}: copying {} again: {}", name, table.name(), table.reason());
    }
    return newJob(table, version);
  }

  private CopyJob newJob(Table table, SchemaVersion version) {
    CopyJob job = new CopyJob(shared, table.id(), version, pending.server());
    jobs.put(table.id(), job);
    progress.started(table);
    return job;
  }

  /**
   * Handles a copy without a job. Either an earlier owner left it unfinished, or all rows are read.
   */
  private void resumeOrFinish(Table table, Copy copy) {
    if (!copy.remaining().isEmpty()) {
      if (copy.exact()) {
        edits.markStale(table, INTERRUPTED);
      } else {
        // The chunks must see the cascades that earlier owners have carried out.
        source.visible(Optional.of(capture.position()));
        newJob(table, copy.fileSet().newest()).readChunks(new ArrayList<>(copy.remaining()));
      }
      return;
    }
    Position highWatermark = copy.highWatermark();
    if (highWatermark == null) {
      highWatermark = copy.exact() ? copy.lowWatermark() : source.end();
      pending.put(table.withCopy(copy.withHighWatermark(highWatermark)));
    }
    if (capture.reached(highWatermark) && !copy.deferring()) {
      serve(table, copy);
    }
  }

  private void serve(Table table, Copy copy) {
    Optional<String> obstacle = capture.finishCopy(table);
    if (obstacle.isPresent()) {
      edits.markStale(table, obstacle.get());
    } else {
      edits.serveCopy(rules.withEndRecorded(table), copy, rules.completeThroughMillis(table));
      rules.served(table, copy.reason() == null);
    }
  }

  public void close() {
    pending.requireOwnerThread();
    jobs.values().forEach(CopyJob::cancel);
    opener.close();
    progress.end();
  }
}
