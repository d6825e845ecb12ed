package io.combline.core.cascade;

/** Compares one column's values as the source does. It is safe for many threads. */
public interface Collation {
  /** Values are the same only if they are equal. */
  Collation EXACT =
      new Collation() {
        @Override
        public int hash(Object value) {
          return value.hashCode();
        }

        @Override
        public boolean same(Object one, Object other) {
          return one.equals(other);
        }
      };

  /** Values that are the same have the same hash. */
  int hash(Object value);

  boolean same(Object one, Object other);
}
