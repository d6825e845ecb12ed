package io.combline.cli.monitor;

import io.combline.cli.output.Times;
import io.combline.cli.process.BackgroundThreads;
import io.combline.core.ComblineException;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import io.combline.engine.task.SourceMetrics;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls one source's status in the background, so that no HTTP request waits for a server. */
final class Sampler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
  private static final Duration POLL_AS_OWNER = Duration.ofSeconds(2);

  /** A standby polls less often, since it must read the status from storage. */
  private static final Duration POLL_AS_STANDBY = Duration.ofSeconds(10);

  private static final Duration RETENTION_EVERY = Duration.ofMinutes(1);
  private static final Duration HISTORY = Duration.ofHours(1);

  /** The lag at one moment. */
  record LagSample(long millis, double lagSeconds) {}

  private final Pipeline pipeline;
  private final Deque<LagSample> history = new ArrayDeque<>();
  private final List<Thread> threads;
  private volatile Status status;
  private volatile Optional<Duration> retention = Optional.empty();
  private volatile OptionalLong heldLogBytes = OptionalLong.empty();

  Sampler(Pipeline pipeline) {
    this.pipeline = pipeline;
    this.status = Status.none(name());
    this.threads =
        List.of(
            BackgroundThreads.start(name() + "-status", this::watchStatus),
            BackgroundThreads.start(name() + "-retention", this::watchRetention),
            BackgroundThreads.start(name() + "-held-log", this::watchHeldLog));
  }

  private void watchStatus() throws InterruptedException {
    while (true) {
      attempt(() -> status = pipeline.status());
      Times.lag(status).ifPresent(this::remember);
      Thread.sleep(
          (pipeline.isOwner() || status.position() == null ? POLL_AS_OWNER : POLL_AS_STANDBY)
              .toMillis());
    }
  }

  private void watchRetention() throws InterruptedException {
    while (true) {
      attempt(() -> retention = pipeline.context().source().retention());
      Thread.sleep(RETENTION_EVERY.toMillis());
    }
  }

  private void watchHeldLog() throws InterruptedException {
    while (true) {
      attempt(() -> heldLogBytes = pipeline.context().source().heldLogBytes());
      Thread.sleep(POLL_AS_STANDBY.toMillis());
    }
  }

  OptionalLong heldLogBytes() {
    return heldLogBytes;
  }

  private static void attempt(Runnable step) {
    try {
      step.run();
    } catch (ComblineException e) {
      LOG.debug("Polling failed, so the last value is kept", e);
    }
  }

  private synchronized void remember(Duration lag) {
    long now = System.currentTimeMillis();
    history.add(new LagSample(now, lag.toMillis() / 1000.0));
    history.removeIf(point -> point.millis() < now - HISTORY.toMillis());
  }

  synchronized List<LagSample> history() {
    return List.copyOf(history);
  }

  String name() {
    return pipeline.context().name();
  }

  Status status() {
    return status;
  }

  /**
   * Returns the failures that do not end by themselves, for which no lag is allowed. A paused
   * source has none.
   */
  List<String> stoppages() {
    return status.pause().isPresent() ? List.of() : metrics().stoppages();
  }

  SourceMetrics metrics() {
    return pipeline.context().metrics();
  }

  boolean isOwner() {
    return pipeline.isOwner();
  }

  /**
   * Returns how long Combline could stay stopped before the source purges log that it needs, if
   * that is known.
   */
  Optional<Duration> retentionLeft() {
    return retention.flatMap(kept -> Times.lag(status).map(kept::minus));
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }
}
