package io.combline.hive.ddlscan;

import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UniqueKey;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A table as templates see it, under its new names if it is renamed. */
public final class ScanTable {
  private static final Set<Kind> FLOATING = Set.of(Kind.FLOAT, Kind.DOUBLE);

  private final TableSchema source;
  private final List<ScanColumn> columns;
  private TableName name;

  ScanTable(TableSchema source, TableName name, UnaryOperator<String> columnNames) {
    this.source = source;
    this.name = name;
    this.columns =
        source.columns().stream()
            .map(column -> new ScanColumn(column, columnNames.apply(column.name())))
            .toList();
  }

  TableSchema source() {
    return source;
  }

  TableName tableName() {
    return name;
  }

  ScanColumn column(int id) {
    return columns.stream().filter(column -> column.source().id() == id).findFirst().orElseThrow();
  }

  public String getSchema() {
    return name.schema();
  }

  public void setSchema(String schema) {
    name = new TableName(schema, name.table());
  }

  public String getName() {
    return name.table();
  }

  public void setTable(String table) {
    name = new TableName(name.schema(), table);
  }

  public String getComment() {
    return source.comment();
  }

  public List<ScanColumn> getAllColumns() {
    return columns;
  }

  public @Nullable ScanKey getPrimaryKey() {
    return source.uniqueKeys().stream()
        .filter(UniqueKey::primary)
        .map(this::key)
        .findFirst()
        .orElse(null);
  }

  /**
   * Returns the unique key with the fewest columns, among those with no nullable or floating-point
   * column.
   */
  public @Nullable ScanKey getPKFromUniqueIndex() {
    return source.uniqueKeys().stream()
        .filter(
            key ->
                key.columns().stream()
                    .map(source::column)
                    .noneMatch(
                        column -> column.nullable() || FLOATING.contains(column.type().kind())))
        .min(Comparator.comparingInt(key -> key.columns().size()))
        .map(this::key)
        .orElse(null);
  }

  private ScanKey key(UniqueKey key) {
    return new ScanKey(key.name(), key.columns().stream().map(this::column).toList());
  }

  @Override
  public String toString() {
    return name.toString();
  }
}
