package io.combline.workflows.commit;

import io.combline.core.ComblineException;
import io.combline.core.model.PublishedMark;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.NamesTakenException;
import io.combline.core.spi.Views;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.workflows.Loop;
import io.combline.workflows.Retry;
import io.combline.workflows.Setup;
import io.combline.workflows.Status;
import io.combline.workflows.Workbench;
import io.combline.workflows.state.Naming;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the views at the newest committed state, on a thread of its own. */
final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  /** Hive cannot fence a deposed owner's last statement, so it is compared this often. */
  private static final Duration AUDIT_EVERY = Duration.ofSeconds(45);

  /** Readers are told the time at most this often, unless a command waits for it. */
  private static final long ANNOUNCE_EVERY_MILLIS = 10_000;

  /** What readers were last told. */
  private record Announcement(long seqno, List<?> states, long millis) {}

  private final String name;
  private final Views views;
  private final SourceFolder folder;
  private final Naming naming;
  private final Loop loop;
  private final Retry retry;
  private final Semaphore news = new Semaphore(0);

  /** By commit: the time through which the views are complete once it is published. */
  private final NavigableMap<Long, Long> completeThrough = new ConcurrentSkipListMap<>();

  private volatile @Nullable SourceState committed;
  private volatile @Nullable SourceState published;
  private volatile PublishedMark mark;
  private volatile long previousCommit;
  private volatile Map<Long, String> refusals;
  private volatile Announcement announced = new Announcement(-1, List.of(), 0);
  private final AtomicLong awaitedCommit = new AtomicLong();
  private final AtomicLong awaitedMillis = new AtomicLong();
  private final long intervalNanos;
  private volatile long fullCommit;
  private long publishedAt = System.nanoTime();
  private long refusedCommit;
  private final AtomicBoolean mendWanted = new AtomicBoolean(true);
  private final AtomicBoolean announcementWanted = new AtomicBoolean();

  Publisher(Views views, Workbench bench, Retry retry) {
    Setup setup = bench.setup();
    this.naming = bench.edits().naming();
    this.name = setup.name();
    this.views = views;
    this.folder = setup.folder();
    this.loop = bench.loop();
    this.retry = retry;
    this.intervalNanos = setup.policy().blocks().interval().toNanos();
    this.mark = new MarkFiles(folder).published();
    this.refusals = new MarkFiles(folder).refusals();
    bench.draft().completeThrough(mark.completeThroughMillis());
  }

  void offer(SourceState state) {
    committed = state;
    news.release();
  }

  /** Such a block is part of a backlog, and Hive is told of those only once in a block interval. */
  void expectFullBlock(long commit) {
    fullCommit = commit;
  }

  void completeThrough(long commit, long millis) {
    completeThrough.merge(commit, millis, Math::max);
  }

  /** For a commit that has every transaction before that time, and that a command waits for. */
  void hurry(PublishedMark goal) {
    completeThrough(goal.commit(), goal.completeThroughMillis());
    awaitedCommit.accumulateAndGet(goal.commit(), Math::max);
    awaitedMillis.accumulateAndGet(goal.completeThroughMillis(), Math::max);
    news.release();
  }

  boolean reached(PublishedMark goal) {
    return publishedCommit() >= goal.commit()
        && Math.min(mark.completeThroughMillis(), announced.millis())
            >= goal.completeThroughMillis();
  }

  Optional<Status> status() {
    long millis = mark.completeThroughMillis();
    return published()
        .map(
            state ->
                Status.of(
                        name,
                        Optional.empty(),
                        Objects.requireNonNullElse(committed, state),
                        Optional.of(state),
                        millis)
                    .withStaleViews(row -> refusals.get(row.id())));
  }

  void retryRefused() {
    if (!refusals.isEmpty()) {
      mendWanted.set(true);
    }
  }

  /** What readers see, and what status says of them, is at least this commit. */
  long publishedCommit() {
    SourceState state = published;
    return state == null ? 0 : Math.min(state.commit(), mark.commit());
  }

  Optional<SourceState> published() {
    return Optional.ofNullable(published);
  }

  /** The oldest commit that publishing may still ask for. */
  long oldestNeededCommit() {
    return previousCommit;
  }

  void run() throws InterruptedException {
    while (true) {
      if (news.tryAcquire(1, TimeUnit.SECONDS)) {
        news.drainPermits();
      }
      retry.insist(this::catchUp);
      loop.wake();
    }
  }

  /** For a thread of its own, since reading every view would hold up the blocks. */
  void audit() throws InterruptedException {
    long began = System.nanoTime();
    while (true) {
      TimeUnit.NANOSECONDS.sleep(began + AUDIT_EVERY.toNanos() - System.nanoTime());
      began = System.nanoTime();
      if (!looksIntact()) {
        mendWanted.set(true);
      }
      announcementWanted.set(true);
      news.release();
    }
  }

  private boolean looksIntact() {
    try {
      return views.looksIntact();
    } catch (ComblineException e) {
      // The mend meets the same failure, and reports it.
      return false;
    }
  }

  private void catchUp() {
    SourceState state = committed;
    if (state == null || state.commit() == refusedCommit) {
      return;
    }
    if (state.commit() <= fullCommit
        && System.nanoTime() - publishedAt < intervalNanos
        && publishedCommit() >= awaitedCommit.get()) {
      return;
    }
    try {
      publish(state);
    } catch (NamesTakenException e) {
      refusedCommit = state.commit();
      e.tableIds().forEach(id -> loop.post(() -> naming.giveWay(state.table(id).orElseThrow())));
    }
  }

  private void publish(SourceState state) {
    SourceState before = published;

    boolean fresh = before == null || before.commit() != state.commit();
    if (mendWanted.get()) {
      views.reconcile(state);
      mendWanted.set(false);
    } else if (fresh) {
      views.publish(state);
    }
    noteRefusals(state);
    published = state;
    publishedAt = fresh ? System.nanoTime() : publishedAt;
    long millis =
        completeThrough.headMap(state.commit(), true).values().stream()
            .reduce(mark.completeThroughMillis(), Math::max);
    announce(state, millis, announcementWanted.getAndSet(false));
    PublishedMark next = new PublishedMark(state.commit(), millis);
    if (!next.equals(mark)) {
      new MarkFiles(folder).savePublished(next);
      previousCommit = next.commit() > mark.commit() ? mark.commit() : previousCommit;
      mark = next;
    }
    completeThrough
        .entrySet()
        .removeIf(one -> one.getKey() < state.commit() && one.getValue() <= millis);
  }

  private void noteRefusals(SourceState state) {
    Map<Long, String> now = Map.copyOf(views.refusals());
    if (!now.equals(refusals)) {
      new MarkFiles(folder).saveRefusals(now);
      for (Table table : state.tables().values()) {
        String cause = now.get(table.id());
        if (cause != null && !cause.equals(refusals.get(table.id()))) {
          LOG.warn("{}: {} is stale in Hive: {}", name, table.label(), cause);
        }
      }
      refusals = now;
      announcementWanted.set(true);
    }
  }

  private void announce(SourceState state, long millis, boolean regardless) {
    List<?> states =
        state.sourceTables().stream()
            .map(
                table ->
                    Arrays.asList(
                        table.name(),
                        table.publishedName(),
                        table.state(),
                        table.reason(),
                        table.frozenAtMillis()))
            .toList();
    Announcement last = announced;
    boolean awaited = last.millis() < awaitedMillis.get() && millis >= awaitedMillis.get();
    boolean moved =
        state.seqno() != last.seqno() && millis - last.millis() >= ANNOUNCE_EVERY_MILLIS;
    if (regardless || awaited || moved || !states.equals(last.states())) {
      views.announce(state, millis);
      announced = new Announcement(state.seqno(), states, millis);
    }
  }
}
