package io.combline.hive.sql;

import java.util.List;

/**
 * The lines of a history from a period in which its table kept one key. {@code changes-view.vm}
 * turns them into changes.
 *
 * @param lines has the table's present fields, followed by those of the key
 * @param key the fields of the key of that time; empty if there was none
 * @param ends in order, the seqnos at which a copy or a TRUNCATE replaced rows of this period
 */
public record KeyPeriod(MergeOnReadQuery lines, List<StoredField> key, List<Long> ends) {
  public KeyPeriod {
    key = List.copyOf(key);
    ends = List.copyOf(ends);
  }

  public boolean hasKey() {
    return !key.isEmpty();
  }
}
