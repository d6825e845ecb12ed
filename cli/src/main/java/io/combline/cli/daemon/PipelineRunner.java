package io.combline.cli.daemon;

import io.combline.cli.process.BackgroundThreads;
import io.combline.core.ComblineException;
import io.combline.core.spi.UnknownServerException;
import io.combline.core.util.Backoff;
import io.combline.core.util.Bugs;
import io.combline.core.util.Clock;
import io.combline.engine.Pipeline;
import java.time.Duration;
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

  private static final String JOB = "following the source";

  private final Pipeline pipeline;
  private final Backoff afterFailure = new Backoff(AFTER_FAILURE, Clock.SYSTEM);
  private final Backoff whileHeld = new Backoff(WHILE_HELD, Clock.SYSTEM);
  private final CountDownLatch closed = new CountDownLatch(1);

  private volatile boolean stoppedByBug;

  PipelineRunner(Pipeline pipeline) {
    this.pipeline = pipeline;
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
              pipeline.context().metrics().failed(JOB, bug);
              stoppedByBug = true;
              onBug.accept(e);
            }
          }
        });
  }

  boolean isStoppedByBug() {
    return stoppedByBug;
  }

  private void runUntilClosed(boolean checkedAtFirst) throws InterruptedException {
    String lastLogged = "";
    for (boolean checked = checkedAtFirst; closed.getCount() > 0; checked = false) {

      try {
        if (!checked) {
          pipeline.awaitFitSource();
          pipeline.context().metrics().recovered(JOB);
          lastLogged = "";
        }
        pipeline.run();
      } catch (ComblineException e) {
        if (e.fault() == ComblineException.Fault.INTERNAL) {
          throw e;
        }
        pipeline.context().metrics().failed(JOB, e);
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
  }
}
