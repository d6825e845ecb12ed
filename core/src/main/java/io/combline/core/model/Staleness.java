package io.combline.core.model;

/**
 * Says why a table's served files do not follow the log, and what its next copy waits for.
 *
 * @param cause a phrase for the user, such as "a delete in shop.orders may have cascaded to it"
 */
public record Staleness(String cause, Recopy recopy) {
  /** When the table is copied again. */
  public enum Recopy {
    /** Combline starts the copy by itself, after a pause. */
    AUTOMATIC,
    /** The table is over {@code recopy.max_size}, so the copy needs a command or the window. */
    ON_REQUEST
  }

  /** Returns the cause and, if the user has to act, what to do. */
  public String describe() {
    return recopy == Recopy.AUTOMATIC
        ? cause
        : cause + " (over recopy.max_size, so it waits for `combline recopy` or recopy.window)";
  }
}
