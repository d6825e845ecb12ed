package io.combline.bridge.table;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TypedRows;
import io.combline.extractor.query.JdbcValues;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads a table's rows with one query, on a connection that it owns. */
record TableQuery(
    BridgedServer server, BridgeCatalog catalog, Connection connection, TableSchema table) {
  private static final Set<String> NUMBERS = Set.of("NUMBER", "NUMERIC", "DECIMAL", "FLOAT");
  private static final int FETCH_ROWS = 500;
  private static final int SECONDS_TO_ANSWER = 5;

  /**
   * @param clause follows the table's name
   */
  void read(String clause, List<Object> parameters, RowSink sink) {
    BridgeDialect dialect = server.dialect();
    String columns =
        table.columns().stream()
            .map(column -> dialect.quote(column.name()))
            .collect(Collectors.joining(", "));
    try (PreparedStatement statement =
        connection.prepareStatement(
            "SELECT " + columns + " FROM " + dialect.quote(table.name()) + clause)) {
      requireSameColumns();
      connection.setAutoCommit(false);
      statement.setFetchSize(FETCH_ROWS);
      for (int i = 0; i < parameters.size(); i++) {
        statement.setObject(i + 1, parameters.get(i));
      }
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          push(rows, sink);
        }
      }
    } catch (SQLException e) {
      throw isConnected() ? refused(server.withoutSecrets(e.getMessage())) : server.failure(e);
    } catch (NumberFormatException | ArithmeticException e) {
      throw refused(e.toString());
    }
  }

  private void requireSameColumns() throws SQLException {
    if (catalog
        .describe(connection, table.name())
        .filter(now -> PresentTables.alike(now, table))
        .isEmpty()) {
      throw refused("its columns changed");
    }
  }

  /** A failure on a live connection, such as a snapshot that is too old, needs a new copy. */
  private boolean isConnected() {
    try {
      return connection.isValid(SECONDS_TO_ANSWER);
    } catch (SQLException e) {
      return false;
    }
  }

  private ComblineException refused(String cause) {
    return ComblineException.check("Cannot read " + table.name() + ": " + cause);
  }

  private void push(ResultSet row, RowSink sink) throws SQLException {
    sink.beginInsert();
    int i = 0;
    for (Column column : table.columns()) {
      i++;
      if (isNumberAsText(column)) {
        BigDecimal number = row.getBigDecimal(i);
        TypedRows.pushValue(number == null ? null : ConnectValues.text(number), sink);
      } else {
        JdbcValues.push(row, i, column, false, sink);
      }
    }
    sink.endRow();
  }

  /** A driver's text for such a number may differ from the one that the log's value gets. */
  static boolean isNumberAsText(Column column) {
    return column.type().kind() == Kind.STRING && NUMBERS.contains(column.sourceType());
  }
}
