package io.combline.hive.sql;

import io.combline.core.model.ColumnType;
import java.util.List;

/**
 * A live view whose rows Hive hashes, as the template {@code row-hashes.vm} needs it.
 *
 * @param name as it is written after FROM
 * @param bucketColumns those that decide a row's bucket
 */
public record HashedView(
    String name, List<HashedColumn> columns, List<HashedColumn> bucketColumns, int buckets) {
  /**
   * A column of the source's table, by its quoted name in the view.
   *
   * @param rawName that of the column with the values that Hive cannot hold; empty if there is none
   */
  public record HashedColumn(String name, ColumnType type, String rawName) {
    public boolean hasRaw() {
      return !rawName.isEmpty();
    }

    /** Returns the literal that turns a decimal into a whole number. */
    public String scaleFactor() {
      return "1" + "0".repeat(type.scale()) + "BD";
    }
  }
}
