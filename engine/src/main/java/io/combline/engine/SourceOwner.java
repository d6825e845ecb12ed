package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Request;
import io.combline.core.model.Response;
import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.Lease;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.commit.Committer;
import io.combline.engine.commit.Publisher;
import io.combline.engine.context.SourceContext;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.maintenance.Housekeeping;
import io.combline.engine.replication.Repair;
import io.combline.engine.replication.Replicator;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.status.Status;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.Retry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs all jobs of one source while this process is its owner. At each turn of the {@link
 * EventLoop}, the {@link Replicator} reads some of the log into the pending commit, and then the
 * {@link Committer} commits that if it is due.
 */
final class SourceOwner implements EventLoop.Body {
  private static final Logger LOG = LoggerFactory.getLogger(SourceOwner.class);
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final Duration LAST_COMMIT_TIMEOUT = Duration.ofSeconds(20);

  private enum Phase {
    /** The first commit is under way. It holds nothing new, and fences the previous owner. */
    FENCING,
    WORKING,
    /** The last commit is under way. */
    STOPPING
  }

  private final SourceContext context;
  private final Lease lease;
  private final boolean continuous;
  private final EventLoop loop;
  private final PendingCommit pending;
  private final LogCapture capture;
  private final Publisher publisher;
  private final Committer committer;
  private final Replicator replicator;
  private final TargetAppliers targets;
  private final Housekeeping housekeeping;
  private final RequestServer requests;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile boolean stopRequested;
  private Phase phase = Phase.FENCING;

  /** The commit that ends the present phase. */
  private long awaitedCommit;

  private long stoppingSinceNanos;

  /**
   * @param continuous whether to follow the source and to merge without being asked
   */
  SourceOwner(
      SourceContext context,
      Lease lease,
      CommitWriter writer,
      SourceState start,
      boolean continuous) {
    TaskContext tasks = TaskContext.of(context, start);
    this.context = context;
    this.lease = lease;
    this.continuous = continuous;
    this.loop = tasks.loop();
    this.pending = tasks.pending();
    this.capture = new LogCapture(context, pending, tasks.edits());
    this.publisher = new Publisher(tasks);
    this.committer = new Committer(tasks, capture, writer, publisher);
    this.replicator = new Replicator(tasks, capture, committer, continuous);
    this.targets = new TargetAppliers(tasks, committer, replicator);
    this.housekeeping = Housekeeping.of(tasks, committer, publisher, replicator, targets);
    Repair repair = new Repair(tasks, capture, replicator);
    this.requests =
        new RequestServer(
            tasks,
            new RequestHandler(
                committer, publisher, replicator, targets, housekeeping, repair, continuous));
    this.awaitedCommit = pending.nextCommit();
  }

  void start() {
    Retry retry = context.newRetry("renewing the owner's lease");
    loop.newWorker("heartbeat", 1).every(HEARTBEAT, () -> beat(retry));
    publisher.start();
    loop.start(this);
  }

  private void beat(Retry retry) throws InterruptedException {
    retry.retryForever(lease::renew);
    if (!stopRequested && retry.retryForeverOn(context.storage().pauseFlag()::read).isPresent()) {
      stop();
    }
  }

  @Override
  public boolean turn() {
    if (stopRequested && phase != Phase.STOPPING) {
      replicator.close();
      awaitedCommit = committer.flush();
      stoppingSinceNanos = context.clock().nanos();
      phase = Phase.STOPPING;
    }
    return switch (phase) {
      case FENCING -> fence();
      case WORKING -> work();
      case STOPPING -> finish();
    };
  }

  private boolean fence() {
    boolean fenced = committer.committed() >= awaitedCommit;
    committer.advance();
    if (fenced) {
      phase = Phase.WORKING;
      requests.open();
      if (continuous) {
        targets.startTimers();
        housekeeping.startTimers();
      }
    } else if (!continuous) {
      committer.throwIfTimedOut();
    }
    return fenced;
  }

  private boolean work() {
    boolean busy = replicator.advance();
    committer.advance();
    return busy;
  }

  private boolean finish() {
    if (!committer.isFinishedOrFailing(awaitedCommit)
        && !context.clock().hasElapsed(LAST_COMMIT_TIMEOUT, stoppingSinceNanos)) {
      committer.advance();
      return false;
    }
    if (committer.committed() < awaitedCommit) {
      LOG.warn(
          "{}: the last block could not be committed. The next start reads its changes again.",
          context.name());
    }
    loop.stop();
    return false;
  }

  @Override
  public void ended(@Nullable Throwable failure) {
    try {
      release();
    } catch (RuntimeException | Error e) {
      ended.completeExceptionally(e);
    }
    if (failure == null) {
      ended.complete(true);
    } else {
      ended.completeExceptionally(failure);
    }
  }

  private void release() {
    requests.close();
    replicator.close();
    housekeeping.maintenance().cancel();
    targets.cancel();
    loop.closeWorkers();
    pending.block().close();
    publisher.close();
    context.metrics().recoveredAll();
    try {
      lease.release();
    } catch (ComblineException e) {
      LOG.debug("The owner file stays, and the next owner will wait five seconds", e);
    }
  }

  /** This future is done when the owner has stopped, with the failure that stopped it, if any. */
  CompletableFuture<Boolean> whenEnded() {
    return ended;
  }

  Optional<Status> status() {
    return publisher.status().map(status -> status.withTargets(targets.marks()));
  }

  Optional<SourceState> published() {
    return publisher.published();
  }

  /** The future is never done if the owner ends first. */
  CompletableFuture<Response> submit(Request request) {
    return requests.submit(request);
  }

  /** Makes the owner commit what it has read, and then end. Any thread may call it. */
  void stop() {
    stopRequested = true;
    capture.stop();
    loop.wake();
  }
}
