package io.combline.extractor.mysql.server;

/** Says that a row or value would not fit in the heap. Only that row's table is affected. */
public final class RowTooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /**
   * The heap must be this many times the size of a row, since the driver and the writers hold
   * copies of it.
   */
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

  /** Returns a phrase for the user, with the size and the fix. */
  public String reason() {
    long mebibytes = (bytes >> 20) + 1;
    // One more multiple is added, since some garbage collectors keep a part of -Xmx for themselves.
    return "a row of about %d MiB is over the %d MiB that this heap can take. Give Java -Xmx%dm or more"
        .formatted(mebibytes, MAX_ROW_BYTES >> 20, mebibytes * (HEAP_PER_ROW + 1));
  }
}
