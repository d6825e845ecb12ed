package io.combline.workflows.verify;

import io.combline.core.Alias;
import io.combline.core.Column;
import io.combline.core.RowSink;
import io.combline.core.Table;
import io.combline.core.TextValues;
import io.combline.hive.HiveNames;
import io.combline.hive.session.HiveRows;
import io.combline.hive.session.HiveSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** Reads a live view as any client would, and gives its rows as the source's. */
final class ViewScan {
  private ViewScan() {}

  static void read(HiveSession hive, Table table, RowSink sink) {
    Alias alias = Objects.requireNonNull(table.alias());
    List<Column> columns = Objects.requireNonNull(table.served()).schema().columns();
    hive.execute(
        "SELECT * FROM " + HiveNames.qualified(alias),
        results -> readRows(new HiveRows(results), columns, alias, sink));
  }

  private static void readRows(HiveRows rows, List<Column> columns, Alias alias, RowSink sink)
      throws SQLException {
    List<String> names = columns.stream().map(one -> alias.columns().get(one.name())).toList();
    if (rows.names().size() < names.size()
        || !rows.names().subList(0, names.size()).equals(names)) {
      throw TableCheck.changed("Hive");
    }
    int[] raw =
        names.stream()
            .mapToInt(name -> rows.names().lastIndexOf(name + HiveNames.RAW_SUFFIX))
            .toArray();
    while (rows.next()) {
      sink.beginInsert();
      for (int i = 0; i < columns.size(); i++) {
        String rawText = raw[i] < names.size() ? null : rows.text(raw[i]);
        if (rawText != null) {
          sink.raw(rawText);
        } else {
          push(columns.get(i), rows, i, sink);
        }
      }
      sink.endRow();
    }
  }

  private static void push(Column column, HiveRows rows, int index, RowSink sink) {
    try {
      TextValues.push(column.type(), rows.text(index), sink);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw TableCheck.changed("Hive");
    }
  }
}
