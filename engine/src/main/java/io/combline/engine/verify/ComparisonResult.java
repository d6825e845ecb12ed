package io.combline.engine.verify;

import io.combline.core.model.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one copy of a table compares with its source.
 *
 * @param target the target that has the copy. It is empty for Hive, and also if the table cannot be
 *     compared anywhere
 * @param rows how many rows of the source were compared
 * @param changing how many keys were left out, because the source changed them meanwhile
 * @param differing how many keys differ
 * @param differences those keys, or the first of them if there are very many
 * @param obstacle why the table could not be compared; null if it was
 */
public record ComparisonResult(
    long tableId,
    TableName name,
    Optional<String> target,
    List<String> keyColumns,
    long rows,
    long changing,
    long differing,
    List<Difference> differences,
    @Nullable String obstacle) {
  /**
   * One key that differs.
   *
   * @param columns those whose values differ, if both sides have the row once
   */
  public record Difference(List<String> key, long inSource, long inCopy, List<String> columns) {}

  static ComparisonResult impossible(
      long tableId, TableName name, Optional<String> target, String obstacle) {
    return new ComparisonResult(tableId, name, target, List.of(), 0, 0, 0, List.of(), obstacle);
  }

  public boolean equal() {
    return obstacle == null && differing == 0;
  }
}
