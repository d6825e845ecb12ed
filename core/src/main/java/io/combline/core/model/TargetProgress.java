package io.combline.core.model;

import io.combline.core.spi.Target;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How one source stands in a {@link Target}, after its last batch.
 *
 * @param commit of that batch; before the first, the commit at which the target was configured
 * @param conflicts how many there have been in all
 * @param tables by id
 */
public record TargetProgress(
    long commit,
    long seqno,
    long conflicts,
    Map<Long, TableProgress> tables,
    List<Leftover> leftovers) {
  /** What a table that is behind waits for. */
  public enum Wait {
    NOTHING,
    /** Other tables' loads took up the batch. */
    NEXT_BATCH,
    /** Storage no longer has its rows. */
    NEW_COPY
  }

  /**
   * One table.
   *
   * @param name ready to put after FROM
   * @param version the newest of the file set that it has; zero if it has none
   * @param commit it needs whatever came after this one
   * @param frozenAtMillis as in {@link Table}
   * @param behindSinceMillis zero unless the target cannot take it, or it waits for a new copy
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
    /** As a table that is stale. */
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

  /** A table needs whatever came after this commit. */
  public long commitOf(long tableId) {
    return table(tableId).map(TableProgress::commit).orElse(commit);
  }

  /** Whether it has loaded a table's file set, and taken up its last change of columns. */
  public boolean has(long tableId, TableFileSet fileSet) {
    return table(tableId).filter(row -> row.version() == fileSet.newest().number()).isPresent();
  }

  public List<Long> waitingFor(Wait what) {
    return tables.keySet().stream()
        .filter(id -> table(id).orElseThrow().waitsFor() == what)
        .toList();
  }
}
