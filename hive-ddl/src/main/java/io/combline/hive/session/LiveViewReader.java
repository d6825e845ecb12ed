package io.combline.hive.session;

import io.combline.core.model.Column;
import io.combline.core.model.Table;
import io.combline.core.spi.OtherColumnsException;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.hive.sql.HiveQl;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a live view as any client would, and gives its rows as the source's. */
public record LiveViewReader(HiveSession hive) implements QueryEngine.Reader {
  private static final Logger LOG = LoggerFactory.getLogger(LiveViewReader.class);

  @Override
  public void read(Table table, RowSink sink) {
    read(
        table,
        "SELECT * FROM " + HiveQl.qualified(Objects.requireNonNull(table.publishedName())),
        sink);
  }

  /** Runs a query that gives all columns of a table's view. */
  void read(Table table, String query, RowSink sink) {
    LOG.debug("{}", query);
    hive.execute(query, results -> readRows(new HiveRows(results), table, sink));
  }

  @Override
  public Map<Long, QueryEngine.SummedView> sum(List<Table> tables) {
    return ViewSums.of(this, tables);
  }

  private static void readRows(HiveRows rows, Table table, RowSink sink) throws SQLException {
    List<Column> columns = table.requireServed().schema().columns();
    int[] raw = ViewColumns.rawIndexes(table, rows.names());
    while (rows.next()) {
      sink.beginInsert();
      for (int i = 0; i < columns.size(); i++) {
        String rawText = raw[i] < 0 ? null : rows.text(raw[i]);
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
      throw OtherColumnsException.inHive();
    }
  }

  @Override
  public void close() {
    hive.close();
  }
}
