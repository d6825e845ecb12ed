package io.combline.hdfs.data;

/** How a reader gives long text and binary values. */
public enum LongValues {
  /** Every value is given in full, so a row that is too large for the heap is refused. */
  WHOLE,
  /** A long value is replaced by its {@link ValueChecksum}. */
  AS_CHECKSUMS
}
