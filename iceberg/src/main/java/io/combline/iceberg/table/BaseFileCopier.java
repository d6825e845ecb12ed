package io.combline.iceberg.table;

import io.combline.changes.BaseFile;
import io.combline.core.model.Column;
import io.combline.core.model.RawValue;
import io.combline.core.model.TableSchema;
import io.combline.iceberg.catalog.CatalogConnection;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Makes data files of storage's base files. A column that storage encodes as Iceberg does is copied
 * byte for byte, under its new name and id. Only the others are decoded.
 */
final class BaseFileCopier {
  private final StagedTable staged;
  private final Table table;
  private final TableLayout layout;
  private final TableSchema source;

  /** Storage's pages say of each value whether it is NULL, so even a key is optional in a file. */
  private final List<Types.NestedField> fields;

  private final MessageType fileSchema;

  BaseFileCopier(StagedTable staged, TableLayout layout, TableSchema source) {
    this.staged = staged;
    this.table = staged.table();
    this.layout = layout;
    this.source = source;
    this.fields = layout.schema().columns().stream().map(Types.NestedField::asOptional).toList();
    this.fileSchema = ParquetSchemaUtil.convert(new Schema(fields), "table");
  }

  /** Whether a table's files may be divided and compressed as storage's are. */
  static boolean suits(Table table) {
    return table.spec().isUnpartitioned()
        && CatalogConnection.CODEC.equalsIgnoreCase(
            table.properties().get(TableProperties.PARQUET_COMPRESSION));
  }

  DataFile copy(BaseFile base) throws IOException {
    OutputFile target = staged.newFile(FileFormat.PARQUET, table.spec(), null);
    try (NewParquetFile file = new NewParquetFile(target, fileSchema)) {
      for (int group = 0; group < base.groups().size(); group++) {
        long rows = base.groups().get(group).getRowCount();
        if (rows > 0) {
          file.writer().startBlock(rows);
          for (int place = 0; place < fields.size(); place++) {
            staged.requireNotCancelled();
            writeChunk(base, group, place, file);
          }
          file.writer().endBlock();
        }
      }
      ParquetMetadata footer = file.finish();
      return DataFiles.builder(table.spec())
          .withPath(target.location())
          .withFormat(FileFormat.PARQUET)
          .withFileSizeInBytes(file.length())
          .withMetrics(metrics(footer))
          .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
          .withSortOrder(SortOrder.unsorted())
          .build();
    }
  }

  private void writeChunk(BaseFile base, int group, int place, NewParquetFile file)
      throws IOException {
    Column column = source.column(Math.abs(layout.columnIds().get(place)));
    ColumnChunkMetaData stored = base.chunk(group, column);
    ColumnDescriptor wanted = fileSchema.getColumns().get(place);
    if (layout.field(-column.id()).isEmpty()
        && encodedAlike(stored.getPrimitiveType(), wanted.getPrimitiveType())) {
      file.writer()
          .appendColumnChunk(wanted, base.bytes(), renamed(stored, wanted), null, null, null);
    } else {
      convert(base, group, column, place, file);
    }
  }

  /** Storage may have a time as text, and has every decimal as bytes, however short. */
  private static boolean encodedAlike(PrimitiveType stored, PrimitiveType wanted) {
    PrimitiveTypeName name = stored.getPrimitiveTypeName();
    return name == wanted.getPrimitiveTypeName()
        && stored.getRepetition() == wanted.getRepetition()
        && (name != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
            || stored.getTypeLength() == wanted.getTypeLength());
  }

  private static ColumnChunkMetaData renamed(ColumnChunkMetaData chunk, ColumnDescriptor column) {
    return ColumnChunkMetaData.get(
        ColumnPath.get(column.getPath()),
        column.getPrimitiveType(),
        chunk.getCodec(),
        chunk.getEncodingStats(),
        chunk.getEncodings(),
        chunk.getStatistics(),
        chunk.getFirstDataPageOffset(),
        chunk.getDictionaryPageOffset(),
        chunk.getValueCount(),
        chunk.getTotalSize(),
        chunk.getTotalUncompressedSize());
  }

  private void convert(BaseFile base, int group, Column column, int place, NewParquetFile file)
      throws IOException {
    boolean isRawField = layout.columnIds().get(place) < 0;
    boolean hasRawField = layout.field(-column.id()).isPresent();
    Schema field = new Schema(fields.get(place));
    MessageType type = new MessageType(fileSchema.getName(), fileSchema.getType(place));
    Record record = GenericRecord.create(field);
    ParquetValueWriter<Record> writer = GenericParquetWriter.create(field, type);
    try (ColumnChunkPageWriteStore pages = file.newPages(type);
        ColumnWriteStore store = NewParquetFile.PROPERTIES.newColumnWriteStore(type, pages)) {
      writer.setColumnStore(store);
      base.readColumn(
          group,
          column,
          value -> {
            if (!(value instanceof RawValue raw)) {
              record.set(0, isRawField ? null : IcebergTypes.toRecord(value));
            } else if (hasRawField) {
              record.set(0, isRawField ? raw.text() : null);
            } else {
              throw DataFileWriter.unnotedRawValue(column);
            }
            writer.write(0, record);
            store.endRecord();
          });
      store.flush();
      pages.flushToFileWriter(file.writer());
    }
  }

  /** Iceberg would take the bounds of some row groups for those of the whole file. */
  private Metrics metrics(ParquetMetadata footer) {
    Set<Integer> unbounded = new HashSet<>();
    for (BlockMetaData group : footer.getBlocks()) {
      group.getColumns().stream()
          .filter(chunk -> !hasBounds(chunk))
          .forEach(chunk -> unbounded.add(chunk.getPrimitiveType().getId().intValue()));
    }
    return MetricsUtil.copyWithoutFieldCountsAndBounds(
        ParquetUtil.footerMetrics(footer, Stream.empty(), MetricsConfig.forTable(table)),
        unbounded);
  }

  /** Parquet and Iceberg differ on NaN and on the sign of zero, so floats get no bounds. */
  private static boolean hasBounds(ColumnChunkMetaData chunk) {
    PrimitiveTypeName type = chunk.getPrimitiveType().getPrimitiveTypeName();
    Statistics<?> found = chunk.getStatistics();
    return type != PrimitiveTypeName.FLOAT
        && type != PrimitiveTypeName.DOUBLE
        && found.isNumNullsSet()
        && (found.hasNonNullValue() || found.getNumNulls() == chunk.getValueCount());
  }
}
