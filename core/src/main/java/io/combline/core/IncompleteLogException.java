package io.combline.core;

/**
 * The server's settings keep some changes out of its log. Every table is stale, and can be copied
 * again only once the settings are corrected.
 */
public final class IncompleteLogException extends ComblineException {
  private static final long serialVersionUID = 1;

  /**
   * @param message the cause in its first line, and the fix after it
   */
  public IncompleteLogException(String message) {
    super(Fault.CHECK, message, null);
  }
}
