package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/**
 * The keys above one bound, up to and including another. A null bound is open, and only the source
 * can read a bound's text.
 */
public record KeyRange(@Nullable String after, @Nullable String through) {
  public static final KeyRange ALL = new KeyRange(null, null);
}
