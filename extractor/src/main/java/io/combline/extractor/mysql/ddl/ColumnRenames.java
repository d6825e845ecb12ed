package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Says which foreign keys MySQL may no longer carry out after an ALTER has renamed columns of their
 * parent. InnoDB reloads a key only if its first referenced column gets a new name, and only if the
 * statement changes nothing else in how the rows are stored. Any other key keeps the old name in
 * memory, and is then ignored.
 */
final class ColumnRenames {
  /** The new names of the renamed columns. A change of case counts too. */
  private final Set<String> newNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private final boolean onlyRenames;

  /**
   * @param before the parent's schema before the statement, if it is followed
   * @param after the same after the statement
   */
  ColumnRenames(AlterOutline outline, Optional<TableSchema> before, Optional<TableSchema> after) {
    newNames.addAll(outline.renamedColumns().values());
    boolean followed = before.isPresent() && after.isPresent();
    if (followed) {
      for (Column column : after.get().columns()) {
        if (before.get().has(column.id())
            && !before.get().column(column.id()).name().equals(column.name())) {
          newNames.add(column.name());
        }
      }
    }
    onlyRenames =
        outline.hasOnlyColumnClauses()
            && (!outline.redefinesColumns()
                || (followed && layout(before.get()).equals(layout(after.get()))));
  }

  private static List<?> layout(TableSchema table) {
    return table.columns().stream()
        .map(column -> List.of(column.id(), column.sourceType(), column.nullable()))
        .toList();
  }

  boolean isEmpty() {
    return newNames.isEmpty();
  }

  /** Takes a key that already refers to the new names. */
  boolean mayBreak(ForeignKey key) {
    List<String> referenced = key.parentColumns();
    return referenced.stream().anyMatch(newNames::contains)
        && !(onlyRenames && newNames.contains(referenced.get(0)));
  }
}
