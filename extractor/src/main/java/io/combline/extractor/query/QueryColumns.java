package io.combline.extractor.query;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.TableSchema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the columns of a query's result. */
record QueryColumns(SnapshotQuery query, QueryConnector connector, Connection connection) {
  /**
   * Asks the driver for the columns without running the query. The result is empty if the driver
   * cannot tell.
   *
   * @param extra how many columns at the end were added to the user's query
   */
  Optional<TableSchema> describe(String sql, int extra) throws SQLException {
    List<String> texts = connector.preparable(sql);
    for (int i = 0; ; i++) {
      String text = texts.get(i);
      try {
        return connector.withShortLockWait(connection, () -> prepare(text, extra));
      } catch (SQLException e) {
        if (i == texts.size() - 1 || connector.isLockTimeout(e)) {
          throw e;
        }
      } finally {
        connection.rollback();
      }
    }
  }

  private Optional<TableSchema> prepare(String sql, int extra) throws SQLException {
    try (PreparedStatement prepared = connection.prepareStatement(sql)) {
      ResultSetMetaData columns = prepared.getMetaData();
      return columns == null || columns.getColumnCount() == 0
          ? Optional.empty()
          : Optional.of(schemaOf(columns, extra));
    }
  }

  TableSchema schemaOf(ResultSetMetaData result, int extra) throws SQLException {
    List<Column> columns = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (int i = 1; i <= result.getColumnCount() - extra; i++) {
      String name = result.getColumnLabel(i);
      if (!names.add(name.toLowerCase(Locale.ROOT))) {
        throw ComblineException.check(
            "The query of snapshot %s returns two columns named %s; give one another name with AS."
                .formatted(query.name(), name));
      }
      columns.add(
          new Column(
              i,
              name,
              String.valueOf(result.getColumnTypeName(i)),
              JdbcValues.type(result, i),
              true,
              "",
              null,
              Map.of()));
    }
    if (columns.isEmpty()) {
      throw ComblineException.check(
          "The query of snapshot " + query.name() + " returns no column.");
    }
    return new TableSchema(
        query.table(),
        "",
        columns,
        List.of(),
        List.of(),
        List.of(),
        columns.size(),
        false,
        Map.of(
            TableSchema.UNLOGGED, "it is the result of a query", QuerySnapshot.SQL, query.sql()));
  }
}
