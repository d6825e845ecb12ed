package io.combline.changes;

import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import io.combline.core.model.ValueHashes;

/** Hashes one table's rows to 64 bits, for the check of a merge. */
final class RowHasher {
  private static final long[] NO_VALUES = {};

  private final int[] keyPlaces;
  private final boolean hasPartialRows;

  RowHasher(TableSchema table, boolean hasPartialRows) {
    this.keyPlaces = ChangeMap.keyPlaces(table);
    this.hasPartialRows = hasPartialRows;
  }

  /** Returns the hash of a row's key, or of the whole row if the table has no key. */
  long hashKey(TypedRow row) {
    if (keyPlaces.length == 0) {
      return ValueHashes.ofAll(row.values());
    }
    long hash = 0;
    for (int place : keyPlaces) {
      hash = ValueHashes.append(hash, row.values()[place]);
    }
    return hash;
  }

  /**
   * @param key the result of {@link #hashKey}
   */
  HashedRow hash(HashedRow.Side side, long key, TypedRow row) {
    return new HashedRow(side, row.operation(), key, hashValues(row));
  }

  private long[] hashValues(TypedRow row) {
    if (keyPlaces.length == 0 || row.operation() == Operation.DELETE) {
      return NO_VALUES;
    }
    if (!hasPartialRows) {
      return new long[] {ValueHashes.ofAll(row.values()) | 1};
    }
    long[] hashes = new long[row.values().length];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] =
          row.isPartial() && !row.set()[i] ? HashedRow.UNSET : ValueHashes.of(row.values()[i]);
    }
    return hashes;
  }
}
