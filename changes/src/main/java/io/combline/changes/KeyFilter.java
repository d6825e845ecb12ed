package io.combline.changes;

import java.util.BitSet;

/**
 * Remembers in little memory which keys the staged lines change. It never misses one, and mistakes
 * a few other keys for changed ones.
 */
final class KeyFilter {
  /** With this many bits for each line, about one in 32 other keys passes. */
  private static final int BITS_PER_LINE = 32;

  private static final int MOST_BITS = 1 << 27;

  private final int size;
  private final BitSet bits;

  KeyFilter(long lines) {
    this.size = (int) Math.min(MOST_BITS, 1 + lines * BITS_PER_LINE);
    this.bits = new BitSet(size);
  }

  void add(long keyHash) {
    bits.set(Math.floorMod(keyHash, size));
  }

  boolean isEmpty() {
    return bits.isEmpty();
  }

  boolean mayContain(long keyHash) {
    return bits.get(Math.floorMod(keyHash, size));
  }
}
