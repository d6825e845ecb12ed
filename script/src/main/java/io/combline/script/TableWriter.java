package io.combline.script;

import io.combline.changes.NetChange;
import io.combline.changes.NetChanges;
import io.combline.changes.RowKey;
import io.combline.changes.StoredTable;
import io.combline.changes.output.OutputColumn;
import io.combline.changes.output.OutputColumns;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.script.ScriptPosition.LoadedTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes one table's files of a batch. */
final class TableWriter {
  /** Partial rows are completed this many at a time, since each lookup reads the staged lines. */
  private static final int KEYS_PER_LOOKUP = 50_000;

  private final Table table;
  private final TableFileSet fileSet;
  private final StoredTable stored;
  private final Path folder;
  private final RowFormat format;
  private final List<OutputColumn> columns;
  private final List<OutputColumn> key;

  TableWriter(Table table, StoredTable stored, Path folder, RowFormat format) {
    this.table = table;
    this.fileSet = table.requireServed();
    this.stored = stored;
    this.folder = folder;
    this.format = format;
    OutputColumns output =
        new OutputColumns(
            Objects.requireNonNull(table.publishedName()), fileSet.schema(), fileSet.rawColumns());
    this.columns = output.list(Set.of());
    this.key = output.key();
  }

  static Batch.Name nameOf(Table table) {
    PublishedName name = Objects.requireNonNull(table.publishedName());
    return new Batch.Name(name.database(), name.table());
  }

  /** Returns what the script has of the table once it has loaded it as of a commit. */
  LoadedTable loadedAt(long commit) {
    return new LoadedTable(
        nameOf(table),
        columns.stream().map(one -> new Batch.Column(one.name(), one.type().toString())).toList(),
        key.stream().map(OutputColumn::name).toList(),
        fileSet.origin(),
        fileSet.newest().number(),
        commit);
  }

  /** Writes the net changes since a load. Returns nothing if the table must be replaced instead. */
  Optional<Batch.TableChanges> writeChanges(LoadedTable old) {
    if (!old.equals(loadedAt(old.commit()))) {
      return Optional.empty();
    }
    try (NetChanges changes = new NetChanges(fileSet.schema());
        RowFile deletes = file("deletes", key.isEmpty() ? columns : key);
        RowFile inserts = file("inserts", columns)) {
      boolean[] hasPartialRows = {false};
      boolean kept =
          stored.readStagedAfter(
              old.commit(),
              line -> {
                hasPartialRows[0] |= line.isPartial();
                changes.add(line);
              });
      if (!kept || (hasPartialRows[0] && fileSet.lacksRows())) {
        return Optional.empty();
      }
      if (key.isEmpty()) {
        changes.drain(change -> writeEqualRows(change, deletes, inserts));
      } else {
        writeByKey(changes, deletes, inserts);
      }
      return Optional.of(describe(old, false, deletes.names(), inserts.names()));
    }
  }

  private static void writeEqualRows(NetChange change, RowFile deletes, RowFile inserts) {
    RowFile file = change.oldRows() > 0 ? deletes : inserts;
    for (long left = Math.abs(change.oldRows()); left > 0; left--) {
      file.accept(change.row());
    }
  }

  /** Every changed key is deleted, even a new one, so that loading a batch twice does no harm. */
  private void writeByKey(NetChanges changes, RowFile deletes, RowFile inserts) {
    Set<RowKey> partial = new HashSet<>();
    changes.drain(
        change -> {
          deletes.accept(change.row());
          if (change.row().operation() == TypedRow.Operation.INSERT) {
            inserts.accept(change.row());
          } else if (change.row().isPartial()) {
            partial.add(change.key());
          }
          if (partial.size() == KEYS_PER_LOOKUP) {
            complete(partial, inserts);
          }
        });
    complete(partial, inserts);
  }

  private void complete(Set<RowKey> partial, RowFile inserts) {
    if (!partial.isEmpty()) {
      stored.rowsByKey(partial).values().forEach(inserts);
      partial.clear();
    }
  }

  /** Writes all of the table's rows. */
  Batch.TableChanges writeRows(@Nullable LoadedTable old) {
    try (RowFile inserts = file("inserts", columns)) {
      stored.readRows(inserts);
      return describe(old, true, List.of(), inserts.names());
    }
  }

  static void deleteFilesOf(Table table, Path folder) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, table.id() + "-*")) {
      for (Path file : files) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RowFile file(String kind, List<OutputColumn> written) {
    return new RowFile(folder, table.id() + "-" + kind, format, written);
  }

  private Batch.TableChanges describe(
      @Nullable LoadedTable old, boolean replace, List<String> deletes, List<String> inserts) {
    LoadedTable now = loadedAt(0);
    return new Batch.TableChanges(
        now.name().schema(),
        now.name().table(),
        now.columns(),
        now.key(),
        replace,
        old == null || old.name().equals(now.name()) ? null : old.name(),
        old == null || old.columns().equals(now.columns()) ? null : old.columns(),
        deletes,
        inserts);
  }
}
