package io.combline.hive.sql;

import java.util.List;
import java.util.function.UnaryOperator;

/** One shard's live view, as a branch of the UNION ALL over all shards. */
public record ShardBranch(String label, String view, List<String> columns) {
  public boolean has(String column) {
    return columns.contains(column);
  }

  public ShardBranch renamed(UnaryOperator<String> naming) {
    return new ShardBranch(label, view, columns.stream().map(naming).toList());
  }
}
