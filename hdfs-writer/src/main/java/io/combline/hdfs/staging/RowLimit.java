package io.combline.hdfs.staging;

import io.combline.core.ComblineException;

/** The largest row that may be read back from storage. It is in memory several times on its way. */
public final class RowLimit {
  /** The sum of a row's values, with binary ones at their own size. */
  public static final long BYTES = Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 24);

  /** Escapes at most double a row. The rest is for separators, NULLs and a partial row's mask. */
  public static final long LINE_BYTES = 2 * BYTES + (1 << 16);

  private RowLimit() {}

  public static ComblineException exceeded() {
    return ComblineException.check(
        "It has a row of over %,d bytes, too large for this heap. Raise -Xmx in COMBLINE_OPTS."
            .formatted(BYTES));
  }
}
