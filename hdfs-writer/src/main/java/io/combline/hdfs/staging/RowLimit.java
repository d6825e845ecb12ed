package io.combline.hdfs.staging;

import io.combline.core.ComblineException;

/** Stands for {@link StoredRowLimit}, until the warehouse uses the changes module. */
public final class RowLimit {
  public static final long BYTES = StoredRowLimit.BYTES;

  private RowLimit() {}

  public static ComblineException exceeded() {
    return StoredRowLimit.exceeded();
  }
}
