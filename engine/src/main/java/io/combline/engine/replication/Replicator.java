package io.combline.engine.replication;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.Source;
import io.combline.core.util.Clock;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.commit.Committer;
import io.combline.engine.context.SourceContext;
import io.combline.engine.copy.CopyCoordinator;
import io.combline.engine.copy.TableSizes;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.Retry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides, at each turn of the owner's loop, whether to read the log and to advance the copies.
 * Under {@code run} it always does. Otherwise it works only while a command waits, and only as far
 * as that command needs. The reading itself is done by {@link LogCapture}, which is next in a
 * change's way.
 *
 * <p>A command says what it needs with a {@link Goal}: everything that the source had committed
 * when the command began. Reaching a goal also means that the log is caught up, which is the only
 * safe time to look for unknown tables. So the replicator sets itself a goal at its start and after
 * each gap in the log, and starts no copy before it has reached one.
 *
 * <p>The methods that throw {@link InterruptedException} wait for the owner's thread, so only other
 * threads may call them.
 */
public final class Replicator {
  /** The end of the source's log at some moment, to which the log is to be read. */
  private static final class Goal {
    /** This is null until the source has been asked. */
    private @Nullable Position end;

    /** The log up to the end has every transaction that committed before this time. */
    private long completeThroughMillis;

    /** {@link LogCapture#gaps} when the end was set. After another gap the end may never come. */
    private long gaps;

    /** The tables that the source listed just before the end, if it was moved for their sake. */
    private @Nullable Set<TableName> listed;

    private boolean reached;
  }

  private final String name;
  private final Source source;
  private final Clock clock;
  private final EventLoop loop;
  private final PendingCommit pending;
  private final LogCapture capture;
  private final TableDiscovery discovery;
  private final TimeEncodingProbe times;
  private final CopyCoordinator copies;
  private final TableWarnings warnings;
  private final Committer committer;
  private final Retry retry;
  private final boolean continuous;
  private final List<Goal> goals = new ArrayList<>();
  private int waitingCommands;
  private boolean configApplied;

  /** Whether a goal has been reached since the start, and since the last gap. */
  private boolean discovered;

  private boolean readLog;
  private long seenGaps;

  public Replicator(
      TaskContext tasks, LogCapture capture, Committer committer, boolean continuous) {
    SourceContext context = tasks.context();
    TableSizes sizes = new TableSizes(context.source(), context.clock());
    this.name = context.name();
    this.source = context.source();
    this.clock = context.clock();
    this.loop = tasks.loop();
    this.pending = tasks.pending();
    this.capture = capture;
    this.discovery = new TableDiscovery(tasks, sizes);
    this.times = TimeEncodingProbe.start(tasks);
    this.copies = new CopyCoordinator(tasks, capture, sizes);
    this.warnings = new TableWarnings(name, pending, context.layouts());
    this.committer = committer;
    this.retry = context.newRetry("reading the source");
    this.continuous = continuous;
  }

  /** Takes one turn. Returns whether it read the log, in which case the loop should not pause. */
  public boolean advance() {
    loop.requireOwnerThread();
    if (!continuous && waitingCommands == 0) {
      return false;
    }
    boolean succeeded = retry.attempt(this::step);
    warnings.logChanges();
    return succeeded && readLog;
  }

  private void step() {
    readLog = false;
    if (!capture.prepare(committer.committedState())) {
      // A new log can begin only once the gap before it is committed.
      committer.flush();
      return;
    }
    if (times.isWorthWaitingFor()) {
      return;
    }
    Optional<TimeEncoding> encoding = times.takeAnswer();
    encoding.ifPresent(discovery::useTimeEncoding);
    if (!configApplied) {
      copies.discardDeferring();
      discovery.applyConfig();
      configApplied = true;
    } else if (encoding.isPresent()) {
      discovery.applyLayouts();
    }
    capture.connect();
    capture.confirm(committer.committedState());
    if (!capture.hasPosition()) {
      return;
    }
    if (capture.gaps() != seenGaps) {
      seenGaps = capture.gaps();
      discovered = false;
      copies.forgetConfirmations();
    }
    if (!discovered && goals.isEmpty()) {
      goals.add(new Goal());
    }
    setGoalEnds();
    readLog = !committer.isFull() && (continuous || needsLog());
    if (readLog) {
      capture.read(() -> !continuous && !needsLog());
    } else {
      capture.endProgress();
    }
    completeReachedGoals();
    // Before the log is caught up, an unknown table may yet turn out to be a renamed one.
    if (discovered && capture.gaps() == seenGaps) {
      copies.advance(waitingCommands > 0);
    }
  }

  private void setGoalEnds() {
    for (Goal goal : goals) {
      if (goal.end == null || goal.gaps != capture.gaps()) {
        // The time is taken first, so that the end covers every transaction before it.
        goal.completeThroughMillis = source.completeThroughMillis(clock.millis());
        goal.gaps = capture.gaps();
        goal.end = source.end();
        goal.listed = null;
      }
    }
  }

  private void completeReachedGoals() {
    for (Goal goal : List.copyOf(goals)) {
      if (goal.gaps == capture.gaps()
          && capture.reached(Objects.requireNonNull(goal.end))
          && discoverOrExtend(goal)) {
        discovered = true;
        pending.completeThrough(goal.completeThroughMillis);
        goal.reached = true;
        goals.remove(goal);
      }
    }
  }

  /**
   * The source has gone on while the log was read, so it may list a table whose CREATE or RENAME
   * comes after the goal. The goal then moves to the log's present end, once, and this returns
   * false.
   */
  private boolean discoverOrExtend(Goal goal) {
    Set<TableName> listed = discovery.list();
    if (goal.listed == null && discovery.logMayAnnounce(listed)) {
      Position end = source.end();
      if (!capture.reached(end)) {
        goal.end = end;
        goal.listed = listed;
        return false;
      }
    }
    discovery.discover(listed, Objects.requireNonNullElse(goal.listed, listed));
    return true;
  }

  private boolean needsLog() {
    return goals.stream().anyMatch(goal -> goal.end != null && !capture.reached(goal.end))
        || copies.needLog();
  }

  /**
   * Returns once readers see all that the source has committed so far, and every table that needs a
   * copy has got one or has used up its tries.
   *
   * @param recopied the ids of the tables that the user wants copied again
   */
  public void sync(List<Long> recopied) throws InterruptedException {
    loop.run(
        () -> {
          recopied.forEach(id -> pending.table(id).ifPresent(copies::request));
          copies.beginSync();
        });
    awaitNewGoal(copies::isDoneForSync);
  }

  /** Returns once readers see all that the source has committed so far. It waits for no copy. */
  public void catchUp() throws InterruptedException {
    awaitNewGoal(() -> true);
  }

  private void awaitNewGoal(BooleanSupplier alsoRequired) throws InterruptedException {
    Goal goal = new Goal();
    loop.run(
        () -> {
          goals.add(goal);
          waitingCommands++;
          retry.resetBackoff();
        });
    try {
      loop.await(() -> goal.reached && alsoRequired.getAsBoolean(), this::throwIfTimedOut);
    } finally {
      loop.post(
          () -> {
            goals.remove(goal);
            waitingCommands--;
          });
    }
    committer.awaitPublished();
    // Without a waiting command there may be no further step, which would confirm this commit.
    loop.run(() -> retry.attempt(() -> capture.confirm(committer.committedState())));
  }

  private void throwIfTimedOut() {
    retry.throwIfTimedOut();
    committer.throwIfTimedOut();
  }

  /**
   * Makes the server that the URL now leads to the known one, and has every table copied from it.
   *
   * @param serverId the server that the user has seen and accepted, which must be the same one
   */
  public void accept(String serverId) throws InterruptedException {
    ServerIdentity server = source.identity();
    if (!server.id().equals(serverId)) {
      throw ComblineException.user(
          "Cannot accept the server: the process that follows %s reads %s.\nStop that process, or give it this config."
              .formatted(name, server));
    }
    loop.run(
        () -> {
          source.takeOver();
          capture.accept(server);
          copies.allowAnySize();
        });
  }

  /**
   * Whether the source has been asked for its tables since the start and the last gap. Until then,
   * the state may lack some that the config selects.
   */
  public boolean knowsAllTables() {
    loop.requireOwnerThread();
    return discovered;
  }

  /** Makes the next snapshots of these tables due now. */
  public void renewSnapshots(List<Long> tableIds) throws InterruptedException {
    loop.run(() -> tableIds.forEach(id -> pending.table(id).ifPresent(copies::renewSnapshot)));
  }

  /** Has a table copied again, whatever its size. */
  void repair(Table table) {
    copies.repair(table);
  }

  /** Has tables copied again whose rows have left storage, except those that are too large. */
  public void copyAgain(List<Long> tableIds, String reason) throws InterruptedException {
    for (long id : tableIds) {
      Runnable recopy =
          () -> pending.table(id).ifPresent(table -> copies.recopyIfRowsExpired(table, reason));
      loop.run(() -> retry.attempt(recopy));
    }
  }

  public void close() {
    copies.close();
    capture.close();
  }
}
