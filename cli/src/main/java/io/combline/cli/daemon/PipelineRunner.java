package io.combline.cli.daemon;

import io.combline.cli.process.BackgroundThreads;
import io.combline.core.ComblineException;
import io.combline.core.spi.UnknownServerException;
import io.combline.core.util.Backoff;
import io.combline.core.util.Bugs;
import io.combline.core.util.Clock;
import io.combline.engine.Pipeline;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one source's pipeline on a thread of its own, and starts it again after a failure. */
final class PipelineRunner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PipelineRunner.class);
  private static final Backoff.Rule AFTER_FAILURE = Backoff.Rule.fixed(Duration.ofSeconds(30));

  /** The pause is shorter while the source is held, so that {@code accept} takes effect soon. */
  private static final Backoff.Rule WHILE_HELD = Backoff.Rule.fixed(Duration.ofSeconds(5));

  /**
   * A source may pass its check and then stop again for the same cause. Its failure is forgotten
   * only after it has run for this long, or the health check would pass at each try.
   */
  private static final Duration PROVEN_AFTER = Duration.ofSeconds(10);

  private static final Duration REPORT_POLL = Duration.ofSeconds(1);
  private static final String JOB = "following the source";

  private final Pipeline pipeline;
  private final Backoff afterFailure = new Backoff(AFTER_FAILURE, Clock.SYSTEM);
  private final Backoff whileHeld = new Backoff(WHILE_HELD, Clock.SYSTEM);
  private final CountDownLatch closed = new CountDownLatch(1);

  private final FailureReporter reporter;

  /** When the pipeline began to run; empty while it is checked or waits for its next try. */
  private OptionalLong runningSinceNanos = OptionalLong.empty();

  private volatile boolean stoppedByBug;

  PipelineRunner(Pipeline pipeline) {
    this.pipeline = pipeline;
    this.reporter = new FailureReporter(pipeline);
  }

  Pipeline pipeline() {
    return pipeline;
  }

  /**
   * Starts the thread.
   *
   * @param checked whether the source has just passed its check, which is then not repeated
   * @param onBug is called with a bug in Combline, which no retry would cure
   */
  void start(boolean checked, Consumer<Throwable> onBug) {
    BackgroundThreads.start(pipeline.context().name() + "-errors", this::reportUntilClosed);
    BackgroundThreads.start(
        pipeline.context().name(),
        () -> {
          try {
            runUntilClosed(checked);
          } catch (RuntimeException | Error e) {
            if (closed.getCount() > 0) {
              String name = pipeline.context().name();
              ComblineException bug = Bugs.report(LOG::error, name, JOB, e);
              LOG.error("{}: stopped until `run` starts again. {}", name, bug.summary());
              noteStop(bug);
              reporter.update();
              stoppedByBug = true;
              onBug.accept(e);
            }
          }
        });
  }

  private void reportUntilClosed() throws InterruptedException {
    while (!closed.await(REPORT_POLL.toMillis(), TimeUnit.MILLISECONDS)) {
      forgetStopIfProven();
      reporter.update();
    }
  }

  private synchronized void noteStart(boolean mustProveItself) {
    runningSinceNanos = OptionalLong.of(Clock.SYSTEM.nanos());
    if (!mustProveItself) {
      pipeline.context().metrics().restarted();
    }
  }

  private synchronized void forgetStopIfProven() {
    if (runningSinceNanos.stream()
        .anyMatch(since -> Clock.SYSTEM.hasElapsed(PROVEN_AFTER, since))) {
      pipeline.context().metrics().restarted();
    }
  }

  /** Returns whether the pipeline had passed its check, and was running. */
  private synchronized boolean noteStop(ComblineException failure) {
    boolean wasRunning = runningSinceNanos.isPresent();
    runningSinceNanos = OptionalLong.empty();
    pipeline.context().metrics().stopped(JOB, failure);
    return wasRunning;
  }

  boolean isStoppedByBug() {
    return stoppedByBug;
  }

  private void runUntilClosed(boolean checkedAtFirst) throws InterruptedException {
    String lastLogged = "";
    boolean failedWhileRunning = false;
    for (boolean checked = checkedAtFirst; closed.getCount() > 0; checked = false) {

      try {
        if (!checked) {
          pipeline.awaitFitSource();
          lastLogged = "";
        }
        noteStart(failedWhileRunning);
        pipeline.run();
      } catch (ComblineException e) {
        if (e.fault() == ComblineException.Fault.INTERNAL) {
          throw e;
        }
        failedWhileRunning = noteStop(e);
        Duration pause = (e instanceof UnknownServerException ? whileHeld : afterFailure).failed();
        if (!e.getMessage().equals(lastLogged)) {
          lastLogged = e.getMessage();
          LOG.error(
              "{}: stopped; trying again every {} s. {}",
              pipeline.context().name(),
              pause.toSeconds(),
              lastLogged);
        }
        if (closed.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
          return;
        }
      }
    }
  }

  void stop() {
    closed.countDown();
    pipeline.stop();
  }

  @Override
  public void close() {
    stop();
    try {
      pipeline.close();
    } catch (ComblineException e) {
      LOG.debug("The owner failed as it was stopped", e);
    }
    reporter.close();
  }
}
