package io.combline.bridge.log;

import io.combline.core.model.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The keys to which the open transaction has moved rows. Oracle checks a key only when a statement
 * ends, so {@code SET id = id + 1} may move one row onto another that has yet to move away. Applied
 * in order, that would lose a row.
 */
final class MovedKeys {
  /** The keys are kept as hashes, whose collisions only cost a copy. */
  private static final int MOST = 500_000;

  private final Set<Integer> hashes = new HashSet<>();

  void add(TableName table, List<?> key) {
    if (hashes.size() < MOST) {
      hashes.add(Objects.hash(table, key));
    }
  }

  boolean mayHave(TableName table, List<?> key) {
    return hashes.size() == MOST || hashes.contains(Objects.hash(table, key));
  }

  void clear() {
    hashes.clear();
  }
}
