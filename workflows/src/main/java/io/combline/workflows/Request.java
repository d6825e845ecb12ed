package io.combline.workflows;

import java.util.List;

/**
 * Something that a command asks of a source's owner, which may be another process.
 *
 * @param tableIds the tables that it is about; none means all
 * @param keys for a repair: the keys of the rows, as text
 */
public record Request(Kind kind, List<Long> tableIds, List<List<String>> keys) {
  /** What to do. */
  public enum Kind {
    SYNC,
    /** A sync that waits for no copy. */
    CATCH_UP,
    MERGE,
    MERGE_DUE,
    PURGE,
    RECOPY,
    REPAIR
  }

  public static Request of(Kind kind, List<Long> tableIds) {
    return new Request(kind, tableIds, List.of());
  }

  public boolean covers(long tableId) {
    return tableIds.isEmpty() || tableIds.contains(tableId);
  }
}
