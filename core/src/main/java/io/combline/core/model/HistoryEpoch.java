package io.combline.core.model;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a table stood from one seqno until its history's next epoch.
 *
 * @param schema with the history's own column ids; null unless the kind is {@code ROWS}
 * @param since the history has every row as of this seqno, and every change after it
 * @param reason for a gap, why there is one
 */
public record HistoryEpoch(
    long from,
    Kind kind,
    TableName name,
    PublishedName publishedName,
    @Nullable TableSchema schema,
    long since,
    String reason) {
  /** What the history knows of that time. */
  public enum Kind {
    ROWS,
    /** The table was being copied, or was stale. */
    GAP,
    /** No history was kept of it. */
    UNKEPT,
    DROPPED
  }

  public static HistoryEpoch withoutRows(
      long from, Kind kind, TableName name, PublishedName publishedName, String reason) {
    return new HistoryEpoch(from, kind, name, publishedName, null, 0, reason);
  }

  public TableSchema requireSchema() {
    return Objects.requireNonNull(schema);
  }

  public HistoryEpoch startingAt(long seqno) {
    return new HistoryEpoch(seqno, kind, name, publishedName, schema, since, reason);
  }

  public HistoryEpoch withSchema(TableSchema changed) {
    return new HistoryEpoch(from, kind, name, publishedName, changed, since, reason);
  }
}
