package io.combline.cli;

import io.combline.core.util.Clock;
import io.combline.engine.task.TaskScheduler;
import io.combline.engine.task.ThreadScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** Real threads on a clock that a test can set, and that may run faster than the system's. */
final class TestClock implements TaskScheduler, Clock {
  private final int speed;
  private final long startNanos = System.nanoTime();
  private volatile long millisAtStart;

  TestClock(Instant start) {
    this(start, 1);
  }

  TestClock(Instant start, int speed) {
    this.speed = speed;
    set(start);
  }

  /** Sets the wall clock. Timers do not notice. */
  void set(Instant now) {
    millisAtStart = now.toEpochMilli() - nanos() / 1_000_000;
  }

  @Override
  public long millis() {
    return millisAtStart + nanos() / 1_000_000;
  }

  @Override
  public long nanos() {
    return (System.nanoTime() - startNanos) * speed;
  }

  @Override
  public Clock clock() {
    return this;
  }

  @Override
  public void await(CompletableFuture<?> future, Duration patience) throws InterruptedException {
    ThreadScheduler.INSTANCE.await(future, patience.dividedBy(speed));
  }

  @Override
  public TaskQueue newQueue(String name, int threads) {
    TaskQueue real = ThreadScheduler.INSTANCE.newQueue(name, threads);
    return new TaskQueue() {
      @Override
      public void schedule(Duration delay, Runnable task) {
        real.schedule(delay.dividedBy(speed), task);
      }

      @Override
      public boolean isCurrent() {
        return real.isCurrent();
      }

      @Override
      public void close() {
        real.close();
      }

      @Override
      public boolean isClosed() {
        return real.isClosed();
      }

      @Override
      public void awaitEnd(Duration patience) {
        real.awaitEnd(patience);
      }
    };
  }
}
