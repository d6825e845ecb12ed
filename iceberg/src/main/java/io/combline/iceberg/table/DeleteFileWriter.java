package io.combline.iceberg.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;

/**
 * Writes all deleted positions of one data file. In format 2 each position comes with the data
 * file's path, which Iceberg's own writer would encode and compare once for each.
 */
@SuppressWarnings("deprecation") // Parquet's first kind of page has these names for its encodings.
final class DeleteFileWriter {
  private static final MessageType SCHEMA =
      ParquetSchemaUtil.convert(DeleteSchemaUtil.pathPosSchema(), "table");
  private static final ColumnDescriptor PATH = SCHEMA.getColumns().get(0);
  private static final ColumnDescriptor POSITION = SCHEMA.getColumns().get(1);
  private static final int PAGE_ROWS = 100_000;

  private DeleteFileWriter() {}

  static DeleteFile write(StagedTable staged, FileScanTask data, PositionDeleteIndex positions) {
    try {
      return staged.metadata().formatVersion() >= 3
          ? writeVector(staged, data, positions)
          : writePositions(staged, data, positions);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DeleteFile writeVector(
      StagedTable staged, FileScanTask data, PositionDeleteIndex positions) throws IOException {
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            () -> staged.newFile(FileFormat.PUFFIN, data.spec(), data.partition()), path -> null);
    try (writer) {
      writer.delete(data.file().location(), positions, data.spec(), data.partition());
    }
    return writer.result().deleteFiles().get(0);
  }

  private static DeleteFile writePositions(
      StagedTable staged, FileScanTask data, PositionDeleteIndex positions) throws IOException {
    OutputFile target = staged.newFile(FileFormat.PARQUET, data.spec(), data.partition());
    int rows = Math.toIntExact(positions.cardinality());
    try (NewParquetFile file = new NewParquetFile(target, SCHEMA);
        ColumnChunkPageWriteStore pages = file.newPages(SCHEMA)) {
      writePaths(Binary.fromString(data.file().location()), rows, pages.getPageWriter(PATH));
      writePositions(positions, rows, pages.getPageWriter(POSITION));
      file.writer().startBlock(rows);
      pages.flushToFileWriter(file.writer());
      file.writer().endBlock();
      ParquetMetadata footer = file.finish();
      // Readers learn from the bounds of the path that the deletes are for one data file.
      return FileMetadata.deleteFileBuilder(data.spec())
          .ofPositionDeletes()
          .withPath(target.location())
          .withFormat(FileFormat.PARQUET)
          .withPartition(data.partition())
          .withFileSizeInBytes(file.length())
          .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
          .withMetrics(
              ParquetUtil.footerMetrics(footer, Stream.empty(), MetricsConfig.forPositionDelete()))
          .build();
    }
  }

  /** Writes a dictionary of one path, and one run of that path's id. */
  private static void writePaths(Binary path, int rows, PageWriter pages) throws IOException {
    Statistics<?> bounds = Statistics.createStats(PATH.getPrimitiveType());
    bounds.updateStats(path);
    // The page has the ids' width of one bit, twice the run's length, and the id.
    BytesInput ids =
        BytesInput.concat(
            BytesInput.from(new byte[] {1}),
            BytesInput.fromUnsignedVarInt(2 * rows),
            BytesInput.from(new byte[] {0}));
    writePage(ids, rows, bounds, Encoding.PLAIN_DICTIONARY, pages);
    pages.writeDictionaryPage(
        new DictionaryPage(
            BytesInput.concat(BytesInput.fromInt(path.length()), BytesInput.from(path.getBytes())),
            1,
            Encoding.PLAIN_DICTIONARY));
  }

  private static void writePositions(PositionDeleteIndex positions, int rows, PageWriter pages) {
    ByteBuffer page =
        ByteBuffer.allocate(Math.min(PAGE_ROWS, rows) * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    positions.forEach(
        position -> {
          if (!page.hasRemaining()) {
            endPage(page, pages);
          }
          page.putLong(position);
        });
    endPage(page, pages);
  }

  private static void endPage(ByteBuffer positions, PageWriter pages) {
    int bytes = positions.position();
    Statistics<?> bounds = Statistics.createStats(POSITION.getPrimitiveType());
    bounds.updateStats(positions.getLong(0));
    bounds.updateStats(positions.getLong(bytes - Long.BYTES));
    writePage(
        BytesInput.from(positions.slice(0, bytes)),
        bytes / Long.BYTES,
        bounds,
        Encoding.PLAIN,
        pages);
    positions.clear();
  }

  /** A required column has no levels. */
  private static void writePage(
      BytesInput values, int rows, Statistics<?> bounds, Encoding encoding, PageWriter pages) {
    try {
      pages.writePage(
          values, rows, rows, bounds, Encoding.BIT_PACKED, Encoding.BIT_PACKED, encoding);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
