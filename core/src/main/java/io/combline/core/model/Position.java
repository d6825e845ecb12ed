package io.combline.core.model;

/** A point between two transactions of a source's log. Only that source can read the text. */
public record Position(String text) {
  /**
   * Stands where there is no log to go on with yet, so that the next connection begins a new one.
   */
  public static final Position NONE = new Position("none");

  @Override
  public String toString() {
    return text;
  }
}
