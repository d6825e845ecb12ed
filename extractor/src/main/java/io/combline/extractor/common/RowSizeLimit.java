package io.combline.extractor.common;

/**
 * The limit on the size of a row as its server sends it. The limit is a fraction of the heap, since
 * passing a row on takes a few times its size.
 */
public final class RowSizeLimit {
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  public static final long BYTES = HEAP_BYTES * 2 / 7;

  /** A row up to this size is never to blame for a full heap. */
  public static final int SMALL_BYTES = 1 << 20;

  /** The reason that the user is given for a table whose row is over the limit. */
  public static final String REASON =
      "one of its rows is too large for a heap of %,d MiB; raise -Xmx in COMBLINE_OPTS"
          .formatted(HEAP_BYTES >> 20);

  private RowSizeLimit() {}
}
