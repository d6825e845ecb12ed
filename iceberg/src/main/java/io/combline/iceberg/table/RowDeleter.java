package io.combline.iceberg.table;

import io.combline.changes.NetChange;
import io.combline.changes.RowKey;
import io.combline.changes.RowSizes;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that some changes replace, and deletes them by position. It scans the key's
 * columns of the files that may have them, whenever the keys that it was given fill its share of
 * the heap.
 */
final class RowDeleter {
  private final StagedTable staged;
  private final Table table;
  private final List<FileScanTask> files;
  private final Types.NestedField firstKeyField;
  private final DataFileReader keyReader;
  private final DataFileReader rowReader;
  private final Consumer<@Nullable Object[]> completedRows;
  private final long memoryBytes;

  /** How many rows are still to be found for each key. */
  private final Map<RowKey, Long> sought = new HashMap<>();

  private final Map<RowKey, NetChange> partialRows = new HashMap<>();
  private long bytes;

  /** All deleted positions of each file that has got new ones. */
  private final IdentityHashMap<FileScanTask, PositionDeleteIndex> deleted =
      new IdentityHashMap<>();

  /**
   * @param completedRows takes what a partial row makes of the row that it replaces
   */
  RowDeleter(
      StagedTable staged,
      TableLayout layout,
      TableSchema source,
      long memoryBytes,
      Consumer<@Nullable Object[]> completedRows) {
    List<Column> key = source.key().isEmpty() ? source.columns() : source.keyColumns();
    this.staged = staged;
    this.table = staged.table();
    this.firstKeyField = layout.field(key.get(0).id()).orElseThrow();
    this.files = TableContents.files(table, List.of(firstKeyField.name()));
    this.keyReader = new DataFileReader(table, layout, key);
    this.rowReader = new DataFileReader(table, layout, source.columns());
    this.completedRows = completedRows;
    this.memoryBytes = memoryBytes;
  }

  /** Deletes up to that many rows with the change's key. Each key may come only once. */
  void delete(NetChange change, long rows) {
    sought.put(change.key(), rows);
    bytes += RowSizes.heapBytes(change.key().values());
    if (change.row().isPartial()) {
      partialRows.put(change.key(), change);
      bytes += RowSizes.heapBytes(Arrays.asList(change.row().values()));
    }
    if (bytes > memoryBytes) {
      findRows();
    }
  }

  private void findRows() {
    SoughtKeys ranges = new SoughtKeys(firstKeyField, sought.keySet());
    for (FileScanTask file : files) {
      if (!sought.isEmpty()) {
        ranges.filterFor(file.file()).ifPresent(filter -> findRowsIn(file, filter));
      }
    }
    sought.clear();
    partialRows.clear();
    bytes = 0;
  }

  private void findRowsIn(FileScanTask file, Expression filter) {
    staged.requireNotCancelled();
    Map<Long, NetChange> toComplete = new HashMap<>();
    // The old deletes are read only if some key matches.
    List<PositionDeleteIndex> known =
        new ArrayList<>(Stream.ofNullable(deleted.get(file)).toList());
    keyReader.read(
        file,
        filter,
        (values, position) -> {
          RowKey key = RowKey.of(values);
          if (!sought.containsKey(key)) {
            return;
          }
          if (known.isEmpty()) {
            known.add(DataFileReader.deletedRows(table, file));
          }
          PositionDeleteIndex positions = known.get(0);
          if (!positions.isDeleted(position)) {
            positions.delete(position);
            deleted.put(file, positions);
            sought.computeIfPresent(key, (unused, rows) -> rows == 1 ? null : rows - 1);
            Optional.ofNullable(partialRows.get(key))
                .ifPresent(change -> toComplete.put(position, change));
          }
        });
    if (!toComplete.isEmpty()) {
      rowReader.read(
          file,
          filter,
          (values, position) -> {
            NetChange change = toComplete.get(position);
            if (change != null) {
              completedRows.accept(change.appliedTo(values));
            }
          });
    }
  }

  /** Writes the deletes. Each data file gets one delete file, which replaces those that it had. */
  void addTo(RowDelta delta) {
    findRows();
    deleted.forEach(
        (file, positions) -> {
          try {
            delta.addDeletes(
                staged.metadata().formatVersion() >= 3
                    ? writeVector(file, positions)
                    : writePositions(file, positions));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          file.deletes().stream()
              .filter(ContentFileUtil::isFileScoped)
              .forEach(delta::removeDeletes);
        });
  }

  private DeleteFile writeVector(FileScanTask file, PositionDeleteIndex positions)
      throws IOException {
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            () -> staged.newFile(FileFormat.PUFFIN, file.spec(), file.partition()), path -> null);
    try (writer) {
      writer.delete(file.file().location(), positions, file.spec(), file.partition());
    }
    return writer.result().deleteFiles().get(0);
  }

  private DeleteFile writePositions(FileScanTask file, PositionDeleteIndex positions)
      throws IOException {
    PositionDeleteWriter<Record> writer =
        Parquet.writeDeletes(staged.newFile(FileFormat.PARQUET, file.spec(), file.partition()))
            .setAll(table.properties())
            .metricsConfig(MetricsConfig.forPositionDelete())
            .withSpec(file.spec())
            .withPartition(file.partition())
            .buildPositionWriter();
    PositionDelete<Record> row = PositionDelete.create();
    try (writer) {
      positions.forEach(position -> writer.write(row.set(file.file().location(), position)));
    }
    return writer.toDeleteFile();
  }
}
