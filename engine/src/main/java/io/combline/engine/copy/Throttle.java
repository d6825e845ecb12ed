package io.combline.engine.copy;

import io.combline.engine.task.TaskScheduler;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Limits the rows per second that several threads read together. */
final class Throttle {
  /** At most this much unused time is made up for, so that no burst follows a pause. */
  private static final long SLACK_NANOS = Duration.ofMillis(20).toNanos();

  private final long nanosPerRow;
  private final TaskScheduler scheduler;
  private final AtomicLong paidUntil;

  Throttle(Optional<Long> rowsPerSecond, TaskScheduler scheduler) {
    this.scheduler = scheduler;
    this.paidUntil = new AtomicLong(scheduler.clock().nanos());
    nanosPerRow =
        rowsPerSecond.map(rate -> (Duration.ofSeconds(1).toNanos() + rate - 1) / rate).orElse(0L);
  }

  /** Waits until one more row may be read, or the thread is interrupted. */
  void pass() {
    long delay = nanosPerRow == 0 ? 0 : delayAt(scheduler.clock().nanos());
    if (delay > 0) {
      try {
        scheduler.sleep(Duration.ofNanos(delay));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  long delayAt(long now) {
    return paidUntil.updateAndGet(paid -> Math.max(paid, now - SLACK_NANOS) + nanosPerRow) - now;
  }
}
