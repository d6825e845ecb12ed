package io.combline.warehouse;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.PublishedName;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

final class Tables {
  private Tables() {}

  /** Has id, note, photo and price. */
  static TableSchema of(Integer... key) {
    return new TableSchema(
        new TableName("shop", "t"),
        "",
        List.of(
            column(1, "id", "bigint", Kind.BIGINT),
            column(2, "note", "varchar(3)", Kind.STRING),
            column(3, "photo", "blob", Kind.BINARY),
            column(4, "price", "double", Kind.DOUBLE)),
        List.of(key),
        List.of(),
        List.of(),
        4,
        false,
        Map.of());
  }

  static Shape shape(Dialect dialect, Set<Integer> raw, Integer... key) {
    Map<String, String> names =
        of().columns().stream().collect(Collectors.toMap(Column::name, Column::name));
    return Shape.of(dialect, of(key), new PublishedName("s", "t", names), raw);
  }

  private static Column column(int id, String name, String declared, Kind kind) {
    return new Column(id, name, declared, ColumnType.of(kind), true, "", null, Map.of());
  }
}
