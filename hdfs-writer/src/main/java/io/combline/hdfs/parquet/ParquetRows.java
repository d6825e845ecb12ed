package io.combline.hdfs.parquet;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.hdfs.data.LongValues;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.jspecify.annotations.Nullable;

/** Reads the typed rows of one version's base files, whether Combline or Hive wrote them. */
public final class ParquetRows {
  /** A whole row group is held in memory, still compressed. */
  private static final long MOST_GROUP_BYTES = Runtime.getRuntime().maxMemory() / 3;

  /** Decoding a row takes several times its size. */
  private static final long MOST_ROW_BYTES = Runtime.getRuntime().maxMemory() / 6;

  private final TableSchema table;
  private final LongValues longValues;

  /** These are the columns to read, beginning with those of the key. */
  private final List<Column> columns;

  /** This has the position of each of those columns in a row. */
  private final int[] places;

  /**
   * @param keyOnly whether the columns outside the key stay unread, and are given as NULL
   */
  public ParquetRows(TableSchema table, LongValues longValues, boolean keyOnly) {
    Stream<Column> others =
        table.columns().stream().filter(column -> !keyOnly && !table.key().contains(column.id()));
    this.table = table;
    this.longValues = longValues;
    this.columns = Stream.concat(table.keyColumns().stream(), others).toList();
    this.places = columns.stream().mapToInt(table.columns()::indexOf).toArray();
  }

  /**
   * Gives every row of a file.
   *
   * @param needsValues sees a row with only its key, and says whether to decode its other values
   *     too. They are NULL otherwise
   */
  public void read(ParquetFileReader file, Predicate<TypedRow> needsValues, Consumer<TypedRow> rows)
      throws IOException {
    file.getRowGroups().forEach(this::requireRoomFor);
    for (int group = 0; group < file.getRowGroups().size(); group++) {
      read(file, group, needsValues, rows);
    }
  }

  /** Does the same for one row group. */
  public void read(
      ParquetFileReader file, int group, Predicate<TypedRow> needsValues, Consumer<TypedRow> rows)
      throws IOException {
    requireRoomFor(file.getRowGroups().get(group));
    RowMaterializer current = new RowMaterializer(columns, longValues);
    int keyColumns = table.key().size();
    int width = table.columns().size();
    current.forEachRow(
        file,
        group,
        left -> {
          @Nullable Object[] values = new Object[width];
          TypedRow row = TypedRow.ofBase(values);
          decode(current, 0, keyColumns, values);
          if (needsValues.test(row)) {
            decode(current, keyColumns, places.length, values);
          }
          rows.accept(row);
        });
  }

  /**
   * Gives the rows of a file that pass a filter. It reads the other columns only in the row groups
   * that have such a row.
   */
  public void read(ParquetFileReader file, RowFilter filter, Consumer<TypedRow> rows)
      throws IOException {
    file.getRowGroups().forEach(this::requireRoomFor);
    RowMaterializer current = new RowMaterializer(columns, longValues);
    for (int group = 0; group < file.getRowGroups().size(); group++) {
      BitSet passed = passing(file, group, filter);
      if (!passed.isEmpty()) {
        current.forEachRow(
            file,
            group,
            left -> {
              if (passed.get((int) left)) {
                @Nullable Object[] values = new Object[table.columns().size()];
                decode(current, 0, places.length, values);
                rows.accept(TypedRow.ofBase(values));
              }
            });
      }
    }
  }

  /** Returns the rows of a group that pass a filter, counted from its end. */
  private BitSet passing(ParquetFileReader file, int group, RowFilter filter) throws IOException {
    RowMaterializer current =
        new RowMaterializer(filter.columns().stream().map(table::column).toList(), longValues);
    @Nullable Object[] values = new Object[filter.columns().size()];
    List<@Nullable Object> list = Arrays.asList(values);
    BitSet passed = new BitSet();
    current.forEachRow(
        file,
        group,
        left -> {
          for (int i = 0; i < values.length; i++) {
            values[i] = current.value(i);
          }
          if (filter.matches().test(list)) {
            passed.set(Math.toIntExact(left));
          }
        });
    return passed;
  }

  private void decode(RowMaterializer current, int from, int to, @Nullable Object[] values) {
    for (int column = from; column < to; column++) {
      values[places[column]] = current.value(column);
    }
  }

  private void requireRoomFor(BlockMetaData group) {
    long rowBytes = group.getTotalByteSize() / Math.max(1, group.getRowCount());
    if (group.getCompressedSize() > MOST_GROUP_BYTES || rowBytes > MOST_ROW_BYTES) {
      throw ComblineException.check(
          "%s has stored rows of about %,d bytes, in a group of %,d, which do not fit in a heap of %,d MiB.\nGive Combline more, as in COMBLINE_OPTS=-Xmx4g."
              .formatted(
                  table.name(),
                  rowBytes,
                  group.getCompressedSize(),
                  Runtime.getRuntime().maxMemory() >> 20));
    }
  }
}
