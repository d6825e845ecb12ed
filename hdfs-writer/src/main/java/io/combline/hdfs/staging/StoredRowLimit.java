package io.combline.hdfs.staging;

import io.combline.core.ComblineException;

/**
 * The size of the largest row that may be read back from storage. It is a small share of the heap,
 * because a row is in memory several times on its way to a target.
 */
public final class StoredRowLimit {
  /** This limits the sum of a row's values, in which binary ones count as bytes, not as base64. */
  public static final long BYTES = Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 24);

  /** Escapes at most double a row. The rest is for separators, NULLs and a partial row's mask. */
  static final long LINE_BYTES = 2 * BYTES + (1 << 16);

  private StoredRowLimit() {}

  public static ComblineException exceeded() {
    return ComblineException.check(
        "It has a row of over %,d bytes, too large for this heap. Raise -Xmx in COMBLINE_OPTS."
            .formatted(BYTES));
  }

  /** A staged line is read even if a later one deletes its row, so this names a second fix. */
  static ComblineException exceededByLine() {
    return ComblineException.check(
        exceeded().getMessage()
            + " If the source no longer has that row, run `combline recopy` for the table.");
  }
}
