package io.combline.core.util;

import io.combline.core.ComblineException;
import java.util.function.BiConsumer;

/** Reports unexpected exceptions, so that each stops one job and is not mistaken for an outage. */
public final class Bugs {
  private Bugs() {}

  /**
   * Logs a bug with its stack, and returns the failure to throw or to record. A {@link
   * ComblineException} is not a bug, and is returned as it is.
   *
   * @param job such as "copying shop.orders"
   */
  public static ComblineException report(
      BiConsumer<String, Throwable> log, String source, String job, Throwable bug) {
    if (bug instanceof ComblineException known) {
      return known;
    }
    if (isOutOfMemory(bug)) {
      return ComblineException.check(
          "%s took more than the %,d MiB of memory that Combline has; give it more, as in COMBLINE_OPTS=-Xmx4g"
              .formatted(job, Runtime.getRuntime().maxMemory() >> 20));
    }
    log.accept(
        "%s: Combline met a fault of its own while %s. Please report it, with these lines:"
            .formatted(source, job),
        bug);
    return ComblineException.internal(bug);
  }

  public static boolean isOutOfMemory(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof OutOfMemoryError || (cause != null && isOutOfMemory(cause));
  }
}
