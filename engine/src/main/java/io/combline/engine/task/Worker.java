package io.combline.engine.task;

import io.combline.core.util.Job;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The threads of one kind of job. With one thread, its jobs run one at a time and need no lock. */
public final class Worker {
  /** A job that has a result. */
  public interface Task<T> {
    T run() throws InterruptedException;
  }

  private final TaskScheduler scheduler;
  private final TaskScheduler.TaskQueue queue;
  private final Consumer<Throwable> failures;

  /**
   * @param failures takes the failure of any job that no caller waits for
   */
  public Worker(
      TaskScheduler scheduler, TaskScheduler.TaskQueue queue, Consumer<Throwable> failures) {
    this.scheduler = scheduler;
    this.queue = queue;
    this.failures = failures;
  }

  public void start(Job job) {
    startAfter(Duration.ZERO, job);
  }

  public void startAfter(Duration delay, Job job) {
    queue.schedule(delay, () -> run(job, failures));
  }

  private static void run(Job job, Consumer<Throwable> failures) {
    try {
      job.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | Error e) {
      failures.accept(e);
    }
  }

  /** Runs a job after a delay, and then again after each pause that it returns. */
  public void repeat(Duration delay, Task<Duration> job) {
    startAfter(delay, () -> repeat(job.run(), job));
  }

  /** Runs a job again and again, with the same pause before each run. */
  public void every(Duration pause, Job job) {
    repeat(
        pause,
        () -> {
          job.run();
          return pause;
        });
  }

  /** Returns a trigger that starts the job, unless the job is already waiting to start. */
  public Runnable trigger(Job job) {
    AtomicBoolean waiting = new AtomicBoolean();
    return () -> {
      if (waiting.compareAndSet(false, true)) {
        start(
            () -> {
              waiting.set(false);
              job.run();
            });
      }
    };
  }

  /** The future is never done if the worker is closed first. */
  public <T> CompletableFuture<T> submit(Task<T> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    queue.schedule(
        Duration.ZERO, () -> run(() -> result.complete(task.run()), result::completeExceptionally));
    return result;
  }

  /** Runs a task on this worker and waits for it. Its failure is the caller's. */
  public <T> T call(Task<T> task) throws InterruptedException {
    return scheduler.resultOf(submit(task));
  }

  /** Does as {@link #call}, for a job that has no result. */
  public void run(Job job) throws InterruptedException {
    call(
        () -> {
          job.run();
          return true;
        });
  }

  public boolean isClosed() {
    return queue.isClosed();
  }
}
