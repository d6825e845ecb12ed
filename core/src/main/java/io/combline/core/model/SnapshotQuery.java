package io.combline.core.model;

import java.time.Duration;

/** A query whose result is kept as a table, and loaded again at an interval. */
public record SnapshotQuery(String name, String sql, Duration every) {
  public static final String SCHEMA = "snapshots";

  public TableName table() {
    return new TableName(SCHEMA, name);
  }
}
