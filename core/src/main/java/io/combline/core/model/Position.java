package io.combline.core.model;

/** A point between two transactions of a source's log. Only that source can read the text. */
public record Position(String text) {
  /**
   * This stands for no position, before the first start or after a gap. The next connection then
   * begins a new log.
   */
  public static final Position NONE = new Position("none");

  @Override
  public String toString() {
    return text;
  }
}
