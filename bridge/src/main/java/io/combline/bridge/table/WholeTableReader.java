package io.combline.bridge.table;

import io.combline.core.ComblineException;
import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.KeyRange;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeText;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TableReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads a table as one chunk, for {@code verify}, or some of its rows, for a repair. */
public record WholeTableReader(BridgedServer server, BridgeCatalog catalog, TableSchema table)
    implements TableReader {
  @Override
  public Optional<String> split(KeyRange range) {
    return Optional.empty();
  }

  @Override
  public void read(KeyRange range, RowSink sink) {
    query("", List.of(), sink);
  }

  @Override
  public void readKeys(List<List<String>> keys, RowSink sink) {
    if (keys.isEmpty()) {
      return;
    }
    List<Column> columns = table.keyColumns();
    List<Object> values = new ArrayList<>();
    for (List<String> key : keys) {
      for (int i = 0; i < columns.size(); i++) {
        values.add(parameter(columns.get(i), key.get(i)));
      }
    }
    String one =
        columns.stream()
            .map(column -> server.dialect().quote(column.name()) + " = ?")
            .collect(Collectors.joining(" AND ", "(", ")"));
    query(" WHERE " + String.join(" OR ", Collections.nCopies(keys.size(), one)), values, sink);
  }

  private Object parameter(Column column, String text) {
    if (TableQuery.isNumberAsText(column)) {
      return new BigDecimal(text);
    }
    if (column.type().isTime() && !TimeText.isValid(text)) {
      throw ComblineException.check(
          "Cannot find the row of %s whose %s is %s.\nRun `combline recopy` for that table."
              .formatted(table.name(), column.name(), text));
    }
    Object value =
        TypedValues.parse(column.type(), column.type().isTime() ? TimeText.canonical(text) : text);
    return value instanceof BinaryValue binary ? binary.array() : value;
  }

  private void query(String clause, List<Object> parameters, RowSink sink) {
    try (Connection connection = server.connect()) {
      new TableQuery(server, catalog, connection, table).read(clause, parameters, sink);
    } catch (SQLException e) {
      throw server.failure(e);
    }
  }
}
