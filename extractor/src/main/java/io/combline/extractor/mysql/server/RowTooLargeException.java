package io.combline.extractor.mysql.server;

/** A row or value would not fit in the heap. That is only its own table's trouble. */
public final class RowTooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The heap must be this many times a row, of which the driver and the writers hold copies. */
  private static final int HEAP_PER_ROW = 7;

  /** The most bytes in one row. */
  public static final int MAX_ROW_BYTES =
      (int) Math.min((1 << 30) - (1 << 20), Runtime.getRuntime().maxMemory() / HEAP_PER_ROW);

  private final long bytes;

  /**
   * @param bytes the least size that the row is known to have
   */
  public RowTooLargeException(long bytes) {
    this.bytes = bytes;
  }

  /** A phrase for the user, with the size and the fix. */
  public String reason() {
    long mebibytes = (bytes >> 20) + 1;
    // Some collectors keep a part of -Xmx for themselves.
    return "a row of about %d MiB is over the %d MiB that this heap can take. Give Java -Xmx%dm or more"
        .formatted(mebibytes, MAX_ROW_BYTES >> 20, mebibytes * (HEAP_PER_ROW + 1));
  }
}
