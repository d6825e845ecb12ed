package io.combline.warehouse;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.model.ColumnType;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a warehouse's table back as the source's rows, for a comparison. */
final class TableScan {
  private final List<Field> fields;

  /** The result's column with each column's raw field, or 0. */
  private final int[] rawPlaces;

  private TableScan(Shape shape) {
    this.fields = shape.fields();
    this.rawPlaces = new int[shape.schema().columns().size()];
    for (int i = rawPlaces.length; i < fields.size(); i++) {
      rawPlaces[shape.place(fields.get(i).columnId())] = i + 1;
    }
  }

  static void read(Session session, String source, Table table, RowSink sink) {
    Dialect dialect = session.dialect();
    PublishedName publishedName = Objects.requireNonNull(table.publishedName());
    String schema = dialect.schemaName(publishedName.database());
    String name = Dialect.tableName(publishedName.table());
    List<Field> present =
        Optional.ofNullable(Ledger.read(session, dialect.quote(schema), source).get(name))
            .map(Entry::fields)
            .orElse(List.of());
    Set<Integer> rawColumns =
        present.stream().filter(Field::raw).map(Field::columnId).collect(toSet());
    Shape shape =
        Shape.of(
            dialect, Objects.requireNonNull(table.served()).schema(), publishedName, rawColumns);
    if (!Set.copyOf(present).equals(Set.copyOf(shape.fields()))) {
      throw changed();
    }
    TableScan scan = new TableScan(shape);
    String qualified = dialect.qualified(schema, name);
    new Protections(session, qualified)
        .withAllRows(
            () ->
                session.scan(
                    "read-table",
                    Map.of("shape", shape, "table", qualified),
                    row -> scan.push(row, sink)));
  }

  private void push(ResultSet row, RowSink sink) throws SQLException {
    sink.beginInsert();
    for (int i = 0; i < rawPlaces.length; i++) {
      String raw = rawPlaces[i] == 0 ? null : text(row, rawPlaces[i]);
      try {
        TextValues.push(fields.get(i).type(), raw == null ? text(row, i + 1) : raw, sink);
      } catch (IllegalArgumentException | ArithmeticException e) {
        throw changed();
      }
    }
    sink.endRow();
  }

  private @Nullable String text(ResultSet row, int column) throws SQLException {
    Field field = fields.get(column - 1);
    if (field.binary()) {
      byte[] bytes = row.getBytes(column);
      if (bytes == null) {
        return null;
      }
      return field.raw()
          ? new String(bytes, StandardCharsets.UTF_8)
          : Base64.getEncoder().encodeToString(bytes);
    }
    String text = row.getString(column);
    return text != null && field.type().kind() == ColumnType.Kind.BOOLEAN
        ? Boolean.toString(row.getBoolean(column))
        : text;
  }

  private static ComblineException changed() {
    return ComblineException.check("its columns in the target are not those that were copied");
  }
}
