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
        public boolean same(Object stored, Object wanted) {
          return stored.equals(wanted);
        }
      };

  /** Values that are the same have the same hash. */
  int hash(Object value);

  /**
   * Whether a row's value is the one that is looked for.
   *
   * @throws io.combline.core.model.RowFilter.UndecidedException if only the source could tell
   */
  boolean same(Object stored, Object wanted);
}
