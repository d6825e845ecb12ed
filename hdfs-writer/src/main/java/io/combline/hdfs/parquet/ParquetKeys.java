package io.combline.hdfs.parquet;

import io.combline.core.model.Column;
import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedValues;
import io.combline.hdfs.data.LongValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;

/** Finds the keys in base files, whether Combline or Hive wrote them, for {@link SortKey}. */
public final class ParquetKeys {

  private ParquetKeys() {}

  /**
   * Describes a part by its row groups' statistics. No key in a group is below the key made of each
   * column's lowest value, or above the one made of the highest values, so those two bound it.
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
        bounds(groups, columns, Statistics::genericGetMin)
            .min(Comparator.naturalOrder())
            .map(SortKey::values)
            .orElse(List.of()),
        bounds(groups, columns, Statistics::genericGetMax)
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

  private static Stream<SortKey> bounds(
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
   * @param keys takes a key and the number of rows that it stands for
   */
  public static void sample(
      ParquetFileReader file,
      List<Column> columns,
      long stride,
      BiConsumer<List<String>, Long> keys)
      throws IOException {
    RowMaterializer current = new RowMaterializer(columns, LongValues.WHOLE);
    long[] rowsToSkip = {0};
    current.forEachRow(
        file,
        leftInGroup -> {
          if (rowsToSkip[0] == 0) {
            rowsToSkip[0] = Math.min(stride, leftInGroup);
            List<String> key = new ArrayList<>();
            for (int i = 0; i < columns.size(); i++) {
              key.add(TypedValues.sortText(Objects.requireNonNull(current.value(i))));
            }
            keys.accept(key, rowsToSkip[0]);
          }
          rowsToSkip[0]--;
        });
  }

  /** Spells the lowest or the highest value that a footer gives for a column. */
  private static String text(Column column, Object bound) {
    if (column.type().isTime() && bound instanceof Number number) {
      return TypedValues.sortText(FieldConverter.decodeTime(column.type(), number.longValue()));
    }
    return TypedValues.sortText(
        bound instanceof Binary binary ? FieldConverter.decode(column.type(), binary) : bound);
  }
}
