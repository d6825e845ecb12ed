package io.combline.engine;

import io.combline.core.util.Clock;
import io.combline.engine.task.TaskScheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/**
 * Runs the threads of every simulated process on the caller's thread, by a fake clock. A task that
 * waits, or that calls a server, runs other tasks before it returns, so tasks interleave at those
 * points. Which task runs next is up to the seed.
 */
final class FakeThreads implements Clock {
  /** An hour ends at this time, a few seconds into each run. */
  static final long HOUR_END_MILLIS = 1_800_000_000_000L;

  private static final long EPOCH_MILLIS = HOUR_END_MILLIS - 5000;

  /** A task that waits for these could never go on while one of them lay below it on the stack. */
  private static final Set<String> AWAITED = Set.of("owner", "commit", "publish", "audit");

  /** These wait for the awaited ones. */
  private static final Pattern WAITING =
      Pattern.compile("clean-up|file-audit|flag|retention|merge|.*-timer|target-.*");

  private record Task(long dueNanos, long order, Runnable body) {}

  /** The threads of one process. */
  final class Group implements TaskScheduler {
    private final Runnable step;
    private int running;
    private int runningAwaited;
    private long frozenUntilNanos;
    private boolean killed;

    private Group(Runnable step) {
      this.step = step;
    }

    @Override
    public Clock clock() {
      return FakeThreads.this;
    }

    @Override
    public TaskQueue newQueue(String name, int threads) {
      Queue queue = new Queue(this, name.substring(name.indexOf('-') + 1), threads);
      if (!killed) {
        queues.add(queue);
      }
      return queue;
    }

    @Override
    public void await(CompletableFuture<?> future, Duration patience) throws InterruptedException {
      Queue waiting = stack.element();
      long began = nanos;
      while (!future.isDone() && !hasElapsed(patience, began) && !waiting.isClosed()) {
        step.run();
      }
      if (waiting.isClosed()) {
        throw new InterruptedException();
      }
    }

    /** Stops the whole process for a time, as a long garbage collection would. */
    void freeze(Duration time) {
      frozenUntilNanos = nanos + time.toNanos();
      while (nanos < frozenUntilNanos && !killed) {
        step.run();
      }
    }

    void kill() {
      killed = true;
      queues.removeIf(queue -> queue.group == this);
    }

    boolean isKilled() {
      return killed;
    }
  }

  private final class Queue implements TaskScheduler.TaskQueue {
    private final Group group;
    private final int threads;
    private final boolean awaited;
    private final boolean waits;
    private final boolean waitsForAll;
    private final PriorityQueue<Task> tasks =
        new PriorityQueue<>(
            Comparator.comparingLong(Task::dueNanos).thenComparingLong(Task::order));
    private int running;
    private boolean closed;

    Queue(Group group, String job, int threads) {
      this.group = group;
      this.threads = threads;
      this.awaited = AWAITED.contains(job);
      this.waits = WAITING.matcher(job).matches();
      this.waitsForAll = job.equals("request");
    }

    @Override
    public void schedule(Duration delay, Runnable task) {
      if (!isClosed()) {
        tasks.add(new Task(nanos + Math.max(0, delay.toNanos()), scheduled++, task));
      }
    }

    boolean canStart() {
      return !tasks.isEmpty()
          && tasks.peek().dueNanos() <= nanos
          && running < threads
          && group.frozenUntilNanos <= nanos
          && !(waits && group.runningAwaited > 0)
          && !(waitsForAll && group.running > 0);
    }

    void runNext() {
      Task task = tasks.remove();
      count(1);
      stack.push(this);
      try {
        task.body().run();
      } finally {
        stack.pop();
        count(-1);
        // The task's interrupt must not reach the task below it.
        Thread.interrupted();
      }
    }

    private void count(int change) {
      running += change;
      group.running += change;
      group.runningAwaited += awaited ? change : 0;
    }

    @Override
    public boolean isCurrent() {
      return stack.peek() == this;
    }

    @Override
    public void close() {
      closed = true;
      queues.remove(this);
    }

    @Override
    public boolean isClosed() {
      return closed || group.killed;
    }

    @Override
    public void awaitEnd(Duration patience) {}
  }

  private final RandomGenerator random;
  private final List<Queue> queues = new ArrayList<>();
  private final Deque<Queue> stack = new ArrayDeque<>();
  private long nanos;
  private long scheduled;

  FakeThreads(RandomGenerator random) {
    this.random = random;
  }

  /**
   * @param step is called again and again while one of the group's tasks waits
   */
  Group newGroup(Runnable step) {
    return new Group(step);
  }

  /** Runs one of the tasks that are due, or lets time pass if none is. */
  void runAnyTask() {
    Queue chosen = null;
    int candidates = 0;
    for (Queue queue : queues) {
      if (queue.canStart() && random.nextInt(++candidates) == 0) {
        chosen = queue;
      }
    }
    if (chosen == null) {
      pass(Duration.ofMillis(random.nextInt(500)));
    } else {
      chosen.runNext();
    }
  }

  /** How many tasks have begun and not ended. */
  int depth() {
    return stack.size();
  }

  void pass(Duration time) {
    nanos += time.toNanos();
  }

  @Override
  public long millis() {
    return EPOCH_MILLIS + nanos / 1_000_000;
  }

  @Override
  public long nanos() {
    return nanos;
  }
}
