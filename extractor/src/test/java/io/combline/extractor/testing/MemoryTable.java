package io.combline.extractor.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.TextValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A table's rows in memory, changed the way a live view would show them. */
public final class MemoryTable {
  private TableSchema schema;
  private boolean needsNewCopy;

  /** By key, or by the whole row with one entry for each duplicate. */
  private final Map<List<String>, List<List<String>>> rows = new HashMap<>();

  public MemoryTable(TableSchema schema) {
    this.schema = schema;
  }

  public TableSchema schema() {
    return schema;
  }

  public List<List<String>> rows() {
    return rows.values().stream().flatMap(List::stream).toList();
  }

  public void apply(TextRows.Line line) {
    if (needsNewCopy) {
      return;
    }
    List<List<String>> found = rows.computeIfAbsent(key(line.values()), key -> new ArrayList<>());
    boolean keyless = schema.key().isEmpty();
    if (line.set() != null) {
      for (int i = 0; i < line.set().length; i++) {
        if (line.set()[i] && !found.isEmpty()) {
          found.get(0).set(i, line.values().get(i));
        }
      }
      return;
    }
    if (!keyless) {
      found.clear();
    } else if (line.delete()) {
      assertThat(found).as("%s in %s", line.values(), schema.name()).isNotEmpty();
      found.remove(0);
    }
    if (!line.delete()) {
      found.add(line.values());
    }
  }

  private List<String> key(List<String> row) {
    return schema.key().isEmpty()
        ? new ArrayList<>(row)
        : schema.keyColumns().stream().map(c -> row.get(schema.columns().indexOf(c))).toList();
  }

  /** Deletes the rows that match. If the filter cannot tell, it returns false and needs a copy. */
  public boolean deleteWhere(RowFilter filter) {
    try {
      rows.values()
          .forEach(
              equal ->
                  equal.removeIf(
                      row ->
                          filter
                              .matches()
                              .test(filter.columns().stream().map(id -> typed(row, id)).toList())));
      return true;
    } catch (RowFilter.UndecidedException e) {
      needsNewCopy = true;
      return false;
    }
  }

  private Object typed(List<String> row, int columnId) {
    Column column = schema.column(columnId);
    String text = row.get(schema.columns().indexOf(column));
    if (text == null) {
      return null;
    }
    if (column.type().mayNeedRaw() && text.startsWith(TextRows.RAW)) {
      return new RawValue(text.substring(TextRows.RAW.length()));
    }
    boolean isTime = column.type().kind() == ColumnType.Kind.TIMESTAMP;
    return TypedValues.parse(column.type(), isTime ? text.replace(".000000", "") : text);
  }

  /** A column with raw text got another type. The extractor leaves that to who has the values. */
  public boolean needsNewCopy() {
    return needsNewCopy;
  }

  private boolean hasRawTextRetypedBy(TableSchema after) {
    return IntStream.range(0, schema.columns().size())
        .filter(i -> schema.columns().get(i).type().mayNeedRaw())
        .filter(i -> isRetyped(schema.columns().get(i), after))
        .anyMatch(
            i ->
                rows().stream()
                    .anyMatch(row -> String.valueOf(row.get(i)).startsWith(TextRows.RAW)));
  }

  private static boolean isRetyped(Column old, TableSchema after) {
    return after.columns().stream()
        .anyMatch(
            column -> column.id() == old.id() && !column.sourceType().equals(old.sourceType()));
  }

  public void alter(TableSchema after) {
    assertThat(after.key()).isEqualTo(schema.key());
    needsNewCopy |= hasRawTextRetypedBy(after);
    TableSchema before = schema;
    List<List<String>> old = rows();
    schema = after;
    rows.clear();
    List<Integer> ids = before.columns().stream().map(Column::id).toList();
    for (List<String> row : old) {
      TextRows sink = new TextRows(after, this::apply);
      sink.beginInsert();
      for (Column column : after.columns()) {
        int index = ids.indexOf(column.id());
        String text =
            index < 0 ? column.fill() : cast(row.get(index), before.columns().get(index), column);
        TextValues.push(column.type(), text, sink);
      }
      sink.endRow();
    }
  }

  private static String cast(String value, Column from, Column to) {
    if (value == null) {
      return null;
    }
    if (from.type().mayNeedRaw() && value.startsWith(TextRows.RAW)) {
      return value.substring(TextRows.RAW.length());
    }
    return switch (from.type().kind() + " " + to.type().kind()) {
      case "FLOAT DOUBLE" -> Double.toString(Float.parseFloat(value));
      case "DATE TIMESTAMP" -> value + " 00:00:00";
      default -> value;
    };
  }
}
