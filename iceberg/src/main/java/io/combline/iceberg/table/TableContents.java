package io.combline.iceberg.table;

import io.combline.changes.NetChange;
import io.combline.changes.NetChanges;
import io.combline.changes.StoredTable;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** Stages the snapshots that change a table's rows or files. */
public final class TableContents {
  private final StagedTable staged;
  private final TableLayout layout;
  private final TableSchema source;
  private final long memoryBytes;

  /**
   * @param layout the one that the staged table has, which is that of the source's columns
   */
  public TableContents(StagedTable staged, TableLayout layout, TableSchema source) {
    this(staged, layout, source, NetChanges.MEMORY_BYTES);
  }

  TableContents(StagedTable staged, TableLayout layout, TableSchema source, long memoryBytes) {
    this.memoryBytes = memoryBytes;
    this.staged = staged;
    this.layout = layout;
    this.source = source;
  }

  /** Returns the data files of the present snapshot, each with its delete files. */
  public static List<FileScanTask> files(Table table) {
    return files(table, List.of());
  }

  static List<FileScanTask> files(Table table, List<String> columnsWithBounds) {
    TableScan scan =
        columnsWithBounds.isEmpty()
            ? table.newScan()
            : table.newScan().includeColumnStats(columnsWithBounds);
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      List<FileScanTask> files = new ArrayList<>();
      tasks.forEach(files::add);
      // The order in which they were written is close to that of their keys.
      files.sort(
          Comparator.comparing((FileScanTask task) -> task.file().dataSequenceNumber())
              .thenComparing(task -> task.file().pos()));
      return files;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Replaces all rows by those that a reader gives to its sink. */
  public void replace(Consumer<Consumer<@Nullable Object[]>> reader, StorageCommit commit) {
    overwrite(staged, write(reader), commit);
  }

  /** Replaces all rows by those in storage. */
  public void load(StoredTable stored, StorageCommit commit) {
    if (!BaseFileCopier.suits(staged.table())) {
      replace(rows -> stored.readRows(row -> rows.accept(row.values())), commit);
      return;
    }
    BaseFileCopier copier = new BaseFileCopier(staged, layout, source);
    List<DataFile> files = Collections.synchronizedList(new ArrayList<>());
    List<DataFile> others =
        write(
            rows ->
                stored.readRows(
                    base -> files.add(copier.copy(base)), row -> rows.accept(row.values())));
    files.addAll(others);
    overwrite(staged, files, commit);
  }

  /** Replaces all rows of a small table without partitions. */
  public static void replace(StagedTable staged, List<Record> rows, StorageCommit commit) {
    DataWriter<Record> writer = DataFileWriter.open(staged, null);
    try (writer) {
      rows.forEach(writer::write);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    overwrite(staged, rows.isEmpty() ? List.of() : List.of(writer.toDataFile()), commit);
  }

  private static void overwrite(StagedTable staged, List<DataFile> files, StorageCommit commit) {
    OverwriteFiles overwrite =
        staged.table().newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
    files.forEach(overwrite::addFile);
    stage(overwrite, commit);
  }

  private List<DataFile> write(Consumer<Consumer<@Nullable Object[]>> reader) {
    try (DataFileWriter writer =
        new DataFileWriter(staged, layout, source.columns(), memoryBytes / 2)) {
      reader.accept(writer::add);
      return writer.finish();
    }
  }

  /**
   * Applies net changes. It makes a snapshot even of none, so that the snapshot has the new schema.
   */
  public void apply(
      Consumer<Consumer<NetChange>> changes, KeyIndexes indexes, StorageCommit commit) {
    RowDelta delta =
        staged
            .table()
            .newRowDelta()
            .validateFromSnapshot(staged.table().currentSnapshot().snapshotId());
    write(
            rows -> {
              RowDeleter deleter =
                  new RowDeleter(staged, layout, source, indexes, memoryBytes * 2, rows);
              changes.accept(change -> apply(change, deleter, rows));
              deleter.addTo(delta);
            })
        .forEach(delta::addRows);
    stage(delta, commit);
  }

  private void apply(NetChange change, RowDeleter deleter, Consumer<@Nullable Object[]> rows) {
    if (!source.key().isEmpty()) {
      // An insert may replace a row too, as when a copy has read it already.
      deleter.delete(change, 1);
      if (change.row().operation() == TypedRow.Operation.INSERT) {
        rows.accept(change.row().values());
      }
    } else if (change.oldRows() > 0) {
      deleter.delete(change, change.oldRows());
    } else {
      for (long copy = change.oldRows(); copy < 0; copy++) {
        rows.accept(change.row().values());
      }
    }
  }

  /** Writes the rows of some files again, without the deleted ones. */
  public void compact(List<FileScanTask> files, StorageCommit commit) {
    Table table = staged.table();
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    write(rows -> new DataFileReader(table, layout, source.columns()).readRows(files, rows))
        .forEach(rewrite::addFile);
    for (FileScanTask file : files) {
      rewrite.deleteFile(file.file());
      file.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(rewrite::deleteFile);
    }
    stage(rewrite, commit);
  }

  /** Writes the manifests again, since they hold the lowest and highest values of deleted files. */
  public void forgetDeletedFiles(StorageCommit commit) {
    stage(staged.table().rewriteManifests().clusterBy(file -> 0), commit);
  }

  private static void stage(SnapshotUpdate<?> update, StorageCommit commit) {
    update.set("combline.commit", Long.toString(commit.number()));
    update.set("combline.seqno", Long.toString(commit.seqno()));
    update.commit();
  }
}
