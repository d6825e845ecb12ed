package io.combline.core.model;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A period in which a table kept its name, its columns and its kind of history. It lasts from one
 * seqno until the next epoch begins.
 *
 * @param schema the table's columns under the history's own ids; null unless the kind is {@code
 *     ROWS}
 * @param since the history has every row as of this seqno, and every change after it
 * @param reason why there is a gap; empty for the other kinds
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

  /** Whether both have the same columns as their key, in the same types. */
  public boolean hasKeyOf(HistoryEpoch other) {
    return key().equals(other.key());
  }

  private List<?> key() {
    return requireSchema().keyColumns().stream()
        .map(column -> List.of(column.id(), column.type()))
        .toList();
  }

  public HistoryEpoch startingAt(long seqno) {
    return new HistoryEpoch(seqno, kind, name, publishedName, schema, since, reason);
  }

  public HistoryEpoch withSchema(TableSchema changed) {
    return new HistoryEpoch(from, kind, name, publishedName, changed, since, reason);
  }
}
