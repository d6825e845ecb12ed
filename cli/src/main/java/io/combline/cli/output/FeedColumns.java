package io.combline.cli.output;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.RawValue;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a row in the change feed, which are those of a live view.
 *
 * @param rawColumns the ids of the columns that have had a value which Hive cannot hold
 */
public record FeedColumns(PublishedName name, TableSchema schema, Set<Integer> rawColumns) {
  /**
   * One column of the output.
   *
   * @param place the position of its value in a row of the table
   * @param raw whether it has the text of the values that Hive cannot hold
   */
  record OutputColumn(String name, ColumnType type, int place, boolean raw) {
    @Nullable Object valueIn(@Nullable Object[] row) {
      if (row[place] instanceof RawValue unheld) {
        return raw ? unheld.text() : null;
      }
      return raw ? null : row[place];
    }
  }

  /**
   * @param header the names of the columns that come before the row's, if they share one list
   */
  List<OutputColumn> list(Set<String> header) {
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
}
