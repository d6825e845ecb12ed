package io.combline.warehouse.dialect;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.PublishedName;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.warehouse.model.TargetTableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A table with the columns id, note, photo and price, whose ids are 1 to 4. */
public final class SampleTable {
  private SampleTable() {}

  public static TargetTableSchema schema(
      WarehouseDialect dialect, Set<Integer> rawColumnIds, Integer... key) {
    List<Column> columns =
        List.of(
            column(1, "id", "bigint", Kind.BIGINT),
            column(2, "note", "varchar(3)", Kind.STRING),
            column(3, "photo", "blob", Kind.BINARY),
            column(4, "price", "double", Kind.DOUBLE));
    TableSchema source =
        new TableSchema(
            new TableName("shop", "t"),
            "",
            columns,
            List.of(key),
            List.of(),
            List.of(),
            4,
            false,
            Map.of());
    Map<String, String> names =
        columns.stream().collect(Collectors.toMap(Column::name, Column::name));
    return dialect.tableSchema(source, new PublishedName("s", "t", names), rawColumnIds);
  }

  private static Column column(int id, String name, String declared, Kind kind) {
    return new Column(id, name, declared, ColumnType.of(kind), true, "", null, Map.of());
  }
}
