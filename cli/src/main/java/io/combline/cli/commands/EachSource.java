package io.combline.cli.commands;

import io.combline.cli.process.Invocation;
import io.combline.core.util.Parallel;
import java.util.List;

/** Does a job for each source at once, so that one that fails or hangs holds up no other. */
final class EachSource {
  /** Gives an exit code. */
  interface Command<T> {
    int run(T item) throws InterruptedException;
  }

  private EachSource() {}

  /** Prints each failure, and gives the highest exit code. */
  static <T> int all(Invocation invocation, List<T> items, Command<T> command) {
    return Parallel.map(items, items.size(), item -> exitCode(invocation, item, command)).stream()
        .reduce(0, Math::max);
  }

  private static <T> int exitCode(Invocation invocation, T item, Command<T> command)
      throws InterruptedException {
    try {
      return command.run(item);
    } catch (RuntimeException | Error e) {
      return invocation.explain(e);
    }
  }
}
