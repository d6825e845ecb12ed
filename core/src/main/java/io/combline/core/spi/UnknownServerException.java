package io.combline.core.spi;

import io.combline.core.ComblineException;

/**
 * The server is neither the one that the copies came from nor provably its successor, or another
 * installation reads it in our place. Nothing may change until the user accepts it.
 */
public final class UnknownServerException extends ComblineException {
  private static final long serialVersionUID = 1;

  /**
   * @param cause one line that names both servers, and says what speaks against the new one
   */
  public UnknownServerException(String source, String cause) {
    super(
        Fault.CHECK,
        """
        %s is held, and its copies stay as they are: %s
        If that is a mistake, correct the config. To replace every copy with this server's tables, run `combline accept %1$s`.\
        """
            .formatted(source, cause),
        null);
  }
}
