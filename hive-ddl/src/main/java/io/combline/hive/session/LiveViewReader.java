package io.combline.hive.session;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.Latin1;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Reads a live view as any client would, and gives its rows as the source's. */
public record LiveViewReader(HiveSession hive) implements QueryEngine.Reader {
  @Override
  public void read(Table table, RowSink sink) {
    PublishedName publishedName = Objects.requireNonNull(table.publishedName());
    List<Column> columns = Objects.requireNonNull(table.served()).schema().columns();
    hive.execute(
        "SELECT * FROM " + HiveQl.qualified(publishedName),
        results -> readRows(new HiveRows(results), columns, publishedName, sink));
  }

  private static void readRows(
      HiveRows rows, List<Column> columns, PublishedName publishedName, RowSink sink)
      throws SQLException {
    Set<String> inHive = Set.copyOf(rows.names());
    List<String> names =
        columns.stream()
            .map(one -> String.valueOf(publishedName.columns().get(one.name())))
            .map(name -> inHive.contains(name) ? name : Latin1.columnName(name))
            .toList();
    if (rows.names().size() < names.size()
        || !rows.names().subList(0, names.size()).equals(names)) {
      throw otherColumns();
    }
    int[] raw =
        names.stream()
            .mapToInt(name -> rows.names().lastIndexOf(name + NameRule.RAW_SUFFIX))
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
      throw otherColumns();
    }
  }

  private static ComblineException otherColumns() {
    return ComblineException.check("its columns in Hive are not those that were copied");
  }

  @Override
  public void close() {
    hive.close();
  }
}
