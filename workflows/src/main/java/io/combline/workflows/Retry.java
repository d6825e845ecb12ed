package io.combline.workflows;

import io.combline.core.ComblineException;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.IncompleteLogException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one place that decides between trying again and stopping: only outside failures wait. */
public final class Retry {
  private static final Logger LOG = LoggerFactory.getLogger(Retry.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

  /** An owner tries for ever, but a command that waits for it gives up after this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final String source;
  private final String job;
  private final Tally tally;
  private @Nullable ComblineException failure;
  private long failingSince;
  private long nextTry;
  private boolean triedSinceAsked;
  private Duration pause = FIRST_PAUSE;

  Retry(String source, String job, Tally tally) {
    this.source = source;
    this.job = job;
    this.tally = tally;
  }

  private static boolean mayHelp(ComblineException e) {
    // The owner stays while the log is incomplete, so that readers learn that every table is stale.
    return e instanceof IncompleteLogException
        || (e.fault() == ComblineException.Fault.OUTSIDE && !(e instanceof DeposedException));
  }

  /** Does the step unless it is too soon after a failure. Returns whether it was done. */
  public boolean attempt(Runnable step) {
    return attemptOn(
            () -> {
              step.run();
              return true;
            })
        .isPresent();
  }

  /** As {@link #attempt}. Empty if the step was not done. */
  public <T> Optional<T> attemptOn(Supplier<T> step) {
    if (!remainingPause().isZero()) {
      return Optional.empty();
    }
    try {
      T result = step.get();
      succeeded();
      return Optional.of(result);
    } catch (ComblineException e) {
      if (!mayHelp(e) || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      failed(e);
      return Optional.empty();
    }
  }

  /** Returns once the step is done. */
  public void insist(Runnable step) throws InterruptedException {
    while (!attempt(step)) {
      rest();
    }
  }

  public <T> T insistOn(Supplier<T> step) throws InterruptedException {
    Optional<T> result = attemptOn(step);
    for (; result.isEmpty(); result = attemptOn(step)) {
      rest();
    }
    return result.get();
  }

  public void rest() throws InterruptedException {
    Thread.sleep(remainingPause().toMillis() + 1);
  }

  /** For when someone waits: ends the pause, and makes the next ones short. */
  public synchronized void startAfresh() {
    nextTry = System.nanoTime();
    pause = FIRST_PAUSE.dividedBy(2);
    triedSinceAsked = false;
  }

  /** For when the job that failed is no longer wanted. */
  public synchronized void giveUp() {
    failure = null;
    tally.recovered(job);
  }

  public synchronized boolean failing() {
    return failure != null;
  }

  /** For commands that wait for the job: throws its failure once that has lasted too long. */
  public void throwIfHopeless() {
    lastingFailure()
        .ifPresent(
            lasting -> {
              throw lasting;
            });
  }

  /**
   * The failure, if it has lasted too long. Waiting does not correct a server's settings at all.
   */
  public synchronized Optional<ComblineException> lastingFailure() {
    boolean lasting =
        failure instanceof IncompleteLogException
            ? triedSinceAsked
            : System.nanoTime() - failingSince >= PATIENCE.toNanos();
    return Optional.ofNullable(failure).filter(unused -> lasting);
  }

  public synchronized Duration remainingPause() {
    return Duration.ofNanos(failure == null ? 0 : Math.max(0, nextTry - System.nanoTime()));
  }

  private synchronized void failed(ComblineException e) {
    long now = System.nanoTime();
    if (failure == null) {
      failingSince = now;
      pause = FIRST_PAUSE;
    } else {
      Duration doubled = pause.multipliedBy(2);
      pause = doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE;
    }
    failure = e;
    triedSinceAsked = true;
    nextTry = now + pause.toNanos();
    tally.failed(job, e);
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
      tally.recovered(job);
      failure = null;
    }
  }
}
