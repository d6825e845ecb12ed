package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import io.combline.core.model.UniqueKey;
import java.util.Comparator;
import java.util.List;

/** Chooses the columns that identify a table's rows. */
public final class KeyChooser {
  private KeyChooser() {}

  /** Returns the primary key, or else the first unique key without NULLs, or else no columns. */
  public static List<Integer> choose(List<Column> columns, List<UniqueKey> uniqueKeys) {
    return uniqueKeys.stream()
        .sorted(Comparator.comparing(key -> !key.primary()))
        .filter(key -> identifies(key, columns))
        .map(UniqueKey::columns)
        .findFirst()
        .orElse(List.of());
  }

  public static boolean identifies(UniqueKey key, List<Column> columns) {
    return columns.stream()
        .filter(column -> key.columns().contains(column.id()))
        .allMatch(
            column -> {
              ColumnTraits traits = ColumnTraits.of(column);
              // MariaDB turns a unique key into a hash when one of its columns becomes a BLOB.
              boolean direct = !traits.generated() && !SqlType.of(column).isLargeObject();
              return !column.nullable()
                  && (key.primary() || direct)
                  && !CharacterSets.hasDuplicates(traits.charset());
            });
  }
}
