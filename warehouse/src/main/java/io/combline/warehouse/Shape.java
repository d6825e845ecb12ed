package io.combline.warehouse;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.TableSchema;
import io.combline.hive.ddlscan.ScanColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The columns that a table should have in a warehouse. Templates know it as {@code $shape}.
 *
 * @param fields one for each of the source's columns, and then the raw ones
 */
public record Shape(TableSchema schema, List<Field> fields) {
  /** Each batch asks for the type of every column, and rendering one takes a template. */
  private static final Map<List<?>, String> SQL_TYPES = new ConcurrentHashMap<>();

  /**
   * @param rawColumns the ids of those that need a raw field
   */
  static Shape of(
      Dialect dialect, TableSchema schema, PublishedName publishedName, Set<Integer> rawColumns) {
    List<Field> fields = new ArrayList<>();
    List<Field> raw = new ArrayList<>();
    for (Column column : schema.columns()) {
      String name = Objects.requireNonNull(publishedName.columns().get(column.name()));
      boolean inKey = schema.key().contains(column.id());
      // A hash has 64 digits, whatever it is the hash of.
      String declared = column.hashKey().isPresent() ? "char(64)" : column.sourceType();
      fields.add(
          new Field(
              column.id(),
              false,
              inKey,
              dialect.columnName(name),
              column.type(),
              sqlType(dialect, declared, column.type(), inKey)));
      if (rawColumns.contains(column.id())) {
        Kind kind = column.type().kind() == Kind.STRING ? Kind.BINARY : Kind.STRING;
        raw.add(
            new Field(
                column.id(),
                true,
                inKey,
                dialect.columnName(name + NameRule.RAW_SUFFIX),
                column.type(),
                sqlType(dialect, "varchar(64)", ColumnType.of(kind), false)));
      }
    }
    fields.addAll(raw);
    return new Shape(schema, List.copyOf(fields));
  }

  private static String sqlType(Dialect dialect, String declared, ColumnType type, boolean inKey) {
    return SQL_TYPES.computeIfAbsent(
        List.of(dialect, declared, type, inKey),
        unused -> {
          Column column = new Column(1, "", declared, type, true, "", null, Map.of());
          return Session.render(
              dialect, "type", Map.of("column", new ScanColumn(column, ""), "inKey", inKey));
        });
  }

  /** Empty for a multiset. */
  public List<Field> key() {
    return schema.key().stream().map(id -> fields.get(place(id))).toList();
  }

  public List<String> stagedKey() {
    return key().stream().map(Field::staged).toList();
  }

  /** What tells one row from another: the key with its raw fields, or else everything. */
  public List<Field> identity() {
    return schema.key().isEmpty()
        ? fields
        : Stream.concat(
                key().stream(), fields.stream().filter(field -> field.raw() && field.inKey()))
            .toList();
  }

  /** Whether it has a key that is never NULL, and that {@code =} compares exactly. */
  public boolean plainKey() {
    return !schema.key().isEmpty()
        && identity().stream().noneMatch(field -> field.raw() || field.floating());
  }

  public boolean longKey() {
    return key().stream().anyMatch(field -> field.text() || field.binary());
  }

  public List<Field> outsideKey() {
    return fields.stream().filter(field -> !field.inKey()).toList();
  }

  /** Of its column's digit in a mask, from 1. */
  public int maskPlace(Field field) {
    return place(field.columnId()) + 1;
  }

  int place(int columnId) {
    return schema.columns().indexOf(schema.column(columnId));
  }
}
