package io.combline.core.util;

import io.combline.core.ComblineException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies a function to several items at once. It suits work that mostly waits for a server. */
public final class Parallel {
  private static final ExecutorService POOL =
      Executors.newCachedThreadPool(Threads.named("combline-parallel"));

  /** Work on one item. */
  public interface Work<T, R> {
    R apply(T item) throws InterruptedException;
  }

  private interface Step {
    void run(int index) throws InterruptedException;
  }

  private Parallel() {}

  /**
   * Returns the results in the order of the items. After a failure no further item is begun, since
   * a server that hangs would time out once for each. The first failure is thrown once nothing runs
   * any more. With one thread or one item, the caller does the work itself.
   */
  public static <T, R> List<R> map(List<T> items, int threads, Work<T, R> work) {
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
    forEachIndex(items.size(), threads, index -> results.set(index, work.apply(items.get(index))));
    return IntStream.range(0, items.size()).mapToObj(results::get).toList();
  }

  /** Does as {@link #map}, for work that has no result. */
  public static <T> void forEach(List<T> items, int threads, Consumer<T> work) {
    forEachIndex(items.size(), threads, index -> work.accept(items.get(index)));
  }

  private static void forEachIndex(int count, int threads, Step step) {
    AtomicInteger next = new AtomicInteger();
    AtomicReference<Throwable> failure = new AtomicReference<>();
    Runnable worker =
        () -> {
          try {
            int index = next.getAndIncrement();
            for (; index < count && failure.get() == null; index = next.getAndIncrement()) {
              step.run(index);
            }
          } catch (InterruptedException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    int workers = Math.min(threads, count);
    if (workers <= 1) {
      worker.run();
    } else {
      try {
        POOL.invokeAll(Collections.nCopies(workers, Executors.callable(worker)));
      } catch (InterruptedException e) {
        failure.set(e);
      }
    }
    rethrow(failure.get());
  }

  private static void rethrow(@Nullable Throwable failure) {
    if (failure instanceof InterruptedException) {
      Thread.currentThread().interrupt();
      throw ComblineException.outside("Interrupted while waiting for a server.", failure);
    }
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
    if (failure instanceof Error error) {
      throw error;
    }
  }
}
