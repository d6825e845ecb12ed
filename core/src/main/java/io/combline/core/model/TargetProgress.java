package io.combline.core.model;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The state of one source's tables in a target, after its last batch.
 *
 * @param commit the commit of that batch; before the first, the commit at which the target was
 *     configured
 * @param conflicts how many conflicts there have been in all
 * @param tables by id
 */
public record TargetProgress(
    long commit,
    long seqno,
    long conflicts,
    Map<Long, TableProgress> tables,
    List<Leftover> leftovers) {
  /** The reason of a table that waits for a {@link Wait#NEW_COPY}. */
  public static final String LACKS_ROWS =
      "storage no longer has its rows, so it waits for a new copy (over recopy.max_size, for `combline recopy`)";

  /** What a table that is behind waits for. */
  public enum Wait {
    NOTHING,
    /** Other tables filled the last batch. */
    NEXT_BATCH,
    /** Storage no longer has its rows. */
    NEW_COPY
  }

  /**
   * The state of one table in the target.
   *
   * @param name its name in the target, ready to be put after FROM
   * @param version the newest version that the target has of it; zero if it has none
   * @param commit the table still needs every change after this commit
   * @param frozenAtMillis if it does not follow the log, it has every transaction before this time
   * @param behindSinceMillis since when the target has refused the table, or has waited for a new
   *     copy of it; otherwise zero
   */
  public record TableProgress(
      String name,
      Table.State state,
      @Nullable String reason,
      int version,
      long commit,
      long frozenAtMillis,
      long behindSinceMillis,
      Wait waitsFor) {}

  /**
   * A table that was dropped, excluded or purged, and that the target has failed to move or empty.
   *
   * @param name where it can still be read
   */
  public record Leftover(String name, String reason, long sinceMillis) {
    /** Describes it as a stale table, for the status. */
    public TableProgress row() {
      return new TableProgress(name, Table.State.STALE, reason, 0, 0, 0, sinceMillis, Wait.NOTHING);
    }
  }

  public TargetProgress {
    leftovers = List.copyOf(leftovers);
    tables = Collections.unmodifiableMap(new TreeMap<>(tables));
  }

  public static TargetProgress none(long commit) {
    return new TargetProgress(commit, 0, 0, Map.of(), List.of());
  }

  public Optional<TableProgress> table(long id) {
    return Optional.ofNullable(tables.get(id));
  }

  /** Returns the commit after which a table still needs every change. */
  public long commitOf(long tableId) {
    return table(tableId).map(TableProgress::commit).orElse(commit);
  }

  /** Returns a table's {@link TableProgress#behindSinceMillis}, or zero if it is unknown. */
  public long behindSinceMillis(long tableId) {
    return table(tableId).map(TableProgress::behindSinceMillis).orElse(0L);
  }

  /** Whether the target has loaded a table's file set, and applied its last change of columns. */
  public boolean has(long tableId, TableFileSet fileSet) {
    return table(tableId).filter(row -> row.version() == fileSet.newest().number()).isPresent();
  }

  public List<Long> waitingFor(Wait what) {
    return tables.keySet().stream()
        .filter(id -> table(id).orElseThrow().waitsFor() == what)
        .toList();
  }
}
