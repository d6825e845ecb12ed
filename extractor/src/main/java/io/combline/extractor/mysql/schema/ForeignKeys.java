package io.combline.extractor.mysql.schema;

import io.combline.core.model.ForeignKey;

/** What the statements in the log and the catalog have in common about foreign keys. */
public final class ForeignKeys {
  private ForeignKeys() {}

  /**
   * Reads one action.
   *
   * @param clauses what follows the parent's columns, in upper case and with or without spaces
   * @param event DELETE or UPDATE
   */
  public static ForeignKey.Action action(String clauses, String event) {
    String joined = clauses.replace(" ", "");
    if (joined.contains("ON" + event + "CASCADE")) {
      return ForeignKey.Action.CASCADE;
    }
    if (joined.contains("ON" + event + "SETNULL")) {
      return ForeignKey.Action.SET_NULL;
    }
    return joined.contains("ON" + event + "SET")
        ? ForeignKey.Action.UNKNOWN
        : ForeignKey.Action.NONE;
  }
}
