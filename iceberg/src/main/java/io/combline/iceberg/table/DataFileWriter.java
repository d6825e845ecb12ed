package io.combline.iceberg.table;

import io.combline.changes.NetChanges;
import io.combline.changes.RowSizes;
import io.combline.core.model.Column;
import io.combline.core.model.RawValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Writes whole rows into new data files of a table. */
final class DataFileWriter implements AutoCloseable {
  static final long FILE_BYTES = 128L << 20;

  /** A row group is in memory while it is written or read. */
  static final long ROW_GROUP_BYTES = Math.min(32L << 20, NetChanges.MEMORY_BYTES);

  private static final int ROWS_PER_SIZE_CHECK = 1000;

  private final StagedTable staged;
  private final PartitionSpec spec;
  private final List<Column> columns;
  private final int[] rawPlaces;
  private final Record record;
  private final List<DataFile> files = new ArrayList<>();
  private @Nullable PartitionBuffers buffers;
  private int timePlace;
  private Function<Object, Object> periodOf = Function.identity();
  private @Nullable DataWriter<Record> open;
  private @Nullable Integer openPartition;
  private long rowCount;

  DataFileWriter(StagedTable staged, TableLayout layout, List<Column> columns, long memoryBytes) {
    this.staged = staged;
    this.spec = staged.table().spec();
    this.columns = columns;
    this.rawPlaces =
        columns.stream().mapToInt(column -> layout.columnIds().indexOf(-column.id())).toArray();
    this.record = GenericRecord.create(layout.schema());
    if (spec.isPartitioned()) {
      PartitionField period = spec.fields().get(0);
      Types.NestedField time = layout.schema().findField(period.sourceId());
      timePlace = layout.schema().columns().indexOf(time);
      periodOf = bind(period, time.type());
      buffers = new PartitionBuffers(columns.size(), memoryBytes);
    }
  }

  @SuppressWarnings("unchecked") // The values are of the field's type.
  private static Function<Object, Object> bind(PartitionField period, Type type) {
    return ((Transform<Object, Object>) period.transform()).bind(type);
  }

  void add(@Nullable Object[] values) {
    RowSizes.requireFit(values);
    if (buffers == null) {
      write(null, values);
      return;
    }
    staged.requireNotCancelled();
    Object time = values[timePlace];
    buffers.add(
        time == null || time instanceof RawValue
            ? null
            : (Integer) periodOf.apply(IcebergTypes.toInternal(time)),
        values);
  }

  private void write(@Nullable Integer partition, @Nullable Object[] values) {
    staged.requireNotCancelled();
    if (open != null
        && (!Objects.equals(partition, openPartition)
            || (++rowCount % ROWS_PER_SIZE_CHECK == 0 && open.length() >= FILE_BYTES))) {
      endFile();
    }
    if (open == null) {
      open = beginFile(partition);
      openPartition = partition;
    }
    for (int i = 0; i < rawPlaces.length; i++) {
      String raw = values[i] instanceof RawValue value ? value.text() : null;
      record.set(i, raw == null ? IcebergTypes.toRecord(values[i]) : null);
      if (rawPlaces[i] >= 0) {
        record.set(rawPlaces[i], raw);
      } else if (raw != null) {
        throw unnotedRawValue(columns.get(i));
      }
    }
    open.write(record);
  }

  static IllegalStateException unnotedRawValue(Column column) {
    return new IllegalStateException("Storage has not noted the raw values of " + column.name());
  }

  private DataWriter<Record> beginFile(@Nullable Integer period) {
    PartitionData partition = new PartitionData(spec.partitionType());
    if (spec.isPartitioned()) {
      partition.set(0, period);
    }
    return open(staged, partition);
  }

  /** Begins a data file in the table's present schema and partitioning. */
  static DataWriter<Record> open(StagedTable staged, @Nullable StructLike partition) {
    try {
      return Parquet.writeData(staged.newFile(FileFormat.PARQUET, staged.table().spec(), partition))
          .forTable(staged.table())
          .withPartition(partition)
          .withSortOrder(SortOrder.unsorted())
          // By default Parquet takes 100 rows or more before it measures them, however large.
          .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1")
          .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "4")
          .createWriterFunc(GenericParquetWriter::create)
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void endFile() {
    DataWriter<Record> ending = open;
    open = null;
    if (ending != null) {
      try {
        ending.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      files.add(ending.toDataFile());
    }
  }

  /** Returns the files. Call it once, after the last row. */
  List<DataFile> finish() {
    if (buffers != null) {
      buffers.drain(this::write);
    }
    endFile();
    return files;
  }

  @Override
  public void close() {
    try {
      endFile();
    } finally {
      if (buffers != null) {
        buffers.close();
      }
    }
  }
}
