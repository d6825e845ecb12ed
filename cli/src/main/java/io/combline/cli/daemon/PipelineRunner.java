package io.combline.cli.daemon;

import io.combline.cli.process.BackgroundThreads;
import io.combline.core.ComblineException;
import io.combline.core.spi.UnknownServerException;
import io.combline.core.util.Bugs;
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
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);
  private static final Duration WHILE_HELD = Duration.ofSeconds(5);
  private static final String JOB = "following the source";

  private final Pipeline pipeline;
  private final CountDownLatch closed = new CountDownLatch(1);

  private volatile boolean givenUp;

  PipelineRunner(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  Pipeline pipeline() {
    return pipeline;
  }

  /**
   * @param checked whether the source has just passed its check
   * @param fatal takes a fault of our own, which no retry cures
   */
  void start(boolean checked, Consumer<Throwable> fatal) {
    BackgroundThreads.start(
        pipeline.context().name(),
        () -> {
          try {
            follow(checked);
          } catch (RuntimeException | Error e) {
            if (closed.getCount() > 0) {
              String name = pipeline.context().name();
              ComblineException bug = Bugs.report(LOG::error, name, JOB, e);
              LOG.error("{}: stopped until `run` starts again. {}", name, bug.summary());
              pipeline.context().metrics().failed(JOB, bug);
              givenUp = true;
              fatal.accept(e);
            }
          }
        });
  }

  boolean hasGivenUp() {
    return givenUp;
  }

  private void follow(boolean checkedAtFirst) throws InterruptedException {
    String logged = "";
    for (boolean checked = checkedAtFirst; closed.getCount() > 0; checked = false) {
      Duration pause = AFTER_FAILURE;
      try {
        if (!checked) {
          pipeline.awaitFitSource();
          pipeline.context().metrics().recovered(JOB);
          logged = "";
        }
        pipeline.run();
      } catch (ComblineException e) {
        if (e.fault() == ComblineException.Fault.INTERNAL) {
          throw e;
        }
        pipeline.context().metrics().failed(JOB, e);
        pause = e instanceof UnknownServerException ? WHILE_HELD : AFTER_FAILURE;
        if (!e.getMessage().equals(logged)) {
          logged = e.getMessage();
          LOG.error(
              "{}: stopped; trying again every {} s. {}",
              pipeline.context().name(),
              pause.toSeconds(),
              logged);
        }
      }
      if (closed.await(pause.toSeconds(), TimeUnit.SECONDS)) {
        return;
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
