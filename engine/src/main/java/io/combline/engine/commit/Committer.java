package io.combline.engine.commit;

import io.combline.core.model.PublishedMark;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Block;
import io.combline.core.spi.CommitWriter;
import io.combline.core.util.Clock;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.context.Policy;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.Retry;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when the {@link PendingCommit} is sealed, and has the {@link CommitWriter} write it on
 * the commit thread while the next block fills. The writer is hdfs-writer's {@code ManifestWriter},
 * which is next in a change's way. Each committed state then goes to the {@link Publisher}.
 */
public final class Committer {
  /** A committed state, and a time before which it has every transaction of the source. */
  public record Committed(SourceState state, long completeThroughMillis) {}

  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  /** A block stops growing at this size, even in a backlog. */
  private static final long FULL_BYTES = 64L << 20;

  /** While no selected table changes, the log position is saved once in this many intervals. */
  private static final int IDLE_INTERVALS = 6;

  /** The edits of this much time share a commit, so that many small copies or merges cost few. */
  private static final Duration BETWEEN_EDITS = Duration.ofMillis(500);

  private final String name;
  private final PendingCommit pending;
  private final EventLoop loop;
  private final Clock clock;
  private final Policy.Blocks policy;
  private final SourceMetrics metrics;
  private final LogCapture capture;
  private final CommitWriter writer;
  private final Publisher publisher;
  private final Worker thread;
  private final Retry retry;
  private volatile SourceState committed;
  private volatile Committed latest;
  private Committed lastSealed;

  /** This commit is sealed as soon as the one before it is written. */
  private long wantedCommit;

  /** When the pending commit first had something to commit; empty until it has. */
  private OptionalLong changedAtNanos = OptionalLong.empty();

  private long sealedAtNanos;
  private long seenPublished;

  public Committer(
      TaskContext tasks, LogCapture capture, CommitWriter writer, Publisher publisher) {
    this.name = tasks.context().name();
    this.pending = tasks.pending();
    this.loop = tasks.loop();
    this.clock = tasks.context().clock();
    this.policy = tasks.context().policy().blocks();
    this.metrics = tasks.context().metrics();
    this.capture = capture;
    this.writer = writer;
    this.publisher = publisher;
    this.thread = loop.newWorker("commit", 1);
    this.retry = tasks.context().newRetry("committing");
    this.committed = pending.sealed();
    this.lastSealed = new Committed(committed, pending.completeThroughMillis());
    this.latest = lastSealed;
    this.sealedAtNanos = clock.nanos();
    // The first commit is made even if nothing is new, because it fences the previous owner.
    this.wantedCommit = pending.nextCommit();
  }

  /** Seals the pending commit if it is due and the one before it is written. */
  public void advance() {
    noticePublished();
    noticeCommitted();
    capture.numberHistoryEvents();
    if (changedAtNanos.isEmpty() && hasChanges()) {
      changedAtNanos = OptionalLong.of(clock.nanos());
    }
    if (committed() == pending.sealed().commit() && isDue()) {
      if (isFull()) {
        publisher.expectFullBlock(pending.nextCommit());
      }
      PendingCommit.Sealed sealed = pending.seal(capture.position(), clock.millis());
      changedAtNanos = OptionalLong.empty();
      sealedAtNanos = clock.nanos();
      noteSealedIsComplete();
      thread.start(() -> write(sealed));
    } else if (pending.block().lines() == 0 && !pending.edited()) {
      noteSealedIsComplete();
    }
  }

  private void write(PendingCommit.Sealed sealed) throws InterruptedException {
    try (Block unused = sealed.block()) {
      retry.retryForever(() -> writer.commit(sealed.state(), sealed.files()));
    }
    metrics.committed(committed, sealed.state(), sealed.files().values());
    TableEvents.between(committed, sealed.state()).forEach(line -> LOG.info("{}: {}", name, line));
    committed = sealed.state();
    sealed.written().complete(true);
    publisher.offer(sealed.state());
    loop.wake();
  }

  private boolean hasChanges() {
    return pending.edited()
        || pending.block().lines() > 0
        || !capture.position().equals(pending.sealed().position());
  }

  private boolean isDue() {
    Block block = pending.block();
    // Each transaction has one line of its own, which is no change of a table.
    long changes = block.lines() - (block.seqno() - pending.sealed().seqno());
    Duration interval =
        policy.interval().multipliedBy(block.lines() > 0 || pending.edited() ? 1 : IDLE_INTERVALS);
    return wantedCommit > pending.sealed().commit()
        || isFull()
        || (changedAtNanos.isPresent() && clock.hasElapsed(interval, changedAtNanos.getAsLong()))
        || (!capture.inBacklog() && (editsAreDue() || changes >= policy.rows()));
  }

  private boolean editsAreDue() {
    return pending.edited() && clock.hasElapsed(BETWEEN_EDITS, sealedAtNanos);
  }

  /** Whether the block must be written before more of the log is read. */
  public boolean isFull() {
    return pending.block().bytes() >= FULL_BYTES;
  }

  /** The last sealed state has all that was read, so it is complete through the same time. */
  private void noteSealedIsComplete() {
    lastSealed = new Committed(pending.sealed(), pending.completeThroughMillis());
    publisher.completeThrough(pending.sealed().commit(), pending.completeThroughMillis());
  }

  private void noticeCommitted() {
    SourceState state = committed;
    long millis =
        lastSealed.state().commit() == state.commit() ? lastSealed.completeThroughMillis() : 0;
    latest = new Committed(state, Math.max(latest.completeThroughMillis(), millis));
  }

  private void noticePublished() {
    long commit = publisher.publishedCommit();
    if (commit > seenPublished) {
      seenPublished = commit;
      pending.startGracePeriods(commit, clock.millis());
    }
  }

  /** Has everything that is pending committed soon, and returns the commit that will hold it. */
  public long flush() {
    wantedCommit =
        hasChanges() ? pending.nextCommit() : Math.max(wantedCommit, pending.sealed().commit());
    return wantedCommit;
  }

  /** Has the whole state committed soon, so that it needs no earlier manifest. */
  public void checkpoint() {
    writer.requestCheckpoint();
    wantedCommit = pending.nextCommit();
  }

  /** The number of the last commit that is in storage. */
  public long committed() {
    return committed.commit();
  }

  public SourceState committedState() {
    return committed;
  }

  /** The last committed state that the owner's thread has noticed, with its time. */
  public Committed latest() {
    return latest;
  }

  /** Returns once storage has everything that is pending now. */
  public void awaitCommitted() throws InterruptedException {
    long commit = loop.call(this::flush);
    loop.await(() -> committed() >= commit, retry::throwIfTimedOut);
  }

  /** Returns once readers see everything that is pending now. */
  public void awaitPublished() throws InterruptedException {
    PublishedMark goal =
        loop.call(() -> new PublishedMark(flush(), pending.completeThroughMillis()));
    publisher.hurry(goal);
    loop.await(() -> publisher.reached(goal), this::throwIfTimedOut);
    loop.run(
        () -> {
          noticePublished();
          noticeCommitted();
          long millis = Math.max(latest.completeThroughMillis(), goal.completeThroughMillis());
          latest = new Committed(latest.state(), millis);
        });
  }

  /** Throws if committing or publishing has failed for longer than a command should wait. */
  public void throwIfTimedOut() {
    retry.throwIfTimedOut();
    publisher.retry().throwIfTimedOut();
  }

  /**
   * Whether a shutdown may stop waiting: the commit is written and published, or one of those steps
   * is failing.
   */
  public boolean isFinishedOrFailing(long commit) {
    return retry.failing()
        || (committed() >= commit
            && (publisher.retry().failing() || publisher.publishedCommit() >= commit));
  }
}
