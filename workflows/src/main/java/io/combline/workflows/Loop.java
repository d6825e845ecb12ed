package io.combline.workflows;

import io.combline.core.ComblineException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The way into the owner's thread, which alone touches the {@link Draft}, and only between
 * transactions. The threads of its pools hand it steps and wait for its conditions; they are
 * interrupted when it ends.
 */
public final class Loop {
  /** The body of a thread. */
  public interface Job {
    void run() throws InterruptedException;
  }

  private record Waiter(
      BooleanSupplier condition, Runnable otherwise, CompletableFuture<Boolean> met) {}

  private final String name;
  private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private final List<ExecutorService> pools = new ArrayList<>();

  Loop(String name) {
    this.name = name;
  }

  public void post(Runnable step) {
    steps.add(step);
  }

  /** Makes the owner look at its conditions now. */
  public void wake() {
    post(() -> {});
  }

  /** Runs a step in the owner's thread. Its failure is the caller's. */
  public <T> T call(Supplier<T> step) throws InterruptedException {
    return valueOf(CompletableFuture.supplyAsync(step, this::post));
  }

  public void run(Runnable step) throws InterruptedException {
    call(
        () -> {
          step.run();
          return true;
        });
  }

  /**
   * Waits until a condition holds in the owner's thread.
   *
   * @param otherwise runs whenever it does not, and may throw to end the wait
   */
  public void await(BooleanSupplier condition, Runnable otherwise) throws InterruptedException {
    Waiter waiter = new Waiter(condition, otherwise, new CompletableFuture<>());
    post(() -> waiters.add(waiter));
    valueOf(waiter.met());
  }

  public static <T> T valueOf(Future<T> future) throws InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  /** For the owner's thread: runs the steps that are there, or come within the wait. */
  void turn(Duration wait) throws InterruptedException {
    Runnable step = steps.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
    for (; step != null; step = steps.poll()) {
      step.run();
    }
    waiters.removeIf(Loop::settle);
  }

  private static boolean settle(Waiter waiter) {
    try {
      if (waiter.condition().getAsBoolean()) {
        return waiter.met().complete(true);
      }
      waiter.otherwise().run();
      return false;
    } catch (ComblineException e) {
      return waiter.met().completeExceptionally(e);
    }
  }

  /** Threads that end with the owner. Zero threads means as many as are needed. */
  public synchronized ExecutorService pool(String job, int threads) {
    ThreadFactory factory =
        body -> {
          Thread thread = new Thread(body, name + "-" + job);
          thread.setDaemon(true);
          return thread;
        };
    ExecutorService pool =
        threads == 0
            ? Executors.newCachedThreadPool(factory)
            : Executors.newFixedThreadPool(threads, factory);
    pools.add(pool);
    return pool;
  }

  /** Runs a job whose failure stops the owner. */
  public void start(ExecutorService pool, Job job) {
    pool.execute(
        () -> {
          try {
            job.run();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          } catch (RuntimeException | Error e) {
            post(
                () -> {
                  throw e;
                });
          }
        });
  }

  public void start(String job, Job body) {
    start(pool(job, 1), body);
  }

  /** Interrupts every thread, and gives them a moment to let go of their files. */
  synchronized void close() throws InterruptedException {
    pools.forEach(ExecutorService::shutdownNow);
    long deadline = System.nanoTime() + Duration.ofSeconds(2).toNanos();
    for (ExecutorService pool : pools) {
      pool.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }
}
