package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/**
 * Says how a version's files hold their columns. It never changes within a version: another layout
 * begins a new version, and merges then rewrite the older parts.
 *
 * @param partitioning null if the base is divided by key alone
 */
public record StorageLayout(@Nullable Partitioning partitioning, TimeEncoding times) {
  /** The layout of a version whose manifest names none. */
  public static final StorageLayout PLAIN = new StorageLayout(null, TimeEncoding.TEXT);

  /** Makes a layout whose dates and times are text. */
  public StorageLayout(@Nullable Partitioning partitioning) {
    this(partitioning, TimeEncoding.TEXT);
  }

  public StorageLayout withTimes(TimeEncoding changed) {
    return new StorageLayout(partitioning, changed);
  }
}
