package io.combline.core.model;

import java.util.List;
import java.util.Map;

/**
 * Something that a command asks of a source's owner, which may be another process.
 *
 * @param tableIds the tables that it is about; empty for all. A repair copies these whole
 * @param keys for a repair: by table id, the keys of the rows to copy, as text
 * @param server for an acceptance: the id of the server that the user accepts
 */
public record Request(
    Kind kind, List<Long> tableIds, Map<Long, List<List<String>>> keys, String server) {
  /** The kinds of request. */
  public enum Kind {
    SYNC,
    /** A sync that waits for no copy. */
    CATCH_UP,
    MERGE,
    MERGE_DUE,
    PURGE,
    RECOPY,
    /** Makes the next snapshots of some tables due now, and does not wait for them. */
    SNAPSHOT,
    REPAIR,
    /** Starts over with a server that is not the known one. */
    ACCEPT,
    /** Acts on the faults that have been reported, without reading the source. */
    AUDIT
  }

  public static Request of(Kind kind, List<Long> tableIds) {
    return new Request(kind, tableIds, Map.of(), "");
  }

  public boolean covers(long tableId) {
    return tableIds.isEmpty() || tableIds.contains(tableId);
  }
}
