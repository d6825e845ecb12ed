package io.combline.bridge.table;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.bridge.dialect.TextQueries;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The selected tables, as the database declares them now. */
public final class BridgeCatalog implements PresentTables {
  /** What the user can do about an {@link #obstacle}. */
  public static final String FIX =
      "Exclude the table, and copy it with a snapshot query that converts that column.";

  private static final String OBSTACLE = "obstacle";

  private final BridgedServer server;
  private final BridgeDialect dialect;

  public BridgeCatalog(BridgedServer server) {
    this.server = server;
    this.dialect = server.dialect();
  }

  /** Returns why a table cannot be copied, if it cannot. */
  public static Optional<String> obstacle(TableSchema table) {
    return Optional.ofNullable(table.attributes().get(OBSTACLE));
  }

  @Override
  public boolean selects(TableName table) {
    return server.settings().filter().selects(table) && !dialect.isConnectors(table);
  }

  @Override
  public List<Source.Estimate> tables() {
    return server.ask(connection -> TextQueries.rows(connection, dialect.tablesQuery())).stream()
        .map(
            row ->
                new Source.Estimate(
                    new TableName(row.get(0), row.get(1)),
                    Long.parseLong(row.get(2)),
                    Long.parseLong(row.get(3))))
        .filter(estimate -> selects(estimate.table()))
        .sorted(Comparator.comparing(Source.Estimate::table))
        .toList();
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    return server.ask(connection -> describe(connection, table));
  }

  boolean exists(Connection connection, TableName table) throws SQLException {
    String sql =
        "SELECT 1 FROM ("
            + dialect.tablesQuery()
            + ") listed WHERE table_schema = ? AND table_name = ?";
    return !TextQueries.rows(connection, sql, table.schema(), table.table()).isEmpty();
  }

  Optional<TableSchema> describe(Connection connection, TableName table) throws SQLException {
    if (!exists(connection, table)) {
      return Optional.empty();
    }
    Map<String, String> attributes = new HashMap<>();
    List<Column> columns = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet none =
            statement.executeQuery("SELECT * FROM " + dialect.quote(table) + " WHERE 1 = 0")) {
      for (int i = 1; i <= none.getMetaData().getColumnCount(); i++) {
        columns.add(column(none.getMetaData(), i, attributes));
      }
    }
    List<String> names = columns.stream().map(Column::name).toList();
    List<Integer> key =
        TextQueries.column(connection, dialect.keyQuery(), table.schema(), table.table()).stream()
            .map(name -> names.indexOf(name) + 1)
            .toList();
    if (key.contains(0)) {
      attributes.put(OBSTACLE, "a column of its key is invisible");
      key = List.of();
    }
    TableSchema schema =
        new TableSchema(
            table, "", columns, key, List.of(), List.of(), columns.size(), false, Map.of());
    dialect
        .unlogged(connection, schema)
        .ifPresent(cause -> attributes.put(TableSchema.UNLOGGED, cause));
    return Optional.of(schema.withAttributes(attributes));
  }

  /** Notes an unknown type in the table's attributes. */
  private Column column(ResultSetMetaData result, int i, Map<String, String> attributes)
      throws SQLException {
    String name = result.getColumnLabel(i);
    String declared = result.getColumnTypeName(i).toUpperCase(Locale.ROOT);
    Optional<ColumnType> type =
        dialect.type(
            new BridgeDialect.JdbcType(declared, result.getPrecision(i), result.getScale(i)));
    if (type.isEmpty()) {
      attributes.putIfAbsent(
          OBSTACLE, "the bridge cannot follow its column %s of type %s".formatted(name, declared));
    }
    return new Column(
        i,
        name,
        declared,
        type.orElse(ColumnType.of(Kind.STRING)),
        result.isNullable(i) != ResultSetMetaData.columnNoNulls,
        "",
        null,
        Map.of());
  }
}
