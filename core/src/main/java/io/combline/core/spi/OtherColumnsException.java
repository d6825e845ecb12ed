package io.combline.core.spi;

import io.combline.core.ComblineException;

/** A table cannot be compared, since somewhere it does not have the columns that storage has. */
public final class OtherColumnsException extends ComblineException {
  private static final long serialVersionUID = 1;

  private OtherColumnsException(String place) {
    super(Fault.CHECK, "its columns in " + place + " are not those that were copied", null);
  }

  public static OtherColumnsException inSource() {
    return new OtherColumnsException("the source");
  }

  public static OtherColumnsException inHive() {
    return new OtherColumnsException("Hive");
  }

  public static OtherColumnsException inTarget() {
    return new OtherColumnsException("the target");
  }
}
