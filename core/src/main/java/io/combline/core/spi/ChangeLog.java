package io.combline.core.spi;

import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import java.time.Duration;

/**
 * One connection to a source's log. The engine's {@code LogCapture} reads it, and it hands each
 * transaction to a {@link ChangeSink}. That is the engine's {@code StagingChangeSink}, which is
 * next in a change's way. After a failure the connection is closed, and another is opened.
 */
public interface ChangeLog extends AutoCloseable {
  /**
   * Begins to report a table's changes at {@code from}, where the table has this schema. That
   * position must not be before {@link #position}. Until the log gets there, it reports nothing
   * about that name.
   */
  void follow(TableSchema table, Position from);

  /**
   * Gives the next whole transaction to the sink. It may give several, if readers should not see
   * the states between them.
   *
   * @return false if none began within the wait
   * @throws LogGapException if the log cannot be continued
   * @throws IncompleteLogException if the server has begun to keep changes out of its log
   */
  boolean read(ChangeSink sink, Duration wait);

  /**
   * Returns where to resume, which is just after the last whole transaction, even after a failure.
   */
  Position position();

  /** Says that nothing before this position will be read again, since it is safely committed. */
  default void confirm(Position committed) {}

  /** Closes the connection, and makes a {@link #read} in progress fail. Any thread may call it. */
  @Override
  void close();
}
