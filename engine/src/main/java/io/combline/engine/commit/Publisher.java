package io.combline.engine.commit;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.PublishedMark;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.Marks;
import io.combline.core.spi.NamesTakenException;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.Views;
import io.combline.core.util.Clock;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.NameAssigner;
import io.combline.engine.state.TaskContext;
import io.combline.engine.status.Status;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.Retry;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the {@link Views} at the newest committed state, on a thread of its own. If Hive is slower
 * than the commits, it skips states.
 */
public final class Publisher implements CommitReader {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  /** Even without a new commit, the time that the views are complete through moves on. */
  private static final Duration IDLE_TURN = Duration.ofSeconds(1);

  /** Hive cannot fence a deposed owner's last statement, which most likely lands by this time. */
  private static final Duration FIRST_AUDIT = Duration.ofSeconds(45);

  private static final Duration AUDIT_SPREAD = Duration.ofSeconds(10);

  /** The cut is compared this often, and an idle source's time is announced. */
  private static final Duration CHECK_EVERY = Duration.ofMinutes(2);

  /** An audit costs a dozen statements, so only one in this many checks is a whole one. */
  private static final int CHECKS_PER_AUDIT = 3;

  private final SourceContext context;
  private final Clock clock;
  private final Views views;
  private final Marks marks;
  private final NameAssigner names;
  private final EventLoop loop;
  private final Retry retry;
  private final Worker thread;
  private final Worker auditThread;
  private final Runnable wake;
  private final Announcer announcer;

  /** By commit, the time through which the views are complete once that commit is published. */
  private final NavigableMap<Long, Long> completeThrough = new ConcurrentSkipListMap<>();

  /** The newest commit that a command waits for. */
  private final AtomicLong awaitedCommit = new AtomicLong();

  /** How many reconciles have been asked for, and how many of those requests are met. */
  private final AtomicLong reconcilesWanted = new AtomicLong(1);

  private volatile long reconcilesDone;

  /** Only the audit thread uses this. */
  private int checksUntilAudit;

  private volatile @Nullable SourceState committed;
  private volatile @Nullable SourceState published;
  private volatile PublishedMark mark;

  /** The commit that was published before the mark's. */
  private volatile long previousCommit;

  private volatile Map<Long, String> refusals;
  private volatile long lastFullCommit;
  private long publishedAtNanos;

  /**
   * The last commit that could not be published, because other tables in Hive have its names. A
   * later commit renames the views.
   */
  private long commitWithTakenNames;

  public Publisher(TaskContext tasks) {
    this.context = tasks.context();
    this.clock = context.clock();
    this.views = context.queryEngine().map(QueryEngine::openViews).orElse(NoViews.INSTANCE);
    this.marks = context.storage().marks();
    this.names = tasks.edits().naming();
    this.loop = tasks.loop();
    this.retry = context.newRetry("publishing to Hive");
    this.thread = loop.newWorker("publish", 1);
    // Reading the views takes a while, and must not hold up the blocks.
    this.auditThread = loop.newWorker("audit", 1);
    this.wake = thread.trigger(this::turn);
    this.announcer = new Announcer(views);
    this.publishedAtNanos = clock.nanos();
    this.mark = marks.published();
    this.refusals = marks.refusals();
    tasks.pending().completeThrough(mark.completeThroughMillis());
  }

  public void start() {
    thread.every(IDLE_TURN, this::turn);
    // If all sources of a process were audited at once, Hive would be slow for their blocks.
    long offset = new SplittableRandom(context.name().hashCode()).nextLong(AUDIT_SPREAD.toMillis());
    auditThread.repeat(FIRST_AUDIT.plusMillis(offset), this::check);
  }

  void offer(SourceState state) {
    committed = state;
    wake.run();
  }

  /**
   * Notes that a commit holds a full block, which means a backlog. Up to that commit, Hive is
   * updated at most once per block interval.
   */
  void expectFullBlock(long commit) {
    lastFullCommit = commit;
  }

  /** Notes that a commit has every transaction that the source committed before a time. */
  void completeThrough(long commit, long millis) {
    completeThrough.merge(commit, millis, Math::max);
  }

  /** Publishes and announces a commit without the usual delays, because a command waits for it. */
  void hurry(PublishedMark goal) {
    completeThrough(goal.commit(), goal.completeThroughMillis());
    awaitedCommit.accumulateAndGet(goal.commit(), Math::max);
    announcer.hurry(goal.completeThroughMillis());
    wake.run();
  }

  boolean reached(PublishedMark goal) {
    return reconcilesDone == reconcilesWanted.get()
        && publishedCommit() >= goal.commit()
        && Math.min(mark.completeThroughMillis(), announcer.announcedMillis())
            >= goal.completeThroughMillis();
  }

  Retry retry() {
    return retry;
  }

  /**
   * Returns the newest commit that both the views and the published mark in storage have reached.
   */
  long publishedCommit() {
    SourceState state = published;
    return state == null ? 0 : Math.min(state.commit(), mark.commit());
  }

  /** The result is empty until this owner has published. */
  public Optional<SourceState> published() {
    return Optional.ofNullable(published);
  }

  /** The result is empty until this owner has published. */
  public Optional<Status> status() {
    return Optional.ofNullable(committed).flatMap(this::statusOf);
  }

  /** Returns how far the tables of a state are published. That state may be the pending one. */
  public Optional<Status> statusOf(SourceState newest) {
    long millis = mark.completeThroughMillis();
    return published()
        .map(
            state ->
                Status.of(context.name(), Optional.empty(), newest, Optional.of(state), millis)
                    .withStaleViews(row -> refusals.get(row.id())));
  }

  /** Makes the next publish try again the tables that Hive has refused. */
  public void retryRefused() {
    if (!refusals.isEmpty()) {
      reconcilesWanted.incrementAndGet();
    }
  }

  /** Compares Hive with what was published now. The next publish repairs any difference. */
  public void auditNow() throws InterruptedException {
    auditThread.run(this::audit);
  }

  /** A query that began before a folder was retired may read it until the grace period is over. */
  @Override
  public Needs needs() {
    long horizon = clock.millis() - context.policy().merging().grace().toMillis();
    return new Needs(previousCommit, folder -> folder.unreadSinceMillis() > horizon);
  }

  /** Does as {@link Views#drop}. */
  public List<Folder> drop(List<Folder> folders) {
    return views.drop(folders);
  }

  private void turn() throws InterruptedException {
    retry.retryForever(this::catchUp);
    loop.wake();
  }

  private Duration check() {
    long began = clock.nanos();
    if (--checksUntilAudit <= 0 || !passes(views::cutLooksIntact)) {
      audit();
    }
    announcer.repeat();
    wake.run();
    return CHECK_EVERY.minus(clock.since(began));
  }

  private void audit() {
    checksUntilAudit = CHECKS_PER_AUDIT;
    if (!passes(views::looksIntact)) {
      reconcilesWanted.incrementAndGet();
    }
  }

  private static boolean passes(BooleanSupplier comparison) {
    try {
      return comparison.getAsBoolean();
    } catch (ComblineException e) {
      // Reconciling meets the same failure, and reports it.
      return false;
    }
  }

  private void catchUp() {
    SourceState state = committed;
    if (state == null || state.commit() == commitWithTakenNames || mayWait(state)) {
      return;
    }
    try {
      publish(state);
    } catch (NamesTakenException e) {
      commitWithTakenNames = state.commit();
      e.tableIds()
          .forEach(id -> loop.post(() -> names.renameOnConflict(state.table(id).orElseThrow())));
    }
  }

  private boolean mayWait(SourceState state) {
    return state.commit() <= lastFullCommit
        && !clock.hasElapsed(context.policy().blocks().interval(), publishedAtNanos)
        && publishedCommit() >= awaitedCommit.get();
  }

  private void publish(SourceState state) {
    SourceState before = published;
    boolean isNew = before == null || before.commit() != state.commit();
    long wanted = reconcilesWanted.get();
    if (wanted > reconcilesDone) {
      views.reconcile(state);
      announcer.repeat();
    } else if (isNew) {
      views.publish(state);
    }
    noteRefusals(state);
    published = state;
    publishedAtNanos = isNew ? clock.nanos() : publishedAtNanos;
    long millis =
        completeThrough.headMap(state.commit(), true).values().stream()
            .reduce(mark.completeThroughMillis(), Math::max);
    announcer.announceIfDue(state, millis);
    moveMark(new PublishedMark(state.commit(), millis));
    reconcilesDone = wanted;
    completeThrough
        .entrySet()
        .removeIf(one -> one.getKey() < state.commit() && one.getValue() <= millis);
  }

  private void moveMark(PublishedMark next) {
    if (!next.equals(mark)) {
      marks.savePublished(next);
      previousCommit = next.commit() > mark.commit() ? mark.commit() : previousCommit;
      mark = next;
    }
  }

  private void noteRefusals(SourceState state) {
    Map<Long, String> now = Map.copyOf(views.refusals());
    if (now.equals(refusals)) {
      return;
    }
    marks.saveRefusals(now);
    for (Table table : state.tables().values()) {
      String cause = now.get(table.id());
      if (cause != null && !cause.equals(refusals.get(table.id()))) {
        LOG.warn("{}: {} is stale in Hive: {}", context.name(), table.label(), cause);
      }
    }
    refusals = now;
    announcer.repeat();
  }

  public void close() {
    views.close();
  }
}
