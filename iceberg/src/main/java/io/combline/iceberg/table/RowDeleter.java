package io.combline.iceberg.table;

import io.combline.changes.NetChange;
import io.combline.changes.RowKey;
import io.combline.changes.RowSizes;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Parallel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that some changes replace, and deletes them by position. Whenever the keys that it
 * was given fill its share of the heap, it searches the files that may have them. It uses a file's
 * index if there is one, and otherwise reads the key's columns.
 */
final class RowDeleter {
  /** Writing a small file is mostly waiting for the file system. */
  private static final int WRITING_THREADS = 4;

  private final StagedTable staged;
  private final Table table;
  private final List<FileScanTask> files;
  private final String tableId;
  private final boolean hasKey;
  private final List<Types.NestedField> keyFields;
  private final KeyIndexes indexes;
  private final DataFileReader keyReader;
  private final DataFileReader rowReader;
  private final Consumer<@Nullable Object[]> completedRows;
  private final long memoryBytes;

  /** How many rows are still to be found for each key. */
  private final Map<RowKey, Long> sought = new HashMap<>();

  private final Map<RowKey, NetChange> partialRows = new HashMap<>();
  private long bytes;

  private final IdentityHashMap<FileScanTask, FileSearch> searches = new IdentityHashMap<>();

  /**
   * @param completedRows takes what a partial row makes of the row that it replaces
   */
  RowDeleter(
      StagedTable staged,
      TableLayout layout,
      TableSchema source,
      KeyIndexes indexes,
      long memoryBytes,
      Consumer<@Nullable Object[]> completedRows) {
    List<Column> key = source.key().isEmpty() ? source.columns() : source.keyColumns();
    this.staged = staged;
    this.table = staged.table();
    this.tableId = staged.metadata().uuid();
    this.hasKey = !source.key().isEmpty();
    this.keyFields = key.stream().map(column -> layout.field(column.id()).orElseThrow()).toList();
    this.indexes = indexes;
    this.files = TableContents.files(table, List.of(keyFields.get(0).name()));
    this.keyReader = new DataFileReader(table, layout, key);
    this.rowReader = new DataFileReader(table, layout, source.columns());
    this.completedRows = completedRows;
    this.memoryBytes = memoryBytes;
    indexes.retain(tableId, files, keyFields);
  }

  /** Deletes up to that many rows with the change's key. Each key may come only once. */
  void delete(NetChange change, long rows) {
    if (files.isEmpty()) {
      return;
    }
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
    SoughtKeys keys = new SoughtKeys(keyFields.get(0), sought.keySet());
    for (FileScanTask file : files) {
      List<RowKey> within = keys.within(file.file());
      if (!sought.isEmpty() && !within.isEmpty()) {
        staged.requireNotCancelled();
        searches.computeIfAbsent(file, FileSearch::new).find(within, keys.filterFor(within));
      }
    }
    sought.clear();
    partialRows.clear();
    bytes = 0;
  }

  /** Writes the deletes. Each data file gets one delete file, which replaces those that it had. */
  void addTo(RowDelta delta) {
    findRows();
    List<FileSearch> changed = searches.values().stream().filter(search -> search.changed).toList();
    Parallel.map(changed, WRITING_THREADS, FileSearch::writeDeletes).forEach(delta::addDeletes);
    changed.stream()
        .flatMap(search -> search.file.deletes().stream())
        .filter(ContentFileUtil::isFileScoped)
        .forEach(delta::removeDeletes);
  }

  /** The search in one data file. */
  private final class FileSearch {
    private final FileScanTask file;
    private final Map<Long, NetChange> toComplete = new HashMap<>();
    private Optional<KeyIndex> index = Optional.empty();
    private @Nullable PositionDeleteIndex deleted;
    private boolean changed;

    FileSearch(FileScanTask file) {
      this.file = file;
    }

    void find(List<RowKey> keys, Expression filter) {
      if (hasKey) {
        index = indexes.of(tableId, file, keyFields, keyReader);
      }
      index.ifPresentOrElse(
          known -> keys.forEach(key -> known.find(key, position -> delete(key, position))),
          () -> keyReader.read(file, filter, (key, position) -> delete(RowKey.of(key), position)));
      if (!toComplete.isEmpty()) {
        rowReader.read(file, filter, this::complete);
        toComplete.clear();
      }
    }

    private void delete(RowKey key, long position) {
      if (sought.containsKey(key) && !deleted().isDeleted(position)) {
        deleted().delete(position);
        changed = true;
        sought.computeIfPresent(key, (unused, rows) -> rows == 1 ? null : rows - 1);
        Optional.ofNullable(partialRows.get(key))
            .ifPresent(change -> toComplete.put(position, change));
      }
    }

    private void complete(@Nullable Object[] values, long position) {
      NetChange change = toComplete.get(position);
      if (change != null) {
        completedRows.accept(change.appliedTo(values));
      }
    }

    /** Returns all deleted positions. The old ones are read only once some key matches. */
    private PositionDeleteIndex deleted() {
      if (deleted == null) {
        deleted =
            index
                .flatMap(known -> known.takeDeleted(file))
                .orElseGet(() -> DataFileReader.deletedRows(table, file));
      }
      return deleted;
    }

    DeleteFile writeDeletes() {
      DeleteFile written = DeleteFileWriter.write(staged, file, deleted());
      index.ifPresent(known -> known.remember(written, deleted()));
      return written;
    }
  }
}
