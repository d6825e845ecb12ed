package io.combline.hdfs;

import io.combline.core.ComblineException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Does file operations side by side, since each mostly waits for the NameNode or a disk. */
public final class Together {
  private static final int THREADS = 8;

  private Together() {}

  /** Throws the first failure, once none is still running. */
  static <T> List<T> map(int count, IntFunction<T> operation) {
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    AtomicBoolean failed = new AtomicBoolean();
    try {
      List<Callable<Optional<T>>> calls =
          IntStream.range(0, count)
              .<Callable<Optional<T>>>mapToObj(i -> () -> unlessFailed(failed, operation, i))
              .toList();
      List<T> results = new ArrayList<>();
      for (Future<Optional<T>> call : pool.invokeAll(calls)) {
        call.get().ifPresent(results::add);
      }
      return results;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ComblineException.outside("Interrupted while waiting for the file system.", e);
    } finally {
      pool.shutdownNow();
    }
  }

  /** A file system that hangs would otherwise time out once for each. */
  private static <T> Optional<T> unlessFailed(
      AtomicBoolean failed, IntFunction<T> operation, int index) {
    try {
      return failed.get() ? Optional.empty() : Optional.of(operation.apply(index));
    } catch (RuntimeException e) {
      failed.set(true);
      throw e;
    }
  }

  public static void run(int count, IntConsumer operation) {
    map(
        count,
        i -> {
          operation.accept(i);
          return i;
        });
  }
}
