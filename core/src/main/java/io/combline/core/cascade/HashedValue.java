package io.combline.core.cascade;

import org.jspecify.annotations.Nullable;

/** A private column's value as it is stored, which must not be hashed a second time. */
public record HashedValue(String digits) {
  /** Returns a value as a staged line has it. */
  public static @Nullable Object unwrap(@Nullable Object value) {
    return value instanceof HashedValue hashed ? hashed.digits() : value;
  }
}
