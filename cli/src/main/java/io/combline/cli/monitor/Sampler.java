package io.combline.cli.monitor;

import io.combline.cli.output.SourceReport;
import io.combline.cli.output.Times;
import io.combline.cli.process.BackgroundThreads;
import io.combline.core.ComblineException;
import io.combline.core.model.FailureReport;
import io.combline.core.model.JobFailure;
import io.combline.core.model.SourceState;
import io.combline.core.spi.SourceStorage;
import io.combline.core.util.ThisProcess;
import io.combline.engine.Pipeline;
import io.combline.engine.context.SourceContext;
import io.combline.engine.status.Status;
import io.combline.engine.task.SourceMetrics;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls one source's status in the background, so that no HTTP request waits for a server. */
final class Sampler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
  private static final Duration POLL_AS_OWNER = Duration.ofSeconds(2);

  /** A standby polls less often, since it must read the status from storage. */
  private static final Duration POLL_AS_STANDBY = Duration.ofSeconds(10);

  private static final Duration RETENTION_EVERY = Duration.ofMinutes(1);
  private static final Duration HELD_LOG_EVERY = Duration.ofSeconds(10);
  private static final Duration HISTORY = Duration.ofHours(1);

  /** The lag at one moment. */
  record LagSample(long millis, double lagSeconds) {}

  /**
   * All that the metrics have of a source.
   *
   * @param retentionLeft how long Combline could stay stopped before the source purges log that it
   *     needs, if that is known
   */
  record Sample(
      SourceReport report,
      SourceMetrics metrics,
      boolean isOwner,
      Optional<Duration> retentionLeft) {}

  /** By table id, when each stale table was last seen not to be. */
  private final Map<Long, Long> lastSeenWell = new ConcurrentHashMap<>();

  private final Deque<LagSample> history = new ArrayDeque<>();
  private final List<Thread> threads;
  private volatile Pipeline pipeline;
  private volatile Status status;
  private volatile Optional<SourceState> stored = Optional.empty();
  private volatile Optional<String> storedOwner = Optional.empty();
  private volatile Optional<FailureReport> storedFailures = Optional.empty();
  private volatile Map<Long, String> mergeErrors = Map.of();
  private long polledAtMillis;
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
      attempt(this::poll);
      Times.lag(status).ifPresent(this::remember);
      boolean often = pipeline.isOwner() || status.position() == null;
      // A standby that becomes the owner must not show its old status for the rest of its pause.
      for (long waited = 0;
          waited < (often ? POLL_AS_OWNER : POLL_AS_STANDBY).toMillis()
              && (often || !pipeline.isOwner());
          waited += POLL_AS_OWNER.toMillis()) {
        Thread.sleep(POLL_AS_OWNER.toMillis());
      }
    }
  }

  private void poll() {
    SourceStorage storage = pipeline.context().storage();
    Status now = pipeline.status();
    Set<Long> stale =
        now.tables().stream()
            .filter(Status.Row::stale)
            .map(Status.Row::id)
            .collect(Collectors.toSet());
    lastSeenWell.keySet().retainAll(stale);
    stale.forEach(id -> lastSeenWell.putIfAbsent(id, polledAtMillis));
    polledAtMillis = System.currentTimeMillis();
    status = now;
    stored = pipeline.published();
    mergeErrors = stored.map(storage.marks().mergeFailures()::causes).orElse(Map.of());
    storedOwner = pipeline.isOwner() ? Optional.empty() : storage.activity().owner();
    storedFailures = storage.activity().lastFailures();
  }

  /** Goes on with the pipeline that an edit of the config has put in the old one's place. */
  void follow(Pipeline current) {
    pipeline = current;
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
      Thread.sleep(HELD_LOG_EVERY.toMillis());
    }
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

  long lastSeenWell(Status.Row row) {
    return lastSeenWell.getOrDefault(row.id(), 0L);
  }

  Sample sample() {
    SourceContext context = pipeline.context();
    boolean isOwner = pipeline.isOwner();
    SourceReport report =
        new SourceReport(
            status,
            stored,
            context.policy(),
            isOwner ? Optional.of(ThisProcess.NAME) : storedOwner,
            lastFailures(context.metrics().failures(), isOwner),
            mergeErrors,
            heldLogBytes);
    return new Sample(
        report,
        context.metrics(),
        isOwner,
        retention.flatMap(kept -> Times.lag(status).map(kept::minus)));
  }

  /** Our own failures are newer than the stored report, and are known while the storage is down. */
  private Optional<FailureReport> lastFailures(List<JobFailure> own, boolean isOwner) {
    if (own.isEmpty()) {
      return storedFailures.map(report -> isOwner ? report.asEnded() : report);
    }
    return Optional.of(FailureReport.of(own, storedFailures, System.currentTimeMillis()));
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }
}
