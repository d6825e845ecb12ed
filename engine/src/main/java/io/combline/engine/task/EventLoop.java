package io.combline.engine.task;

import io.combline.core.ComblineException;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The owner's thread, which alone may touch the pending commit. It takes turns, and each turn ends
 * between two of the source's transactions. Other threads hand it steps, which run at the start of
 * the next turn. The loop also makes the owner's other {@link Worker}s, and ends them with itself.
 */
public final class EventLoop {
  /** While nothing happens, a turn is taken this often. */
  private static final Duration IDLE_TURN = Duration.ofMillis(50);

  /** The other workers get this long to let go of their files when the loop ends. */
  private static final Duration CLOSING = Duration.ofSeconds(2);

  /** What the owner's thread does. */
  public interface Body {
    /** Takes one turn, and returns whether the next should follow at once. */
    boolean turn();

    /**
     * Runs once, when the loop has ended.
     *
     * @param failure what ended it; null after {@link EventLoop#stop}
     */
    void ended(@Nullable Throwable failure);
  }

  private record Waiter(
      BooleanSupplier condition, Runnable otherwise, CompletableFuture<Boolean> met) {}

  private final String name;
  private final TaskScheduler scheduler;
  private final TaskScheduler.TaskQueue ownThread;
  private final Worker owner;
  private final Runnable nextTurn;
  private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private final List<TaskScheduler.TaskQueue> otherThreads = new CopyOnWriteArrayList<>();
  private volatile @Nullable Body body;
  private boolean stopped;

  public EventLoop(String name, TaskScheduler scheduler) {
    this.name = name;
    this.scheduler = scheduler;
    this.ownThread = scheduler.newQueue(name + "-owner", 1);
    this.owner = new Worker(scheduler, ownThread, this::end);
    this.nextTurn = owner.trigger(this::turn);
  }

  /** Starts the turns. From now on, only the owner's thread may touch the pending commit. */
  public void start(Body newBody) {
    body = newBody;
    owner.every(IDLE_TURN, this::turn);
    wake();
  }

  /** Throws unless the caller may touch the pending commit. */
  public void requireOwnerThread() {
    if (!ownThread.isCurrent() && body != null) {
      throw new IllegalStateException(
          "Only the owner's thread may touch the pending commit of " + name);
    }
  }

  private void turn() {
    Body started = body;
    if (started == null) {
      return;
    }
    for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
      step.run();
    }
    waiters.removeIf(EventLoop::isOver);
    boolean busy = started.turn();
    waiters.removeIf(EventLoop::isOver);
    if (stopped) {
      end(null);
    } else if (busy) {
      wake();
    }
  }

  private static boolean isOver(Waiter waiter) {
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

  /** Ends the loop after the present turn. */
  public void stop() {
    requireOwnerThread();
    stopped = true;
  }

  private void end(@Nullable Throwable failure) {
    try {
      Objects.requireNonNull(body).ended(failure);
    } finally {
      otherThreads.forEach(TaskScheduler.TaskQueue::close);
      ownThread.close();
    }
  }

  /** Makes the owner's thread take a turn now. */
  public void wake() {
    nextTurn.run();
  }

  /** Has a step run on the owner's thread. Its failure ends the loop. */
  public void post(Runnable step) {
    steps.add(step);
    wake();
  }

  /** Runs a step on the owner's thread and waits for it. Its failure is the caller's. */
  public <T> T call(Supplier<T> step) throws InterruptedException {
    return scheduler.resultOf(CompletableFuture.supplyAsync(step, this::post));
  }

  /** Does as {@link #call}, for a step that has no result. */
  public void run(Runnable step) throws InterruptedException {
    scheduler.resultOf(CompletableFuture.runAsync(step, this::post));
  }

  /**
   * Waits until a condition holds. The owner's thread tests it at each turn.
   *
   * @param otherwise runs whenever the condition does not hold, and may throw to end the wait
   */
  public void await(BooleanSupplier condition, Runnable otherwise) throws InterruptedException {
    Waiter waiter = new Waiter(condition, otherwise, new CompletableFuture<>());
    post(() -> waiters.add(waiter));
    scheduler.resultOf(waiter.met());
  }

  /** Makes threads for one kind of job. A failure that no caller waits for ends the loop. */
  public Worker newWorker(String job, int threads) {
    TaskScheduler.TaskQueue queue = scheduler.newQueue(name + "-" + job, threads);
    otherThreads.add(queue);
    return new Worker(scheduler, queue, failure -> post(() -> rethrow(failure)));
  }

  private static void rethrow(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    throw (RuntimeException) failure;
  }

  /** Interrupts the jobs of every worker, and waits a moment for them to end. */
  public void closeWorkers() {
    otherThreads.forEach(TaskScheduler.TaskQueue::close);
    Clock clock = scheduler.clock();
    long began = clock.nanos();
    otherThreads.forEach(queue -> queue.awaitEnd(CLOSING.minus(clock.since(began))));
  }
}
