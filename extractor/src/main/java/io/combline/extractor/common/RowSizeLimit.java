package io.combline.extractor.common;

/** How large a row may be as its server sends it. Passing it on takes a few times its size. */
public final class RowSizeLimit {
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  public static final long BYTES = HEAP_BYTES * 2 / 7;

  /** A row up to this size is never to blame for a full heap. */
  public static final int SMALL_BYTES = 1 << 20;

  /** A phrase for the user. */
  public static final String REASON =
      "one of its rows is too large for a heap of %,d MiB; raise -Xmx in COMBLINE_OPTS"
          .formatted(HEAP_BYTES >> 20);

  private RowSizeLimit() {}
}
