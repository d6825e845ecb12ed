package io.combline.hive.session;

import io.combline.core.util.Threads;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Limits the wait for a call of the driver. The driver has one timeout for all calls, and compiling
 * a statement needs a long one. So another thread makes the call, and the caller stops waiting.
 */
record TimeLimit(Duration limit) {
  /**
   * Makes the call, and throws its failure or a {@link TimeoutException} as the cause.
   *
   * @param discard is given a result that comes too late
   */
  <T> T call(Callable<T> call, Consumer<T> discard)
      throws ExecutionException, InterruptedException {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable task =
        () -> {
          try {
            T value = call.call();
            if (!result.complete(value)) {
              discard.accept(value);
            }
          } catch (Exception | LinkageError e) {
            result.completeExceptionally(e);
          }
        };
    Threads.named("hive-call").newThread(task).start();
    try {
      return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      result.completeExceptionally(
          new TimeoutException("no answer within " + limit.toSeconds() + " s"));
      return result.get();
    } catch (InterruptedException e) {
      if (!result.cancel(false) && !result.isCompletedExceptionally()) {
        discard.accept(result.join());
      }
      throw e;
    }
  }

  <T> T call(Callable<T> call) throws ExecutionException, InterruptedException {
    return call(call, late -> {});
  }

  static Throwable causeOf(ExecutionException e) {
    return Objects.requireNonNullElse(e.getCause(), e);
  }
}
