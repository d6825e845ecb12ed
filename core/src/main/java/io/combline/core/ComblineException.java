package io.combline.core;

import org.jspecify.annotations.Nullable;

/** A failure whose message gives the value, the cause and the fix, ready to show to the user. */
public class ComblineException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Says whose fault a failure is, which also decides the exit code. */
  public enum Fault {
    /** A prerequisite is not met, or a table is not what it should be. */
    CHECK(1),
    /** The command line or the config is wrong. */
    USER(2),
    /** A server is down or has refused. This is the only kind that a retry may cure. */
    OUTSIDE(3),
    /** Combline has a bug, which is reported with its stack. */
    INTERNAL(4);

    private final int exitCode;

    Fault(int exitCode) {
      this.exitCode = exitCode;
    }

    public int exitCode() {
      return exitCode;
    }
  }

  private final Fault fault;

  public ComblineException(Fault fault, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.fault = fault;
  }

  public static ComblineException check(String message) {
    return new ComblineException(Fault.CHECK, message, null);
  }

  public static ComblineException user(String message) {
    return new ComblineException(Fault.USER, message, null);
  }

  public static ComblineException outside(String message, @Nullable Throwable cause) {
    return new ComblineException(Fault.OUTSIDE, message, cause);
  }

  /** Wraps what no code expected, which is a bug of ours. Whoever reports it logs its stack. */
  public static ComblineException internal(Throwable bug) {
    return new ComblineException(
        Fault.INTERNAL,
        "Combline met a fault of its own: "
            + bug
            + "\nPlease report it, with the stack in the log.",
        bug);
  }

  /** Returns the message's first line, which has the cause without the fix. */
  public String summary() {
    return getMessage().lines().findFirst().orElse("");
  }

  public Fault fault() {
    return fault;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
