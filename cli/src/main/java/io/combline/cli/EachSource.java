package io.combline.cli;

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
  static <T> int all(Main main, List<T> items, Command<T> command) {
    return Parallel.map(items, items.size(), item -> exitCode(main, item, command)).stream()
        .reduce(0, Math::max);
  }

  private static <T> int exitCode(Main main, T item, Command<T> command)
      throws InterruptedException {
    try {
      return command.run(item);
    } catch (RuntimeException | Error e) {
      return main.explain(e);
    }
  }
}
