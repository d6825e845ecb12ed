package io.combline.core.spi;

import io.combline.core.model.KeyRange;
import java.util.List;
import java.util.Optional;

/**
 * Reads a table's rows as inserts. Safe for many threads. If the table no longer has the expected
 * columns, the failure is not an outside one.
 */
public interface TableReader {
  /**
   * Returns the upper bound of the range's first chunk, or nothing if one chunk holds the whole
   * range.
   */
  Optional<String> split(KeyRange range);

  void read(KeyRange range, RowSink sink);

  /**
   * Reads the rows that have these keys, a few hundred at most, for a repair.
   *
   * @param keys each has the key's values in key order, as unescaped staging text: base64 for
   *     binary, and the source's own text for a date that Hive cannot hold
   */
  void readKeys(List<List<String>> keys, RowSink sink);
}
