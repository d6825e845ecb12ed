package io.combline.core.spi;

import io.combline.core.ComblineException;

/** A committed staging or Parquet file is lost, truncated or altered. The owner has been told. */
public final class DamagedFileException extends ComblineException {
  private static final long serialVersionUID = 1;

  /**
   * @param cause a phrase that names the file
   */
  public DamagedFileException(String cause) {
    super(Fault.CHECK, cause + ".\nIts table is copied again.", null);
  }
}
