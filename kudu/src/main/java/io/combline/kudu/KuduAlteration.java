package io.combline.kudu;

import io.combline.changes.output.OutputColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.AlterTableOptions;

/**
 * The change of columns that gives a table in Kudu a layout, and keeps its rows.
 *
 * @param renamed the new names by the old
 */
record KuduAlteration(List<String> dropped, Map<String, String> renamed, List<ColumnSchema> added) {
  /**
   * Returns nothing if only a load can give the layout, as after a change of a type or of the key.
   */
  static Optional<KuduAlteration> of(Schema present, KuduPosition.Shape shape, KuduLayout layout) {
    if (shape.keyKind() != layout.keyKind() || !shape.key().equals(layout.keyFields())) {
      return Optional.empty();
    }
    Map<KuduLayout.Field, OutputColumn> wanted = new LinkedHashMap<>();
    layout.columns().forEach(column -> wanted.put(layout.fieldOf(column), column));
    List<String> dropped = new ArrayList<>();
    Map<String, String> renamed = new HashMap<>();
    for (ColumnSchema column : present.getColumns()) {
      OutputColumn kept = wanted.remove(shape.fields().get(present.getColumnId(column.getName())));
      if (kept == null && !column.isKey()) {
        dropped.add(column.getName());
      } else if (kept != null && !kept.name().equals(column.getName())) {
        renamed.put(column.getName(), kept.name());
      }
    }
    Set<Integer> formerIds =
        shape.fields().values().stream().map(KuduLayout.Field::id).collect(Collectors.toSet());
    if (wanted.keySet().stream().anyMatch(field -> formerIds.contains(field.id()))) {
      return Optional.empty();
    }
    return Optional.of(
        new KuduAlteration(dropped, renamed, wanted.values().stream().map(layout::added).toList()));
  }

  boolean changesNothing() {
    return dropped.isEmpty() && renamed.isEmpty() && added.isEmpty();
  }

  /**
   * Kudu takes the steps in order and all at once. Names may be traded, so each goes through a free
   * one.
   */
  AlterTableOptions steps() {
    AlterTableOptions steps = new AlterTableOptions();
    dropped.forEach(steps::dropColumn);
    renamed.keySet().forEach(old -> steps.renameColumn(old, "-" + old));
    renamed.forEach((old, name) -> steps.renameColumn("-" + old, name));
    added.forEach(steps::addColumn);
    return steps;
  }
}
