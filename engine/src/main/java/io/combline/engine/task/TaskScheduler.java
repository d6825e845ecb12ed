package io.combline.engine.task;

import io.combline.core.util.Clock;
import io.combline.core.util.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The engine's only source of threads, of time and of waiting. A simulation replaces it, and then
 * decides alone in which order the engine's tasks run.
 */
public interface TaskScheduler {
  /** As a number of threads, this stands for as many as there are tasks. */
  int UNBOUNDED = Integer.MAX_VALUE;

  /** Tasks that share some threads. Tasks that are due at once start in the order they came. */
  interface TaskQueue {
    /** Does nothing once the queue is closed. The task must not throw. */
    void schedule(Duration delay, Runnable task);

    /**
     * Whether the caller runs on this queue's thread. It is valid only for a queue with one thread.
     */
    boolean isCurrent();

    /** Drops the tasks that have not started, and interrupts the others. */
    void close();

    boolean isClosed();

    /** After {@link #close}, waits that long at most for the running tasks to end. */
    void awaitEnd(Duration patience);
  }

  Clock clock();

  TaskQueue newQueue(String name, int threads);

  /** Waits until a future is done, but no longer than the patience. */
  void await(CompletableFuture<?> future, Duration patience) throws InterruptedException;

  /** Waits for a result from another task, and throws that task's failure as the caller's. */
  default <T> T resultOf(CompletableFuture<T> future) throws InterruptedException {
    while (!future.isDone()) {
      await(future, Duration.ofDays(1));
    }
    return Threads.resultOf(future);
  }

  default void sleep(Duration time) throws InterruptedException {
    await(new CompletableFuture<>(), time);
  }
}
