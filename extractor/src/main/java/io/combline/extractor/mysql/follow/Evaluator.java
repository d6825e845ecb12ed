package io.combline.extractor.mysql.follow;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Has the server compute a virtual column from literals. */
public interface Evaluator {
  /**
   * Returns the column's value in each row, or nothing if the server refuses one of them.
   *
   * @param rows each has the values of the column's inputs
   */
  Optional<List<@Nullable Object>> evaluate(
      VirtualColumn column, List<List<@Nullable Object>> rows);
}
