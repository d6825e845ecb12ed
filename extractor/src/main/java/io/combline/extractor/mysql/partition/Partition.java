package io.combline.extractor.mysql.partition;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a table.
 *
 * @param tuples a range's upper bound, or the values of a list. Each tuple has a value for each of
 *     the partitioning's expressions. MariaDB's DEFAULT partition has no tuple
 */
public record Partition(String name, List<List<@Nullable Object>> tuples) {
  public boolean isDefault() {
    return tuples.isEmpty();
  }

  public boolean isAmong(List<String> names) {
    return names.stream().anyMatch(name::equalsIgnoreCase);
  }
}
