package io.combline.cli.commands;

import io.combline.cli.process.Invocation;
import io.combline.core.util.Parallel;
import java.util.List;

/**
 * Runs a task for all sources at the same time, so that one that fails or hangs delays no other.
 */
final class EachSource {
  /** Works on one source, and returns an exit code. */
  interface SourceTask<T> {
    int run(T item) throws InterruptedException;
  }

  private EachSource() {}

  /** Prints each failure, and returns the highest exit code. */
  static <T> int all(Invocation invocation, List<T> items, SourceTask<T> task) {
    return Parallel.map(items, items.size(), item -> exitCode(invocation, item, task)).stream()
        .reduce(0, Math::max);
  }

  private static <T> int exitCode(Invocation invocation, T item, SourceTask<T> task)
      throws InterruptedException {
    try {
      return task.run(item);
    } catch (RuntimeException | Error e) {
      return invocation.explain(e);
    }
  }
}
