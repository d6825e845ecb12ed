package io.combline.hdfs;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.ColumnScan;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.ParquetKeys;
import io.combline.hdfs.staging.StagingReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Reads the keys in a table's files, so that a merge can be planned by them. */
public final class StoredKeys {
  /** Takes a key and the number of rows that it adds to the table. */
  public interface Sink {
    void accept(SortKey key, long rows);
  }

  private final SourceFolder folder;
  private final long tableId;
  private final FileSetReader reader;
  private final TableFileSet fileSet;
  private final List<Column> columns;

  public StoredKeys(SourceFolder folder, long tableId, TableFileSet fileSet) {
    this.folder = folder;
    this.tableId = tableId;
    this.reader = new FileSetReader(folder, tableId, fileSet, LongValues.WHOLE);
    this.fileSet = fileSet;
    this.columns = SortKey.columns(fileSet);
  }

  /** Returns a scan of some columns, in some parts and in all staged lines. */
  public ColumnScan scan(List<Part> parts, List<Integer> columnIds) {
    return new FileSetScan(folder, tableId, fileSet.withParts(parts), columnIds);
  }

  /** Gives each staged line's key, with 1 for an insert, -1 for a delete and 0 for an update. */
  public void staged(Sink sink) {
    reader.forEachStagedFile((schema, in) -> staged(in, schema, sink));
  }

  private void staged(InputStream in, TableSchema schema, Sink sink) throws IOException {
    StagingReader.readColumns(
        in,
        schema,
        columnsIn(schema),
        line -> sink.accept(SortKey.ofValues(columns, line.values()), addedRows(line)));
  }

  private static int addedRows(TypedRow line) {
    return switch (line.operation()) {
      case INSERT -> 1;
      case DELETE -> -1;
      case UPDATE -> 0;
    };
  }

  /**
   * Gives one key for each {@code stride} rows of a part, or for fewer at the end of a row group.
   */
  public void sample(Part part, long stride, Sink sink) {
    List<Column> stored = columnsIn(fileSet.version(part.version()).schema());
    reader.forEachFile(
        part,
        file ->
            ParquetKeys.sample(
                file, stored, stride, (key, rows) -> sink.accept(new SortKey(columns, key), rows)));
  }

  /** Returns the key's columns as one version has them, where they may be narrower. */
  private List<Column> columnsIn(TableSchema schema) {
    return columns.stream().map(column -> schema.column(column.id())).toList();
  }
}
