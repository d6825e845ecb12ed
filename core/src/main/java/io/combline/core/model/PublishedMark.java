package io.combline.core.model;

/**
 * Records how far the views were last seen to be. It serves the status, and no guarantee rests on
 * it.
 *
 * @param completeThroughMillis the views have every transaction committed before this time
 */
public record PublishedMark(long commit, long completeThroughMillis) {
  /** The mark of a source that has published nothing. */
  public static final PublishedMark NONE = new PublishedMark(0, 0);
}
