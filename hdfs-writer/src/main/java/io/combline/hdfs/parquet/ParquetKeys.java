package io.combline.hdfs.parquet;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;

/** Finds the keys in base files, ours or Hive's, and spells them for {@link SortKey}. */
public final class ParquetKeys {

  private ParquetKeys() {}

  /**
   * A part with these row groups. A key is not below the lowest values of its columns taken
   * together, nor above the highest, so the footers bound it.
   */
  static Part part(
      Folder part, TableSchema table, List<BlockMetaData> groups, List<DataFile> files) {
    List<Column> columns =
        SortKey.columns(TableFileSet.empty(new SchemaVersion(part.version(), table), 0)).stream()
            .takeWhile(
                column -> groups.stream().allMatch(group -> isBounded(statistics(group, column))))
            .toList();
    return new Part(
        part.id(),
        part.version(),
        groups.stream().mapToLong(BlockMetaData::getRowCount).sum(),
        files.stream().mapToLong(DataFile::bytes).sum(),
        corners(groups, columns, Statistics::genericGetMin)
            .min(Comparator.naturalOrder())
            .map(SortKey::values)
            .orElse(List.of()),
        corners(groups, columns, Statistics::genericGetMax)
            .max(Comparator.naturalOrder())
            .map(SortKey::values)
            .orElse(List.of()),
        files);
  }

  private static boolean isBounded(Statistics<?> statistics) {
    return statistics.hasNonNullValue() && statistics.getNumNulls() == 0;
  }

  private static Statistics<?> statistics(BlockMetaData group, Column column) {
    ColumnChunkMetaData chunk =
        group.getColumns().stream()
            .filter(found -> found.getPath().toDotString().equals(column.storedName()))
            .findFirst()
            .orElseThrow(
                () -> new IllegalArgumentException("it lacks the column " + column.storedName()));
    return chunk.getStatistics();
  }

  private static Stream<SortKey> corners(
      List<BlockMetaData> groups, List<Column> columns, Function<Statistics<?>, Object> end) {
    return groups.stream()
        .map(
            group ->
                new SortKey(
                    columns,
                    columns.stream()
                        .map(column -> text(column, end.apply(statistics(group, column))))
                        .toList()));
  }

  /**
   * Gives the key of one row in each {@code stride}, and reads no other column.
   *
   * @param columns as the file's version has them
   * @param keys takes a key and how many rows it stands for
   */
  public static void sample(
      ParquetFileReader file,
      List<Column> columns,
      long stride,
      BiConsumer<List<String>, Long> keys)
      throws IOException {
    ParquetRows.forEachGroup(
        file,
        columns.stream().map(Column::storedName).toList(),
        (readers, count) -> {
          for (long left = count; left > 0; left -= stride) {
            long rows = Math.min(stride, left);
            List<String> key = new ArrayList<>();
            for (ColumnReader reader : readers) {
              key.add(text(columns.get(key.size()), ParquetRows.current(reader)));
              pass(reader, rows);
            }
            keys.accept(key, rows);
          }
        });
  }

  private static void pass(ColumnReader reader, long rows) {
    for (long row = 0; row < rows; row++) {
      reader.skip();
      reader.consume();
    }
  }

  private static String text(Column column, Object value) {
    return column.type().kind() == ColumnType.Kind.BINARY
        ? HexFormat.of().withUpperCase().formatHex(((Binary) value).getBytes())
        : ParquetRows.text(column.type(), value);
  }
}
