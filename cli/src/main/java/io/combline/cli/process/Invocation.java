package io.combline.cli.process;

import io.combline.cli.output.Console;
import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.util.Bugs;
import io.combline.sandbox.SandboxException;
import java.util.concurrent.CancellationException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.LoggerFactory;

/** One execution of a command: its console, what it has opened, and how it ends. */
public final class Invocation {
  /** Shells use this exit code for a command that Ctrl-C has ended. */
  private static final int INTERRUPTED = 130;

  private final Console console;
  private final Resources resources = new Resources();
  private volatile boolean runsUntilStopped;

  public Invocation(Console console) {
    this.console = console;
  }

  public Console console() {
    return console;
  }

  public Resources resources() {
    return resources;
  }

  /**
   * Declares that the command has no end of its own, so that it exits with 0 when it is stopped.
   */
  public void markRunsUntilStopped() {
    runsUntilStopped = true;
  }

  /** Whether the command is still running, and would succeed if it were stopped now. */
  public boolean succeedsIfStopped() {
    return runsUntilStopped && !resources.closed();
  }

  /** Prints a failure, and returns its exit code. */
  public int explain(Throwable failure) {
    LoggerFactory.getLogger(Invocation.class).debug("The failure", failure);
    console.out().flush();
    if ((resources.closed() && !(failure instanceof Error))
        || failure instanceof CancellationException) {
      return runsUntilStopped ? 0 : INTERRUPTED;
    }
    if (failure instanceof ComblineException known) {
      console.err().println(known.getMessage());
      return known.fault().exitCode();
    }
    if (failure instanceof SandboxException) {
      console.err().println(failure.getMessage());
    } else if (Bugs.isOutOfMemory(failure)) {
      console
          .err()
          .printf(
              "Combline ran out of its %,d MiB of memory. Nothing is lost.%n"
                  + "Give it more, as in COMBLINE_OPTS=-Xmx4g, and run it again.%n",
              Runtime.getRuntime().maxMemory() >> 20);
    } else {
      console
          .err()
          .println(
              "Combline met a fault of its own. Please report it, with these lines:\n"
                  + ExceptionUtils.getStackTrace(failure).stripTrailing());
      return Fault.INTERNAL.exitCode();
    }
    return Fault.OUTSIDE.exitCode();
  }
}
