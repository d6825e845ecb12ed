package io.combline.hdfs;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Part;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.ParquetKeys;
import io.combline.hdfs.staging.StagingReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the keys in a table's files, so that a merge can be planned by them. */
public final class StoredKeys {
  /** Takes a key, and by how many rows it makes the table grow. */
  public interface Sink {
    void accept(SortKey key, long rows);
  }

  private final FileSetReader reader;
  private final TableFileSet fileSet;
  private final List<Column> columns;

  public StoredKeys(SourceFolder folder, long tableId, TableFileSet fileSet) {
    this.reader = new FileSetReader(folder, tableId, fileSet);
    this.fileSet = fileSet;
    this.columns = SortKey.columns(fileSet);
  }

  /** Gives every staged line: 1 for an insert, -1 for a delete, and 0 for a partial row. */
  public void staged(Sink sink) {
    reader.forEachStagedFile((schema, in) -> staged(in, schema, sink));
  }

  private void staged(InputStream in, TableSchema schema, Sink sink) throws IOException {
    int[] places =
        columns.stream()
            .mapToInt(
                column ->
                    StagingReader.LEADING_FIELDS
                        + schema.columns().indexOf(schema.column(column.id())))
            .toArray();
    int needed = IntStream.of(places).max().orElse(0) + 1;
    try (BufferedReader lines = StagingReader.lines(in)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        List<@Nullable String> fields = StagingReader.split(line, needed);
        List<String> key = new ArrayList<>(places.length);
        for (int place : places) {
          String text = Objects.requireNonNull(fields.get(place));
          boolean binary = columns.get(key.size()).type().kind() == ColumnType.Kind.BINARY;
          key.add(binary ? hex(Base64.getDecoder().decode(text)) : text);
        }
        sink.accept(
            new SortKey(columns, key), line.charAt(0) == 'I' ? 1 : line.charAt(0) == 'D' ? -1 : 0);
      }
    }
  }

  /**
   * Gives one key for each {@code stride} rows of a part, or for fewer at the end of a row group.
   */
  public void sample(Part part, long stride, Sink sink) {
    TableSchema schema = schema(part.version());
    List<Column> stored = columns.stream().map(column -> schema.column(column.id())).toList();
    reader.forEachFile(
        part,
        file ->
            ParquetKeys.sample(
                file, stored, stride, (key, rows) -> sink.accept(new SortKey(columns, key), rows)));
  }

  private TableSchema schema(int version) {
    return fileSet.version(version).schema();
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().withUpperCase().formatHex(bytes);
  }
}
