package io.combline.hive.session;

import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.spi.OtherColumnsException;
import io.combline.hive.sql.Latin1;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Finds a table's columns among those of its view. They must come first, in their order. */
final class ViewColumns {
  private ViewColumns() {}

  /** Returns for each of the table's columns the index of its raw column, or -1 if it has none. */
  static int[] rawIndexes(Table table, List<String> inView) {
    PublishedName publishedName = Objects.requireNonNull(table.publishedName());
    Set<String> inHive = Set.copyOf(inView);
    List<String> names =
        table.requireServed().schema().columns().stream()
            .map(one -> String.valueOf(publishedName.columns().get(one.name())))
            .map(name -> inHive.contains(name) ? name : Latin1.columnName(name))
            .toList();
    if (inView.size() < names.size() || !inView.subList(0, names.size()).equals(names)) {
      throw OtherColumnsException.inHive();
    }
    return names.stream()
        .mapToInt(name -> inView.lastIndexOf(name + NameRule.RAW_SUFFIX))
        .map(index -> index < names.size() ? -1 : index)
        .toArray();
  }
}
