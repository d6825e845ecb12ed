package io.combline.engine.cascade;

import io.combline.core.model.Copy;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import java.util.Optional;

/** A table that follows the log, and the file set into which its changes are staged. */
record FollowedFiles(Table table, TableFileSet fileSet) {
  /**
   * Identifies one layout of one table's files. A copy, a TRUNCATE or a change of columns gives the
   * table another.
   */
  record Id(long tableId, int version) {}

  static Optional<FollowedFiles> of(Optional<Table> table) {
    return table.flatMap(one -> one.following().map(fileSet -> new FollowedFiles(one, fileSet)));
  }

  Id id() {
    return new Id(table.id(), fileSet.newest().number());
  }

  TableSchema schema() {
    return fileSet.schema();
  }

  boolean isCopying() {
    return table.copy() != null;
  }

  /** Whether it is being copied in chunks, each of which shows another moment. */
  boolean isCopyingInChunks() {
    Copy copy = table.copy();
    return copy != null && !copy.exact();
  }

  /** Whether it is being copied in one snapshot. */
  boolean isCopyingExactly() {
    return isCopying() && !isCopyingInChunks();
  }
}
