package io.combline.extractor.postgres.partition;

import io.combline.extractor.postgres.schema.Relation;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Asks the server what is needed only when partitions change. It reads none of their rows. */
public interface PartitionProbe {
  /** A column of a partition key, by its id in the whole table. */
  record KeyColumn(int id, KeyType type) {}

  boolean isEmpty(Relation partition) throws SQLException;

  /** Returns whether it was made by CREATE TABLE … PARTITION OF, and has never been detached. */
  boolean wasCreatedInPlace(Relation partition) throws SQLException;

  /** Returns whether a relation may have been dropped, attached or detached since a transaction. */
  boolean mayHaveMovedSince(long relation, int xid) throws SQLException;

  /**
   * Returns the columns by which a table, or one of its partitions, is divided. The result is empty
   * if only the server can tell where a row belongs.
   */
  Optional<List<KeyColumn>> key(long table, long divided) throws SQLException;
}
