package io.combline.iceberg.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/**
 * A table's Parquet file that is written by pages or by column chunks, where Iceberg's own writers
 * take only rows. Its stream fails with an {@link UncheckedIOException}, which a reader of storage
 * does not mistake for its own failure.
 */
final class NewParquetFile implements AutoCloseable {
  static final ParquetProperties PROPERTIES = ParquetProperties.builder().build();
  private static final Configuration NO_SETTINGS = new Configuration(false);

  private interface Step {
    void run() throws IOException;
  }

  private final PositionOutputStream out;
  private final ParquetFileWriter writer;
  private final CodecFactory codecs = new CodecFactory(NO_SETTINGS, 1 << 16);
  private long length;

  NewParquetFile(OutputFile file, MessageType schema) throws IOException {
    this.out = file.create();
    this.writer =
        new ParquetFileWriter(
            new Output(), schema, ParquetFileWriter.Mode.CREATE, 0, 0, null, PROPERTIES);
    writer.start();
  }

  ParquetFileWriter writer() {
    return writer;
  }

  /** Returns a buffer for the pages that some columns have in one row group. */
  ColumnChunkPageWriteStore newPages(MessageType columns) {
    return new ColumnChunkPageWriteStore(
        codecs.getCompressor(CompressionCodecName.SNAPPY),
        columns,
        PROPERTIES.getAllocator(),
        PROPERTIES.getColumnIndexTruncateLength());
  }

  /** Writes the footer, and returns it. */
  ParquetMetadata finish() throws IOException {
    writer.end(Map.of());
    return writer.getFooter();
  }

  long length() {
    return length;
  }

  @Override
  public void close() {
    codecs.release();
    unchecked(out::close);
  }

  private static void unchecked(Step step) {
    try {
      step.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Output extends org.apache.parquet.io.PositionOutputStream
      implements org.apache.parquet.io.OutputFile {
    @Override
    public Output create(long blockSizeHint) {
      return this;
    }

    @Override
    public Output createOrOverwrite(long blockSizeHint) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }

    @Override
    public long getPos() {
      return length;
    }

    @Override
    public void write(int next) {
      unchecked(() -> out.write(next));
      length++;
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
      unchecked(() -> out.write(bytes, offset, count));
      length += count;
    }
  }
}
