package io.combline.hdfs.parquet;

import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the pages of each {@link ColumnChunkWriter} into row groups, and those into a file. That
 * takes less CPU than {@code AvroParquetWriter}, as {@code benchmarks/run parquet} shows, and gives
 * an equivalent file. The file is created only when the first row group is complete.
 */
final class DirectParquetWriter implements AutoCloseable {
  /** Row groups are small, because each of several copying threads holds one in memory. */
  private static final long ROW_GROUP_BYTES = 32L << 20;

  private static final int ROWS_BETWEEN_CHECKS = 1000;
  private static final long BYTES_BETWEEN_CHECKS = 1 << 20;
  private static final int STATISTICS_BYTES = 64;
  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder().withStatisticsTruncateLength(STATISTICS_BYTES).build();

  private final DurableOutputFile target;
  private final Schema avroSchema;
  private final MessageType schema;
  private final PageMemory memory = new PageMemory();
  private final ColumnChunkWriter[] columns;
  private final ColumnChunkPageWriteStore[] pages;
  private @Nullable ParquetFileWriter file;
  private long rowsInGroup;
  private long bytesSinceCheck;

  DirectParquetWriter(DurableOutputFile target, Schema avroSchema) {
    this.target = target;
    this.avroSchema = avroSchema;
    this.schema = AvroSchemas.toParquet(avroSchema);
    this.pages = new ColumnChunkPageWriteStore[schema.getFieldCount()];
    this.columns = new ColumnChunkWriter[schema.getFieldCount()];
    beginGroup();
  }

  private void beginGroup() {
    memory.clear();
    for (int i = 0; i < columns.length; i++) {
      // A store has one codec, so each column has its own.
      MessageType alone = new MessageType(schema.getName(), schema.getType(i));
      ColumnDescriptor column = alone.getColumns().get(0);
      pages[i] =
          new ColumnChunkPageWriteStore(
              new ColumnCompressor(memory),
              alone,
              memory,
              PROPERTIES.getColumnIndexTruncateLength(),
              PROPERTIES.getPageWriteChecksumEnabled());
      columns[i] = new ColumnChunkWriter(column.getPrimitiveType(), pages[i].getPageWriter(column));
    }
    rowsInGroup = 0;
  }

  /** The result is valid until the row ends. */
  ColumnChunkWriter column(int index) {
    return columns[index];
  }

  /**
   * Ends a row, and writes the row group if it is full.
   *
   * @param bytes the size of the row's text and binary values
   */
  void endRow(long bytes) throws IOException {
    bytesSinceCheck += bytes;
    if (++rowsInGroup % ROWS_BETWEEN_CHECKS == 0 || bytesSinceCheck >= BYTES_BETWEEN_CHECKS) {
      bytesSinceCheck = 0;
      if (Stream.of(columns).mapToLong(ColumnChunkWriter::bufferedBytes).sum() >= ROW_GROUP_BYTES) {
        endGroup();
        beginGroup();
      }
    }
  }

  private void endGroup() throws IOException {
    if (file == null) {
      file =
          new ParquetFileWriter(
              target, schema, ParquetFileWriter.Mode.CREATE, ROW_GROUP_BYTES, 0, null, PROPERTIES);
      file.start();
    }
    file.startBlock(rowsInGroup);
    for (int i = 0; i < columns.length; i++) {
      columns[i].finish();
      pages[i].flushToFileWriter(file);
    }
    file.endBlock();
  }

  /** Writes the last row group and the footer. Without any row, no file is created. */
  void finish() throws IOException {
    if (rowsInGroup > 0) {
      endGroup();
    }
    if (file != null) {
      file.end(Map.of(AvroSchemas.FOOTER_KEY, avroSchema.toString()));
    }
  }

  @Override
  public void close() throws IOException {
    memory.clear();
    if (file != null) {
      file.close();
    }
  }
}
