package io.combline.extractor.testing;

import io.combline.core.model.TableName;
import io.combline.core.spi.Source;
import java.sql.Connection;
import java.sql.SQLException;

/** An empty database on a real server, for one test of {@link SourceContract}. */
public interface TestDatabase extends AutoCloseable {
  /** Returns the test's own connection, which commits each statement by default. */
  Connection connection();

  /** Returns the name under which the source knows a table that was created without quotes. */
  TableName name(String table);

  /** Opens a source that selects all of this database's tables but these. */
  Source source(String... excluded);

  /** Makes the log give the changes of a table that has no key, if the server must be told to. */
  default void logWholeRows(String table) throws SQLException {}

  /** Whether the source can learn what DDL did. If not, each statement may cost a copy. */
  default boolean reportsDdl() {
    return true;
  }

  /** Returns the statement that changes a column's type to text. */
  String changeToText(String table, String column);

  /** Returns what the error says when a table's columns change under a reader of its rows. */
  String changedColumnsText(TableName table);

  /** Makes the server discard all of the log that it has written so far. */
  void discardLog() throws SQLException;

  @Override
  void close() throws SQLException;
}
