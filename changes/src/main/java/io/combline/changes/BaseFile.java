package io.combline.changes;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SeekableInput;
import io.combline.hdfs.parquet.ParquetInput;
import io.combline.hdfs.parquet.ParquetRows;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * An open Parquet file of a table's base, for a target that keeps Parquet too. It has the table's
 * newest columns, and no staged line changes any of its rows.
 */
public final class BaseFile implements AutoCloseable {
  /** Takes the files. It is called on several threads at once. */
  public interface Sink {
    /** What it makes of a file counts only if the whole read succeeds. */
    void accept(BaseFile file) throws IOException;
  }

  /** A page ends soon after 1 MiB, unless it has a large value. */
  private static final int USUAL_PAGE_BYTES = 2 << 20;

  private final TableSchema table;
  private final ParquetFileReader reader;
  private final SeekableInputStream bytes;

  BaseFile(TableSchema table, SeekableInput in, long length) throws IOException {
    this.table = table;
    this.reader = ParquetInput.open(in, length);
    this.bytes = new ParquetInput(in, length).newStream();
  }

  /** Whether a row may be too large for the heap, which only decoding it would tell. */
  boolean mayHaveLargeRows() throws IOException {
    for (BlockMetaData group : groups()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        if (chunk.getTotalSize() > USUAL_PAGE_BYTES
            && !hasUsualPages(reader.readOffsetIndex(chunk))) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean hasUsualPages(@Nullable OffsetIndex pages) {
    return pages != null
        && IntStream.range(0, pages.getPageCount())
            .allMatch(page -> pages.getCompressedPageSize(page) <= USUAL_PAGE_BYTES);
  }

  public List<BlockMetaData> groups() {
    return reader.getRowGroups();
  }

  /** Returns a column's chunk, in which the values that Hive cannot hold are NULL. */
  public ColumnChunkMetaData chunk(int group, Column column) {
    int place = reader.getFileMetaData().getSchema().getFieldIndex(column.storedName());
    return groups().get(group).getColumns().get(place);
  }

  public SeekableInputStream bytes() {
    return bytes;
  }

  /** Gives the typed values that a column has in one row group. */
  public void readColumn(int group, Column column, Consumer<@Nullable Object> values)
      throws IOException {
    new ParquetRows(table.reshaped(List.of(column), List.of()), LongValues.WHOLE, false)
        .read(reader, group, row -> true, row -> values.accept(row.values()[0]));
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
