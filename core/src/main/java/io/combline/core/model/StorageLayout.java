package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/**
 * Says how a version's files hold their columns. It never changes within a version: another layout
 * begins a new version, and merges then rewrite the older parts.
 *
 * @param partitioning null if the base is divided by key alone
 */
public record StorageLayout(@Nullable Partitioning partitioning) {
  /** The layout of a version whose manifest names none. */
  public static final StorageLayout PLAIN = new StorageLayout(null);
}
