package io.combline.core.spi;

import io.combline.core.ComblineException;

/**
 * The source's log does not continue from our position: it was purged, reset, has diverged or
 * cannot be decoded. Only copying every table again recovers from it.
 */
public final class LogGapException extends ComblineException {
  private static final long serialVersionUID = 1;

  public LogGapException(String message) {
    super(Fault.CHECK, message, null);
  }
}
