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
 * @param identity a random id, made at the first commit, that tells this storage from an earlier
 *     one in the same folder
 * @param seqno the seqno of the last transaction that changed a followed table
 * @param tables the tables by id, including the table of transactions
 * @param retired the folders that no table lists any more, until they are deleted
 * @param histories the histories by id
 * @param dropped the dropped tables that are still kept, by their table ids
 * @param server the server whose log was last read; null until one has been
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

  /** Returns all tables but the table of transactions. */
  public List<Table> sourceTables() {
    return tables.values().stream().filter(table -> table.id() != TRANSACTIONS).toList();
  }

  /** Returns the dropped tables, followed by the {@link #sourceTables}. */
  public List<Table> droppedAndSourceTables() {
    return Stream.concat(
            dropped.values().stream().map(DroppedTable::table), sourceTables().stream())
        .toList();
  }

  /** Returns this state with another identity, commit number, position and last table id. */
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

  /** Whether the table of transactions still has every transaction that committed after a time. */
  public boolean hasTransactionsSince(Instant time) {
    return table(TRANSACTIONS).orElseThrow().frozenAtMillis() <= time.toEpochMilli();
  }

  public Optional<Table> table(long id) {
    return Optional.ofNullable(tables.get(id));
  }

  /**
   * Whether the source has ever had a table in this storage. A storage that was started anew knows
   * no table at first, and that is no reason for a target to drop any.
   */
  public boolean hasHadTables() {
    return lastTableId != TRANSACTIONS;
  }
}
