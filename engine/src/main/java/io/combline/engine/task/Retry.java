package io.combline.engine.task;

import io.combline.core.ComblineException;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.IncompleteLogException;
import io.combline.core.util.Backoff;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides for one job between trying again and stopping. Only a failure that waiting may cure is
 * tried again, after a pause that grows. Any other failure is thrown.
 */
public final class Retry {
  private static final Logger LOG = LoggerFactory.getLogger(Retry.class);
  private static final Backoff.Rule PAUSES =
      Backoff.Rule.doubling(Duration.ofMillis(500), Duration.ofSeconds(15));

  /** An owner tries for ever, but a command that waits for it gives up after this long. */
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final String source;
  private final String job;
  private final SourceMetrics metrics;
  private final TaskScheduler scheduler;
  private final Backoff backoff;
  private @Nullable ComblineException failure;
  private long failingSinceNanos;
  private boolean triedSinceReset;

  /**
   * @param job names it in the log, such as "reading the source"
   */
  public Retry(String source, String job, SourceMetrics metrics, TaskScheduler scheduler) {
    this.source = source;
    this.job = job;
    this.metrics = metrics;
    this.scheduler = scheduler;
    this.backoff = new Backoff(PAUSES, scheduler.clock());
  }

  private static boolean isRetriable(ComblineException e) {
    // The owner stays while the log is incomplete, so that readers learn that every table is stale.
    return e instanceof IncompleteLogException
        || (e.fault() == ComblineException.Fault.OUTSIDE && !(e instanceof DeposedException));
  }

  /** Does the step, unless it is too soon after a failure. Returns whether it was done. */
  public boolean attempt(Runnable step) {
    if (!backoff.hasElapsed()) {
      return false;
    }
    try {
      step.run();
      succeeded();
      return true;
    } catch (ComblineException e) {
      if (!isRetriable(e) || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      failed(e);
      return false;
    }
  }

  /** Does as {@link #attempt}. The result is empty if the step was not done. */
  public <T> Optional<T> attemptOn(Supplier<T> step) {
    AtomicReference<T> result = new AtomicReference<>();
    return attempt(() -> result.set(step.get()))
        ? Optional.of(Objects.requireNonNull(result.get()))
        : Optional.empty();
  }

  /** Returns once the step is done. */
  public void retryForever(Runnable step) throws InterruptedException {
    while (!attempt(step)) {
      awaitNextTry();
    }
  }

  public <T> T retryForeverOn(Supplier<T> step) throws InterruptedException {
    Optional<T> result = attemptOn(step);
    for (; result.isEmpty(); result = attemptOn(step)) {
      awaitNextTry();
    }
    return result.get();
  }

  public void awaitNextTry() throws InterruptedException {
    scheduler.sleep(remainingPause());
  }

  public Duration remainingPause() {
    return backoff.remaining();
  }

  /** Ends the pause and makes the next ones short, because a command has begun to wait. */
  public synchronized void resetBackoff() {
    backoff.reset();
    triedSinceReset = false;
  }

  /** Forgets the failure of a job that is no longer wanted. */
  public synchronized void giveUp() {
    failure = null;
    backoff.reset();
    metrics.recovered(job);
  }

  public synchronized boolean failing() {
    return failure != null;
  }

  /** A command that waits for the job calls this, so that it does not wait for ever. */
  public void throwIfTimedOut() {
    Optional<ComblineException> lasting = lastingFailure();
    if (lasting.isPresent()) {
      throw lasting.get();
    }
  }

  /**
   * Returns the failure if it has lasted too long. Waiting does not correct the settings of a
   * server whose log is incomplete, so for that failure one try is enough.
   */
  public synchronized Optional<ComblineException> lastingFailure() {
    boolean lasting =
        failure instanceof IncompleteLogException
            ? triedSinceReset
            : scheduler.clock().hasElapsed(TIMEOUT, failingSinceNanos);
    return Optional.ofNullable(failure).filter(unused -> lasting);
  }

  private synchronized void failed(ComblineException e) {
    if (failure == null) {
      failingSinceNanos = scheduler.clock().nanos();
    }
    Duration pause = backoff.failed();
    failure = e;
    triedSinceReset = true;
    metrics.failed(job, e);
    LOG.warn(
        "{}: {} failed; trying again in {} s. {}",
        source,
        job,
        pause.toMillis() / 1000.0,
        e instanceof IncompleteLogException ? e.getMessage() : e.summary());
    LOG.debug("The failure", e);
  }

  private synchronized void succeeded() {
    if (failure != null) {
      LOG.info("{}: {} works again.", source, job);
      giveUp();
    }
  }
}
