package io.combline.core.spi;

import io.combline.core.ComblineException;
import java.net.URI;

/** Another process has become the source's owner, so this one must write no more. */
public final class DeposedException extends ComblineException {
  private static final long serialVersionUID = 1;

  public DeposedException(URI storage) {
    super(Fault.OUTSIDE, "Another Combline process has taken over " + storage, null);
  }
}
