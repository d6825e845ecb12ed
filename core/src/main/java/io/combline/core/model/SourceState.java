package io.combline.core.model;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source's whole state as of one commit.
 *
 * @param identity made with the first commit; tells this storage from an earlier one in its place
 * @param seqno of the last transaction that changed a followed table
 * @param tables by id, the table of transactions included
 * @param histories by id
 * @param retired the folders that no table lists any more, until they are deleted
 * @param dropped by the id that each had among the tables
 * @param server the last one that was read; null until one has been
 */
public record SourceState(
    String identity,
    long commit,
    long seqno,
    Position position,
    long lastTableId,
    Map<Long, Table> tables,
    List<Retired> retired,
    Map<Long, History> histories,
    ViewState views,
    Map<Long, DroppedTable> dropped,
    @Nullable ServerIdentity server) {
  /** The id of the table that has each transaction's seqno, commit time and GTID. */
  public static final long TRANSACTIONS = 0;

  public SourceState {
    tables = Collections.unmodifiableMap(new TreeMap<>(tables));
    retired = List.copyOf(retired);
    histories = Collections.unmodifiableMap(new TreeMap<>(histories));
    dropped = Collections.unmodifiableMap(new TreeMap<>(dropped));
  }

  /** The tables that stand for a table of the source. */
  public List<Table> sourceTables() {
    return tables.values().stream().filter(table -> table.id() != TRANSACTIONS).toList();
  }

  /** The dropped tables, and after them those that stand for a table of the source. */
  public List<Table> droppedAndSourceTables() {
    return Stream.concat(
            dropped.values().stream().map(DroppedTable::table), sourceTables().stream())
        .toList();
  }

  /** The same tables, as the start of another line of commits. */
  public SourceState asOf(
      String newIdentity, long newCommit, Position newPosition, long newLastTableId) {
    return new SourceState(
        newIdentity,
        newCommit,
        seqno,
        newPosition,
        newLastTableId,
        tables,
        retired,
        histories,
        views,
        dropped,
        server);
  }

  /** Whether rows of a file set were deleted from storage, because nothing could merge them. */
  public boolean lacksRowsOf(TableFileSet fileSet) {
    return !views.published() && fileSet.mergedSegment() > 0 && fileSet.parts().isEmpty();
  }

  /** Whether the table of transactions still has every one that committed after a time. */
  public boolean hasTransactionsSince(Instant time) {
    return table(TRANSACTIONS).orElseThrow().frozenAtMillis() <= time.toEpochMilli();
  }

  public Optional<Table> table(long id) {
    return Optional.ofNullable(tables.get(id));
  }
}
