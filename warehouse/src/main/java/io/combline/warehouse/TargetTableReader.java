package io.combline.warehouse;

import io.combline.core.model.ColumnType;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.spi.OtherColumnsException;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.warehouse.access.AccessControl;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.offsets.OffsetTable;
import io.combline.warehouse.offsets.TableRecord;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a warehouse's table back as the source's rows, so that {@code verify} can compare them. */
final class TargetTableReader {
  private final List<TargetColumn> columns;

  /**
   * For each of the source's columns, the number of its raw column in the result, or 0 if it has
   * none.
   */
  private final int[] rawNumbers;

  private TargetTableReader(TargetTableSchema schema) {
    this.columns = schema.columns();
    this.rawNumbers = new int[schema.source().columns().size()];
    for (int i = rawNumbers.length; i < columns.size(); i++) {
      rawNumbers[schema.sourceIndex(columns.get(i))] = i + 1;
    }
  }

  static void read(WarehouseConnection connection, String source, Table table, RowSink sink) {
    WarehouseDialect dialect = connection.dialect();
    PublishedName published = Objects.requireNonNull(table.publishedName());
    String schemaName = dialect.schemaName(published.database());
    String name = TargetNames.tableName(published.table());
    List<TargetColumn> present =
        Optional.ofNullable(OffsetTable.readRecords(connection, schemaName, source).get(name))
            .map(TableRecord::columns)
            .orElse(List.of());
    Set<Integer> rawColumnIds =
        present.stream()
            .filter(TargetColumn::raw)
            .map(TargetColumn::columnId)
            .collect(Collectors.toSet());
    TargetTableSchema schema =
        dialect.tableSchema(
            Objects.requireNonNull(table.served()).schema(), published, rawColumnIds);
    if (!Set.copyOf(present).equals(Set.copyOf(schema.columns()))) {
      throw OtherColumnsException.inTarget();
    }
    TargetTableReader reader = new TargetTableReader(schema);
    String qualified = dialect.qualified(schemaName, name);
    AccessControl.of(connection)
        .withAllRows(
            qualified,
            () ->
                connection.scan(
                    dialect.selectAllRows(qualified, schema), row -> reader.push(row, sink)));
  }

  private void push(ResultSet row, RowSink sink) throws SQLException {
    sink.beginInsert();
    for (int i = 0; i < rawNumbers.length; i++) {
      String raw = rawNumbers[i] == 0 ? null : storedText(row, rawNumbers[i]);
      try {
        TextValues.push(columns.get(i).type(), raw == null ? storedText(row, i + 1) : raw, sink);
      } catch (IllegalArgumentException | ArithmeticException e) {
        throw OtherColumnsException.inTarget();
      }
    }
    sink.endRow();
  }

  /** Returns a value as storage spells it. */
  private @Nullable String storedText(ResultSet row, int number) throws SQLException {
    TargetColumn column = columns.get(number - 1);
    if (column.isBinary()) {
      byte[] bytes = row.getBytes(number);
      if (bytes == null) {
        return null;
      }
      return column.raw()
          ? new String(bytes, StandardCharsets.UTF_8)
          : Base64.getEncoder().encodeToString(bytes);
    }
    String text = row.getString(number);
    return text != null && column.type().kind() == ColumnType.Kind.BOOLEAN
        ? Boolean.toString(row.getBoolean(number))
        : text;
  }
}
