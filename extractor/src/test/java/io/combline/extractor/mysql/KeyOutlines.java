package io.combline.extractor.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.ForeignKeys;
import java.util.List;
import java.util.Locale;

/** Spells foreign keys as {@code name(a, b) -> parent(x, y) ON_DELETE/ON_UPDATE}. */
final class KeyOutlines {
  private KeyOutlines() {}

  /** Returns the keys in order of name. */
  static List<String> of(TableSchema table) {
    return table.foreignKeys().stream().map(key -> of(key, table)).sorted().toList();
  }

  private static String of(ForeignKey key, TableSchema table) {
    return "%s(%s) -> %s(%s)%s"
        .formatted(
            key.name(),
            key.columns().stream().map(id -> table.column(id).name()).collect(joining(", ")),
            key.parent().table(),
            String.join(", ", key.parentColumns()).toLowerCase(Locale.ROOT),
            key.cascades() ? " " + key.onDelete() + "/" + key.onUpdate() : "");
  }

  /** Asserts that all that a tracked schema claims to know for cascades is true. */
  static void assertNothingIsWrong(TableSchema tracked, TableSchema described) {
    if (tracked.foreignKeys().stream()
        .noneMatch(key -> ForeignKeys.isUnknown(key) || key.name().isEmpty())) {
      assertThat(of(tracked)).as("the keys of %s", tracked.name()).isEqualTo(of(described));
    }
    for (int i = 0; i < tracked.columns().size(); i++) {
      Column column = tracked.columns().get(i);
      assertThat(ColumnTraits.of(column).collation())
          .as("the collation of %s in %s", column.name(), tracked.name())
          .isIn("", ColumnTraits.of(described.columns().get(i)).collation());
    }
  }
}
