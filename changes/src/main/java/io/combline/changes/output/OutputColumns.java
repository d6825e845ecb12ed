package io.combline.changes.output;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The columns of a row in a file for users, which are those of a live view.
 *
 * @param rawColumns the ids of the columns that have had a value which Hive cannot hold
 */
public record OutputColumns(PublishedName name, TableSchema schema, Set<Integer> rawColumns) {
  /**
   * @param header the names of the columns that come before the row's, if they share one list
   */
  public List<OutputColumn> list(Set<String> header) {
    List<Column> columns = schema.columns();
    PublishedName complete =
        NameRule.withColumns(name, columns.stream().map(Column::name).toList());
    Map<String, String> names = NameRule.afterHeader(complete, header).columns();
    List<OutputColumn> plain = new ArrayList<>();
    List<OutputColumn> raw = new ArrayList<>();
    for (Column column : columns) {
      String shown = String.valueOf(names.get(column.name()));
      int place = plain.size();
      plain.add(new OutputColumn(shown, column.type(), place, false));
      if (column.type().mayNeedRaw() && rawColumns.contains(column.id())) {
        ColumnType text = ColumnType.of(ColumnType.Kind.STRING);
        raw.add(new OutputColumn(shown + NameRule.RAW_SUFFIX, text, place, true));
      }
    }
    plain.addAll(raw);
    return plain;
  }

  /** Returns the key's columns in its order, each with its raw column. It may be empty. */
  public List<OutputColumn> key() {
    List<OutputColumn> all = list(Set.of());
    return schema.keyColumns().stream()
        .map(schema.columns()::indexOf)
        .flatMap(place -> all.stream().filter(column -> column.place() == place))
        .toList();
  }
}
