package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.FieldType;
import io.combline.extractor.mysql.event.TableMap;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Tells the current rows of a system-versioned table from their old versions, which have no
 * children. MariaDB logs a delete there as an update that gives the row an end.
 *
 * @param end the index of the column with the time at which a version ended
 */
record RowVersions(int end) {
  /** A current row ends in the last microsecond that a TIMESTAMP has. MariaDB 11.5 moved that. */
  private static final Set<String> NO_END = Set.of("7fffffff0f423f", "ffffffff0f423f");

  /** A system-versioned table has two more columns, of which the second is part of each key. */
  static boolean mayBeIn(TableMap map) {
    List<Integer> times =
        IntStream.range(0, map.columns().size())
            .filter(i -> map.columns().get(i).type() == FieldType.TIMESTAMP)
            .filter(i -> map.columns().get(i).length() == 6 && !map.columns().get(i).nullable())
            .boxed()
            .toList();
    return times.size() >= 2 && (map.key().isEmpty() || !Collections.disjoint(map.key(), times));
  }

  /** Whether an image shows that its row is an old version, or has just become one. */
  boolean hasEnded(RowImage row) {
    if (!row.hasValue(end)) {
      return false;
    }
    Bytes time = row.value(end);
    return !NO_END.contains(HexFormat.of().formatHex(time.array(), time.at(), time.end()));
  }
}
