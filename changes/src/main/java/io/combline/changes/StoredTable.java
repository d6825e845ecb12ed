package io.combline.changes;

import io.combline.core.model.Column;
import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.DamagedFileException;
import io.combline.core.util.Parallel;
import io.combline.hdfs.FileSetReader;
import io.combline.hdfs.RecentCommits;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One table as of one commit. Every row comes in the table's newest columns, whichever version it
 * was written in. Each method throws {@link DamagedFileException} rather than give a row of a
 * damaged file.
 *
 * <p>Without Hive, format 1 deleted a table's files once the targets had them. Ask {@link
 * TableFileSet#lacksRows} before reading anything but recent lines.
 */
public final class StoredTable {
  private static final int KEYS_AT_ONCE = 10_000;

  /** Each thread may hold a column of a row group in memory. */
  private static final int FILE_THREADS = 2;

  private final SourceFolder folder;
  private final RecentCommits recentCommits;
  private final long tableId;
  private final TableFileSet fileSet;

  StoredTable(
      SourceFolder folder, RecentCommits recentCommits, long tableId, TableFileSet fileSet) {
    this.folder = folder;
    this.recentCommits = recentCommits;
    this.tableId = tableId;
    this.fileSet = fileSet;
  }

  /** Gives the rows of the base, to which the staged lines are not applied. */
  public void readBase(Consumer<TypedRow> sink) {
    reader(fileSet).readBase(row -> true, sink);
  }

  /** Gives the lines that are not merged into the base, in the log's order. */
  public void readStaged(Consumer<TypedRow> sink) {
    reader(fileSet).readStaged(sink);
  }

  /**
   * Gives the lines that were staged after an earlier commit, in the log's order. {@link
   * NetChanges} reduces them to one change for each key.
   *
   * @param commit one at which the table's file set had the same origin
   * @return false if some lines are no longer kept, or are damaged in a segment that has been
   *     merged. The caller must then forget those that it was given, and read the whole table
   */
  public boolean readStagedAfter(long commit, Consumer<TypedRow> sink) {
    return recentCommits
        .linesAfter(commit, tableId, fileSet)
        .filter(lines -> lines.read(sink))
        .isPresent();
  }

  /**
   * Returns the net changes of the lines that {@link #readStagedAfter} gives, or nothing where it
   * returns false.
   */
  public Optional<ReducedLines> changesAfter(long commit) {
    return changesAfter(commit, NetChanges.MEMORY_BYTES);
  }

  Optional<ReducedLines> changesAfter(long commit, long memoryBytes) {
    return recentCommits
        .linesAfter(commit, tableId, fileSet)
        .flatMap(lines -> ReducedLines.of(fileSet.schema(), lines, memoryBytes));
  }

  /** Gives the rows that the table has at this commit, as inserts in no particular order. */
  public void readRows(Consumer<TypedRow> sink) {
    readRows(NetChanges.MEMORY_BYTES, sink);
  }

  /**
   * Gives the same rows, but as whole files where a part needs neither a change nor a conversion.
   */
  public void readRows(BaseFile.Sink files, Consumer<TypedRow> otherRows) {
    List<Part> unchanged = unchangedParts();
    Set<Part> given = ConcurrentHashMap.newKeySet();
    Parallel.forEach(unchanged, FILE_THREADS, part -> give(part, files, given));
    List<Part> rest = fileSet.parts().stream().filter(part -> !given.contains(part)).toList();
    new StoredTable(folder, recentCommits, tableId, fileSet.withParts(rest)).readRows(otherRows);
  }

  private List<Part> unchangedParts() {
    List<Part> parts = new ArrayList<>(fileSet.parts());
    parts.removeIf(
        part ->
            part.files().size() != 1
                || part.rows() == 0
                || !fileSet.version(part.version()).schema().storedLike(fileSet.schema()));
    if (parts.isEmpty()) {
      return parts;
    }
    List<RowKey> keys = new ArrayList<>();
    Runnable dropChanged =
        () -> {
          parts.removeAll(PartBounds.partsThatMayHold(fileSet.withParts(parts), keys));
          keys.clear();
        };
    new StoredKeys(folder, tableId, fileSet)
        .scan(List.of(), fileSet.schema().key())
        .readLines(
            List.of(),
            line -> {
              // Without a key, an insert replaces no row.
              if (!parts.isEmpty()
                  && (!fileSet.schema().key().isEmpty()
                      || line.operation() != TypedRow.Operation.INSERT)) {
                keys.add(RowKey.of(line.values()));
              }
              if (keys.size() == KEYS_AT_ONCE) {
                dropChanged.run();
              }
            });
    dropChanged.run();
    return parts;
  }

  private void give(Part part, BaseFile.Sink files, Set<Part> given) {
    DataFile stored = part.files().get(0);
    DataFiles.checkedAfterwards(folder)
        .read(
            Folder.part(tableId, part.version(), part.id()),
            stored,
            in -> {
              try (BaseFile file = new BaseFile(fileSet.schema(), in, stored.bytes())) {
                if (!file.mayHaveLargeRows()) {
                  files.accept(file);
                  given.add(part);
                }
              }
            });
  }

  void readRows(long memoryBytes, Consumer<TypedRow> sink) {
    new MergedRows(fileSet.schema(), fileSet.unmergedLines(), this::readStaged, this::readBase)
        .forEach(memoryBytes, sink);
  }

  /**
   * Returns the rows that have these keys at this commit. A key without a row has no entry. This
   * reads all staged lines and the parts whose bounds enclose a key, so ask for many keys at once.
   * The table must have a key.
   */
  public Map<RowKey, TypedRow> rowsByKey(Set<RowKey> keys) {
    int[] keyPlaces = ChangeMap.keyPlaces(fileSet.schema());
    for (RowKey key : keys) {
      requireKeyOfTable(key);
    }
    ChangeMap changes = new ChangeMap(keyPlaces);
    Predicate<TypedRow> wanted = row -> keys.contains(changes.keyOf(row));
    readStaged(
        line -> {
          if (wanted.test(line)) {
            changes.add(changes.changeOf(line));
          }
        });
    Map<RowKey, TypedRow> rows = new HashMap<>();
    Consumer<TypedRow> found = row -> rows.put(changes.keyOf(row), row);
    reader(fileSet.withParts(PartBounds.partsThatMayHold(fileSet, keys)))
        .readBase(
            wanted,
            row -> {
              if (wanted.test(row)) {
                changes.applyTo(row, found);
              }
            });
    changes.drainInserts(found);
    return rows;
  }

  /** An Integer never equals a Long, so a key of the wrong classes would silently find nothing. */
  private void requireKeyOfTable(RowKey key) {
    List<Column> columns = fileSet.schema().keyColumns();
    boolean fits = !columns.isEmpty() && key.values().size() == columns.size();
    for (int i = 0; fits && i < columns.size(); i++) {
      Object value = key.values().get(i);
      fits = value == null || TypedValues.isOfType(value, columns.get(i).type());
    }
    if (!fits) {
      throw new IllegalArgumentException(
          "%s is not a key of %s, whose key has the types %s"
              .formatted(
                  key, fileSet.schema().name(), columns.stream().map(Column::type).toList()));
    }
  }

  private FileSetReader reader(TableFileSet files) {
    return new FileSetReader(folder, tableId, files, LongValues.WHOLE);
  }
}
