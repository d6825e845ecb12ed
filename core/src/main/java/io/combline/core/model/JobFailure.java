package io.combline.core.model;

/**
 * Why one of a source's jobs is failing.
 *
 * @param job a phrase such as "reading the source"
 * @param message the cause on its first line, and then the fix
 */
public record JobFailure(String job, Kind kind, String message) {
  /** What it takes to end a failure. */
  public enum Kind {
    /** Another system has failed, and a later try may succeed. */
    OUTAGE,
    /** A person has to correct the config or the server. */
    BLOCKED,
    /** A person has to correct the URL, or accept its server. */
    HELD,
    /** A bug has stopped the source until the process starts again. */
    BUG
  }

  /** Returns the job and the cause, without the fix. */
  public String summary() {
    return job + ": " + message.lines().findFirst().orElse("");
  }
}
