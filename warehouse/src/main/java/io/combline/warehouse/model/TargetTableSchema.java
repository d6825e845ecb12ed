package io.combline.warehouse.model;

import io.combline.core.model.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The columns that a table should have in a warehouse. */
public final class TargetTableSchema {
  private final TableSchema source;
  private final List<TargetColumn> columns;
  private final Map<TargetColumn, TargetColumnType> types;
  private final Map<Integer, Integer> indexesById = new HashMap<>();

  /**
   * @param types has one column for each of the source's, in their order, and then the raw columns
   */
  public TargetTableSchema(TableSchema source, Map<TargetColumn, TargetColumnType> types) {
    this.source = source;
    this.columns = List.copyOf(types.keySet());
    this.types = Map.copyOf(types);
    source.columns().forEach(column -> indexesById.put(column.id(), indexesById.size()));
  }

  public TableSchema source() {
    return source;
  }

  public List<TargetColumn> columns() {
    return columns;
  }

  public TargetColumnType typeOf(TargetColumn column) {
    return Objects.requireNonNull(types.get(column));
  }

  /** Returns the index of the column's value in a row of the source. */
  public int sourceIndex(TargetColumn column) {
    return Objects.requireNonNull(indexesById.get(column.columnId()));
  }

  public boolean hasKey() {
    return !source.key().isEmpty();
  }

  public List<TargetColumn> key() {
    return source.key().stream().map(indexesById::get).map(columns::get).toList();
  }

  public List<TargetColumn> outsideKey() {
    return columns.stream().filter(column -> !column.inKey()).toList();
  }

  /**
   * Returns the columns that tell rows apart: the key with its raw columns, or all if there is no
   * key.
   */
  public List<TargetColumn> identity() {
    return hasKey()
        ? Stream.concat(
                key().stream(), columns.stream().filter(column -> column.raw() && column.inKey()))
            .toList()
        : columns;
  }

  /** Whether the table has a key that is never NULL, and that {@code =} compares exactly. */
  public boolean hasPlainKey() {
    return hasKey() && identity().stream().noneMatch(column -> column.raw() || column.isFloating());
  }
}
