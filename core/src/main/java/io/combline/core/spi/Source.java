package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A database to copy from, whose tables are only ever read. It is safe for many threads, and can be
 * used again after an outside failure. Every failure is a {@link ComblineException}.
 */
public interface Source extends AutoCloseable {
  /** The size of a table, estimated from the source's statistics. */
  record Estimate(TableName table, long rows, long bytes) {}

  /** The schema and the low watermark with which a copy in chunks begins. */
  record Start(TableSchema schema, Position position) {}

  /**
   * Tests each prerequisite, and writes nothing. Throws if it cannot log in, or if the filter
   * matches nothing.
   */
  List<Finding> check();

  /** Returns the server that the URL leads to now. It writes nothing. */
  default ServerIdentity identity() {
    return new ServerIdentity("", "");
  }

  /** Does as {@link #identity}, but first goes back to the known server if the URL has it too. */
  default ServerIdentity identityPreferring(ServerIdentity known) {
    return identity();
  }

  /**
   * Proves that the server is the one that was read before, or its successor, and that its log is
   * complete. Writes nothing. A log that the known server has purged or reset passes, and is left
   * to {@link #openLog}.
   *
   * @param from where reading would go on
   * @param known the last server that was read, if that was stored
   * @throws UnknownServerException if it is neither, or another installation reads it in our place
   * @throws IncompleteLogException if it is, but keeps changes out of its log
   */
  default void requireKnown(Position from, Optional<ServerIdentity> known) {}

  /**
   * Checks, before a first start, that nothing of another installation's would be taken over. It
   * writes nothing.
   *
   * @throws UnknownServerException if something would
   */
  default void requireUnused() {}

  /**
   * Checks that beginning a new log would take nothing, such as a replication slot, from a live
   * reader, unless {@link #takeOver} allows that. It writes nothing.
   *
   * @throws UnknownServerException if it would
   */
  default void requireUnread() {}

  /** Lets the next new log take the place of a live reader, which only the user may ask for. */
  default void takeOver() {}

  /**
   * Returns a time before which the server has every transaction, so that a later {@link #end}
   * includes them all. That is the present time, unless the server is a replica. It is zero if
   * unknown.
   */
  default long completeThroughMillis(long nowMillis) {
    return nowMillis;
  }

  /** Returns how long the source keeps its log, or nothing if that is for ever or unknown. */
  Optional<Duration> retention();

  /**
   * Returns how many bytes of log the source keeps only for Combline, if it keeps any for that
   * reason.
   */
  default OptionalLong heldLogBytes() {
    return OptionalLong.empty();
  }

  /**
   * Removes whatever was set up in the source to capture from it. It can be done again.
   *
   * @return tells the user of what had to stay
   */
  default Optional<String> release() {
    return Optional.empty();
  }

  /** Returns the selected tables that exist now, in order of name and without shadow tables. */
  List<Estimate> tables();

  /** Whether the filter selects a table of that name. Needs no connection. */
  boolean selects(TableName table);

  /** Whether one of the filter's {@code exclude} patterns names it. Needs no connection. */
  default boolean excludes(TableName table) {
    return false;
  }

  /** Returns a table's schema as it is declared now, if the table exists. */
  Optional<TableSchema> describe(TableName table);

  /** Describes several tables, in their order. A source may do that faster than one by one. */
  default List<Optional<TableSchema>> describeAll(List<TableName> tables) {
    return tables.stream().map(this::describe).toList();
  }

  /**
   * Returns a stored schema's attributes with the facts that only the log has shown and that a new
   * copy of the table must have too. Needs no connection.
   *
   * @param table the table's present name, which a stale table's schema may lack
   * @param stale whether the table is being copied or waits for that
   */
  default Map<String, String> withNotes(TableName table, TableSchema stored, boolean stale) {
    return stored.attributes();
  }

  /** Takes over the facts that {@link #withNotes} has put in a stored schema. */
  default void recall(TableName table, TableSchema stored) {}

  /** Returns the end of the log, which includes every transaction that any read has seen so far. */
  Position end();

  /**
   * Returns a position such that every later read sees all transactions before it. It serves as a
   * copy's low watermark.
   *
   * @param notBefore a position that the log has reached; empty to begin a new log there
   * @throws UnknownServerException for a new log, as {@link #requireUnread} does
   */
  Position visible(Optional<Position> notBefore);

  /** Whether a reader at {@code at} has read everything before {@code goal}. */
  boolean reached(Position at, Position goal);

  /**
   * Returns false if a failover lies between two positions. The new server may then lack what the
   * old one had shown.
   */
  default boolean sameServer(Position one, Position other) {
    return true;
  }

  /**
   * Opens the log.
   *
   * @throws LogGapException if the source's log does not continue from there
   * @throws UnknownServerException if the position alone shows that it is another server's
   * @throws IncompleteLogException if the server keeps changes out of its log
   */
  ChangeLog openLog(Position from);

  /**
   * Begins a copy in chunks. The result is empty if the table needs a {@link #snapshot}, or does
   * not exist.
   *
   * @param visible a result of {@link #visible}
   */
  default Optional<Start> startChunks(TableName table, Position visible) {
    return describe(table)
        .filter(schema -> !schema.key().isEmpty())
        .map(schema -> new Start(schema, visible));
  }

  /** Whether it is time for a new snapshot of a table that is {@link TableSchema#unlogged}. */
  default boolean outdated(TableSchema snapshot, Duration age) {
    return true;
  }

  /** Reads a table that has a key in chunks, without locks. Holds no connection between calls. */
  TableReader chunkReader(TableSchema table);

  /**
   * Opens one snapshot of a table at an exact position, which is at or past {@code notBefore}. The
   * result is empty if the table does not exist.
   */
  Optional<Snapshot> snapshot(TableName table, Position notBefore);

  @Override
  void close();
}
