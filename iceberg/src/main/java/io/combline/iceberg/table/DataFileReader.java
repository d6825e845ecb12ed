package io.combline.iceberg.table;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import io.combline.core.model.TypedValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads some of the source's columns from a table's data files, as storage would give them. A
 * column may have got a wider type since the table had this layout, or may have been added.
 */
public final class DataFileReader {
  /** Takes a row with its position in its file. */
  interface Sink {
    void accept(@Nullable Object[] values, long position);
  }

  private final Table table;
  private final List<Types.NestedField> projection =
      new ArrayList<>(List.of(MetadataColumns.ROW_POSITION));
  private final List<Function<Record, @Nullable Object>> getters = new ArrayList<>();

  public DataFileReader(Table table, TableLayout layout, List<Column> columns) {
    this.table = table;
    columns.forEach(column -> getters.add(getter(layout, column)));
  }

  private Function<Record, @Nullable Object> getter(TableLayout layout, Column column) {
    Types.NestedField field = layout.field(column.id()).orElse(null);
    if (field == null) {
      Object fill = column.fillValue();
      return row -> fill;
    }
    int place = project(field);
    int rawPlace = layout.field(-column.id()).map(this::project).orElse(-1);
    Function<Record, @Nullable Object> stored =
        row ->
            rawPlace >= 0 && row.get(rawPlace) instanceof String raw
                ? new RawValue(raw)
                : IcebergTypes.fromRecord(row.get(place));
    if (field.type().equals(IcebergTypes.of(column.type()))) {
      return stored;
    }
    ColumnType oldType = IcebergTypes.inStorage(field.type());
    return row -> TypedValues.widen(stored.apply(row), oldType, column.type());
  }

  private int project(Types.NestedField field) {
    projection.add(field);
    return projection.size() - 1;
  }

  /** Gives the rows of some files that are not deleted. */
  public void readRows(List<FileScanTask> files, Consumer<@Nullable Object[]> rows) {
    for (FileScanTask file : files) {
      PositionDeleteIndex deleted = deletedRows(table, file);
      read(
          file,
          Expressions.alwaysTrue(),
          (values, position) -> {
            if (!deleted.isDeleted(position)) {
              rows.accept(values);
            }
          });
    }
  }

  /** Gives every row, deleted or not, of the row groups that may match a filter. */
  void read(FileScanTask file, Expression filter, Sink sink) {
    Schema schema = new Schema(projection);
    try (CloseableIterable<Record> rows =
        Parquet.read(table.io().newInputFile(file.file()))
            .project(schema)
            .filter(filter)
            .reuseContainers()
            .createReaderFunc(fileSchema -> GenericParquetReaders.buildReader(schema, fileSchema))
            .build()) {
      for (Record row : rows) {
        @Nullable Object[] values = new Object[getters.size()];
        for (int i = 0; i < values.length; i++) {
          values[i] = getters.get(i).apply(row);
        }
        sink.accept(values, row.get(0, Long.class));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the positions of a file's deleted rows, to which the caller may add. */
  static PositionDeleteIndex deletedRows(Table table, FileScanTask file) {
    if (file.deletes().stream()
        .anyMatch(deletes -> deletes.content() == FileContent.EQUALITY_DELETES)) {
      throw ComblineException.check("someone else has deleted rows of it in the target");
    }
    PositionDeleteIndex positions = Deletes.toPositionIndex(CloseableIterable.empty());
    if (!file.deletes().isEmpty()) {
      positions.merge(
          new BaseDeleteLoader(table.io()::newInputFile)
              .loadPositionDeletes(file.deletes(), file.file().location()));
    }
    return positions;
  }
}
