package io.combline.engine.task;

import io.combline.core.util.Clock;
import io.combline.core.util.Threads;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs the engine on real threads, by the system's clock. */
public enum ThreadScheduler implements TaskScheduler {
  INSTANCE;

  @Override
  public Clock clock() {
    return Clock.SYSTEM;
  }

  @Override
  public TaskQueue newQueue(String name, int threads) {
    return new Pool(name, threads);
  }

  @Override
  public void await(CompletableFuture<?> future, Duration patience) throws InterruptedException {
    try {
      future.get(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException | CancellationException | TimeoutException ignored) {
      // The caller reads the outcome from the future.
    }
  }

  private static final class Pool implements TaskQueue {
    private final ScheduledThreadPoolExecutor executor;
    private volatile @Nullable Thread newest;

    Pool(String name, int threads) {
      ThreadFactory named = Threads.named(name);
      executor =
          new ScheduledThreadPoolExecutor(
              threads,
              body -> {
                Thread thread = named.newThread(body);
                newest = thread;
                return thread;
              },
              new ThreadPoolExecutor.DiscardPolicy());
      if (threads == UNBOUNDED) {
        executor.setKeepAliveTime(1, TimeUnit.SECONDS);
        executor.allowCoreThreadTimeOut(true);
      }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Tasks report their own failures.
    public void schedule(Duration delay, Runnable task) {
      executor.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean isCurrent() {
      return Thread.currentThread().equals(newest);
    }

    @Override
    public void close() {
      executor.shutdownNow();
    }

    @Override
    public boolean isClosed() {
      return executor.isShutdown();
    }

    @Override
    public void awaitEnd(Duration patience) {
      try {
        executor.awaitTermination(patience.toNanos(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
