package io.combline.core.spi;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.Column;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.util.Map;

/**
 * Takes a source's transactions in log order. The engine's {@code StagingChangeSink} implements it.
 * Nothing counts until {@link #commit}: if reading fails before that, the open transaction is
 * forgotten.
 */
public interface ChangeSink {
  /** Returns the sink for a followed table's rows. It is valid until another method is called. */
  RowSink rows(TableName table);

  /** Marks the rows given so far in this transaction. */
  int savepoint();

  /** Forgets the rows given since a savepoint, which stays valid. */
  void rollbackTo(int savepoint);

  /** Forgets every row of this transaction. */
  void rollback();

  /**
   * Reports a new, empty table, which is followed from here on. It replaces any table of that name.
   */
  void created(TableSchema table);

  /**
   * A followed table has a new schema or name, and its old rows map to it by column id: through
   * CAST for a widened column, and {@link Column#fill} for a new one. The key's ids are unchanged.
   */
  void altered(TableName before, TableSchema after);

  void truncated(TableName table);

  /**
   * Deletes those of a followed table's present rows that match, as dropping a partition does. If
   * the copy cannot tell which they are, the table is copied again.
   *
   * @param reason a phrase for the user in that case, such as "a partition was dropped"
   */
  void deleteWhere(TableName table, RowFilter rows, String reason);

  /**
   * Carries out an edit on a followed table's present rows, and follows the graph's cascades from
   * there. All that becomes part of this transaction.
   *
   * @return the tables on which that could not be done, each with a phrase that says why. The
   *     caller must report those that it follows as {@link #lost}
   */
  Map<TableName, String> cascade(ForeignKeyGraph graph, RowEdit edit);

  /**
   * Reports a new table that must be copied, and that was a partition of another until now. The
   * other's private columns are private in it too.
   */
  default void detached(TableName table, TableName from) {
    lost(table, "it is new");
  }

  /** Returns false for a followed table that is being copied, or that waits for a new copy. */
  default boolean isCurrent(TableName table) {
    return true;
  }

  /** Returns whether each of a table's changes is kept, even one that a later change undoes. */
  default boolean keepsHistory(TableName table) {
    return false;
  }

  /** A table, followed or not, is gone or has left the filter. */
  void dropped(TableName table);

  /**
   * A selected table, followed or not, must be copied, since the log does not say what it holds. It
   * is no longer followed, and its rows in this transaction are forgotten.
   *
   * @param reason a phrase for the user, such as "a delete in shop.orders may have cascaded to it"
   */
  void lost(TableName table, String reason);

  /**
   * Ends a transaction, even one that reported nothing.
   *
   * @param id its GTID, or else its place in the log, as ASCII
   */
  void commit(long epochMicros, byte[] id, int idLength);
}
