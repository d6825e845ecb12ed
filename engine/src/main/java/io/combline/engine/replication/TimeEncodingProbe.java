package io.combline.engine.replication;

import io.combline.core.ComblineException;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.QueryEngine;
import io.combline.core.util.Clock;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks Hive how parts should hold dates and times. It does so on a thread of its own, since the log
 * is read while Hive is down.
 */
final class TimeEncodingProbe {
  private static final Logger LOG = LoggerFactory.getLogger(TimeEncodingProbe.class);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofSeconds(30);

  private final EventLoop loop;
  private final Clock clock;
  private final long startedNanos;
  private final AtomicReference<@Nullable TimeEncoding> answer = new AtomicReference<>();
  private volatile boolean asked;

  private TimeEncodingProbe(TaskContext tasks) {
    this.loop = tasks.loop();
    this.clock = tasks.context().clock();
    this.startedNanos = clock.nanos();
  }

  static TimeEncodingProbe start(TaskContext tasks) {
    TimeEncodingProbe probe = new TimeEncodingProbe(tasks);
    Optional<QueryEngine> hive = tasks.context().queryEngine();
    if (hive.isPresent()) {
      Worker worker = tasks.loop().newWorker("probe", 1);
      worker.start(() -> probe.ask(hive.get(), worker));
    } else {
      probe.asked = true;
    }
    return probe;
  }

  private void ask(QueryEngine hive, Worker worker) {
    try {
      answer.set(hive.timeEncoding());
    } catch (ComblineException e) {
      LOG.debug("Hive's version is not known yet. Publishing reports the cause", e);
      worker.startAfter(PAUSE, () -> ask(hive, worker));
    }
    asked = true;
    loop.wake();
  }

  /** Whether to wait for the answer, without which a new table may have to be rewritten. */
  boolean isWorthWaitingFor() {
    return !asked && !clock.hasElapsed(LONGEST_WAIT, startedNanos);
  }

  /** Returns the answer, but only once. */
  Optional<TimeEncoding> takeAnswer() {
    return Optional.ofNullable(answer.getAndSet(null));
  }
}
