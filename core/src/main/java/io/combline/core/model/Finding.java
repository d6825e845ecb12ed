package io.combline.core.model;

import io.combline.core.ComblineException;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The outcome of testing one prerequisite.
 *
 * @param text what was found
 * @param fix the statement or setting that corrects it; empty if there is nothing to do
 */
public record Finding(Level level, String text, String fix) {
  private static final int TABLES_SHOWN = 10;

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

  /**
   * Warns of the tables that a cascade would cost a new copy.
   *
   * @param obstacles for each of them, a phrase that says why
   */
  public static Finding cascadesCopyAgain(Map<TableName, String> obstacles, String fix) {
    String shown =
        obstacles.entrySet().stream()
            .limit(TABLES_SHOWN)
            .map(table -> table.getKey() + " (" + table.getValue() + ")")
            .collect(Collectors.joining(", "));
    int more = obstacles.size() - TABLES_SHOWN;
    return warning(
        "A foreign key's cascade copies these tables again: "
            + shown
            + (more > 0 ? " and " + more + " more" : ""),
        fix);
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
