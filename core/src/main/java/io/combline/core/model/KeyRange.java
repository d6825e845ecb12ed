package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/** The keys above one bound, up to and including another. Null is no bound; the text is opaque. */
public record KeyRange(@Nullable String after, @Nullable String through) {
  public static final KeyRange ALL = new KeyRange(null, null);
}
