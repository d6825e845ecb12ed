package io.combline.workflows.copy;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Holds several threads together to a rate of rows. */
final class Throttle {
  /** A pause makes up for no more than this, so that no burst follows it. */
  private static final long SLACK_NANOS = Duration.ofMillis(20).toNanos();

  private final long nanosPerRow;
  private final AtomicLong paidUntil = new AtomicLong(System.nanoTime());

  Throttle(Optional<Long> rowsPerSecond) {
    nanosPerRow =
        rowsPerSecond.map(rate -> (Duration.ofSeconds(1).toNanos() + rate - 1) / rate).orElse(0L);
  }

  /** Waits until one more row may be read, or the thread is interrupted. */
  void pass() {
    if (nanosPerRow > 0) {
      LockSupport.parkNanos(delayAt(System.nanoTime()));
    }
  }

  long delayAt(long now) {
    return paidUntil.updateAndGet(paid -> Math.max(paid, now - SLACK_NANOS) + nanosPerRow) - now;
  }
}
