package io.combline.core.model;

import io.combline.core.ComblineException;

/**
 * The outcome of testing one prerequisite.
 *
 * @param text what was found
 * @param fix the statement or setting that corrects it; empty if there is nothing to do
 */
public record Finding(Level level, String text, String fix) {
  /** How much a finding matters. Only {@code FAILED} stops a command. */
  public enum Level {
    OK,
    WARNING,
    FAILED
  }

  public static Finding ok(String text) {
    return new Finding(Level.OK, text, "");
  }

  public static Finding warning(String text, String fix) {
    return new Finding(Level.WARNING, text, fix);
  }

  public static Finding failed(String text, String fix) {
    return new Finding(Level.FAILED, text, fix);
  }

  /** Throws if it is a failure. */
  public void requirePassed(String subject) {
    if (level == Level.FAILED) {
      throw ComblineException.check(subject + ": " + text + "\n" + fix);
    }
  }
}
