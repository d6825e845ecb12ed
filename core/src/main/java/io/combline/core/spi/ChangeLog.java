package io.combline.core.spi;

import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import java.time.Duration;

/** One connection to a source's log. After a failure it is closed, and another is opened. */
public interface ChangeLog extends AutoCloseable {
  /**
   * Follows a table that had this schema at {@code from}, which is not before {@link #position}.
   * Until the log gets there, it says nothing about that name.
   */
  void follow(TableSchema table, Position from);

  /**
   * Gives the next whole transaction to the sink.
   *
   * @return false if none began within the wait
   * @throws LogGapException if the log cannot be continued
   * @throws IncompleteLogException if the server has begun to keep changes out of its log
   */
  boolean read(ChangeSink sink, Duration wait);

  /** Where to resume: just after the last transaction given, also once reading has failed. */
  Position position();

  /** Says that nothing before this position will be read again, since it is safely committed. */
  default void confirm(Position committed) {}

  /** May be called from any thread, and then makes a {@link #read} in progress fail. */
  @Override
  void close();
}
