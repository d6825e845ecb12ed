package io.combline.extractor.mysql.event;

/** Says that the log has bytes that its format does not allow. */
public final class DamagedLogException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DamagedLogException(String cause) {
    super(cause);
  }
}
