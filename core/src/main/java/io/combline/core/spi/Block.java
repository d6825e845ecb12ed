package io.combline.core.spi;

import io.combline.core.model.SchemaVersion;
import java.util.List;

/**
 * The whole transactions of one commit, gathered in a staging file for each changed table version.
 * Rows belong to the open transaction until {@link #endTransaction}.
 */
public interface Block extends AutoCloseable {
  /** The seqno of the last whole transaction. */
  long seqno();

  /** The lines of all whole transactions. */
  long lines();

  long bytes();

  StagingFile file(long tableId, SchemaVersion version);

  /** The files that have lines. */
  List<StagingFile> files();

  /** The files of one table that have lines. */
  List<StagingFile> files(long tableId);

  boolean transactionHasRows();

  int savepoint();

  void rollbackTo(int savepoint);

  /** Forgets the rows of the open transaction. */
  void rollback();

  /** Forgets one table's rows of the open transaction. The table must get no more rows in it. */
  void rollback(long tableId);

  /** Ends the open transaction, which gets the next seqno if it has rows. */
  void endTransaction();

  @Override
  void close();
}
