package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A database to copy from, whose tables are only ever read. Safe for many threads, and usable again
 * after an outside failure. Every failure is a {@link ComblineException}.
 */
public interface Source extends AutoCloseable {
  /** The size of a table, estimated from the source's statistics. */
  record Estimate(TableName table, long rows, long bytes) {}

  /** Where a copy in chunks begins: the table has this schema, and its log counts from here. */
  record Start(TableSchema schema, Position position) {}

  /**
   * Tests each prerequisite, and writes nothing. Throws if it cannot log in, or if the filter
   * matches nothing.
   */
  List<Finding> check();

  /** Which server the URL leads to now. Writes nothing. */
  default ServerIdentity identity() {
    return new ServerIdentity("", "");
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
   * For a first start: proves that nothing of another installation's would be taken over. Writes
   * nothing.
   *
   * @throws UnknownServerException if something would
   */
  default void requireUnused() {}

  /**
   * Proves that a new log would take nothing from a live reader, unless {@link #takeOver} allows
   * that. Writes nothing.
   *
   * @throws UnknownServerException if it would
   */
  default void requireUnread() {}

  /** Lets the next new log take the place of a live reader, which only the user may ask for. */
  default void takeOver() {}

  /**
   * The server has every transaction that committed anywhere before the time that this gives, so a
   * later {@link #end} includes them all. That is now, unless it is a replica; zero if unknown.
   */
  default long completeThroughMillis(long nowMillis) {
    return nowMillis;
  }

  /** How long the source keeps its log; empty if for ever, or if that is unknown. */
  Optional<Duration> retention();

  /** How many bytes of log the source keeps just for us; empty if it keeps none on our account. */
  default OptionalLong heldLogBytes() {
    return OptionalLong.empty();
  }

  /** Removes whatever was set up in the source to capture from it. It can be done again. */
  default void release() {}

  /** The selected tables that exist now, in order of name, without shadow tables. */
  List<Estimate> tables();

  /** Whether the filter selects a table of that name. Needs no connection. */
  boolean selects(TableName table);

  /** Whether one of the filter's {@code exclude} patterns names it. Needs no connection. */
  default boolean excludes(TableName table) {
    return false;
  }

  /** A table as it is declared now, if it exists. */
  Optional<TableSchema> describe(TableName table);

  /** The end of the log. It includes every transaction that a read has seen so far. */
  Position end();

  /**
   * A position before which reads see everything.
   *
   * @param notBefore a position that the log has reached; empty to begin a new log there
   * @throws UnknownServerException for a new log, as {@link #requireUnread} does
   */
  Position visible(Optional<Position> notBefore);

  /** Whether a reader at {@code at} has read everything before {@code goal}. */
  boolean reached(Position at, Position goal);

  /** False after a failover, when the new server may lack what the old one had shown. */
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
   * Begins a copy in chunks. Empty if the table needs a {@link #snapshot}, or does not exist.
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
   * Opens one snapshot of a table at an exact position, which is at or past {@code notBefore}.
   * Empty if the table does not exist.
   */
  Optional<Snapshot> snapshot(TableName table, Position notBefore);

  @Override
  void close();
}
