package io.combline.core.cascade;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compares one column's values as the source does. It is safe for many threads. */
public interface Collation {
  /** An odd factor with many bits keeps keys of two small numbers apart. */
  int HASH_FACTOR = 0x9E3779B1;

  /** Values are the same only if they are equal. */
  Collation EXACT =
      new Collation() {
        @Override
        public int hash(Object value) {
          return value.hashCode();
        }

        @Override
        public boolean same(Object stored, Object wanted) {
          return stored.equals(wanted);
        }
      };

  /** Values that are the same have the same hash. */
  int hash(Object value);

  /** Returns the same hash for lists of values that the collations take for the same. */
  static int hash(List<Collation> collations, List<? extends @Nullable Object> values) {
    int hash = 0;
    for (int i = 0; i < values.size(); i++) {
      Object value = values.get(i);
      hash = hash * HASH_FACTOR + (value == null ? 0 : collations.get(i).hash(value));
    }
    return hash;
  }

  /**
   * Whether a row's value is the one that is looked for.
   *
   * @throws io.combline.core.model.RowFilter.UndecidedException if only the source could tell
   */
  boolean same(Object stored, Object wanted);

  /** Whether a row's values are those that are looked for, each by its own collation. */
  static boolean same(List<Collation> collations, List<Object> stored, List<Object> wanted) {
    for (int i = 0; i < wanted.size(); i++) {
      if (!collations.get(i).same(stored.get(i), wanted.get(i))) {
        return false;
      }
    }
    return true;
  }
}
