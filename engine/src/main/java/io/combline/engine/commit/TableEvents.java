package io.combline.engine.commit;

import io.combline.core.model.Column;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the process's log which tables a commit has added, renamed, altered, emptied or copied. */
final class TableEvents {
  private TableEvents() {}

  static List<String> between(SourceState before, SourceState after) {
    List<String> lines = new ArrayList<>();
    for (Table table : after.sourceTables()) {
      Table old = before.tables().get(table.id());
      if (table.publishedName() == null) {
        continue;
      }
      if (old == null || old.publishedName() == null) {
        lines.add(
            table.name() + (table.served() == null ? " is new, and will be copied." : " is new."));
      } else {
        if (!old.name().equals(table.name())) {
          lines.add(old.name() + " is renamed to " + table.name() + ".");
        }
        Stream.of(alteration(old.served(), table.served()), newRows(old, table))
            .filter(Objects::nonNull)
            .forEach(event -> lines.add(table.name() + " " + event + "."));
      }
    }
    return lines;
  }

  private static @Nullable String newRows(Table old, Table table) {
    TableFileSet files = table.served();
    // A table that is kept by snapshots gets new files all day.
    if (files == null
        || (old.served() != null && old.served().origin() == files.origin())
        || old.state() == Table.State.SNAPSHOT) {
      return null;
    }
    if (old.current() && Objects.equals(old.recopies(), table.recopies())) {
      return "is emptied";
    }
    long rows = files.baseRows();
    return rows == 1 ? "is copied (1 row)" : "is copied (%,d rows)".formatted(rows);
  }

  private static @Nullable String alteration(
      @Nullable TableFileSet old, @Nullable TableFileSet now) {
    if (old == null || now == null || old.schema().equals(now.schema())) {
      return null;
    }
    Map<String, String> before = types(old.schema());
    Map<String, String> after = types(now.schema());
    List<String> changes = new ArrayList<>();
    before.keySet().stream()
        .filter(name -> !after.containsKey(name))
        .forEach(name -> changes.add("no column " + name));
    after.forEach(
        (name, type) -> {
          if (!type.equals(before.get(name))) {
            changes.add((before.containsKey(name) ? "another type for " : "a new column ") + name);
          }
        });
    if (!key(old.schema()).equals(key(now.schema()))) {
      changes.add("another key");
    }
    return changes.isEmpty() ? null : "is altered: it has " + String.join(", ", changes);
  }

  private static Map<String, String> types(TableSchema schema) {
    Map<String, String> types = new LinkedHashMap<>();
    schema.columns().forEach(column -> types.put(column.name(), column.sourceType()));
    return types;
  }

  private static List<String> key(TableSchema schema) {
    return schema.keyColumns().stream().map(Column::name).toList();
  }
}
