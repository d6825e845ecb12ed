package io.combline.changes;

import io.combline.core.model.History;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.UncompactedChanges;
import io.combline.hdfs.FileSetReader;
import io.combline.hdfs.HistoryPartReader;
import io.combline.hdfs.SchemaProjection;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Reads a history's lines. The compacted ones are in its own parts, and the others are still in the
 * files of its table.
 */
final class StoredHistory {
  private final SourceFolder folder;
  private final History history;
  private long linesRead;

  StoredHistory(SourceFolder folder, History history) {
    this.folder = folder;
    this.history = history;
  }

  /** Returns how many lines some transactions have at most, if no copy is among them. */
  long mostLines(long first, long last) {
    return new HistoryPartReader(folder, history, first, last)
            .parts().stream().mapToLong(Part::rows).sum()
        + history.uncompacted().values().stream()
            .mapToLong(changes -> changes.fileSet().unmergedLines())
            .sum();
  }

  /**
   * Gives the lines of the transactions from {@code first} to {@code last}, in no particular order.
   *
   * @param columns those in which to give the lines, under the history's ids
   * @param wanted says by a row's key whether to give its line
   */
  void read(
      long first,
      long last,
      TableSchema columns,
      Predicate<TypedRow> wanted,
      Consumer<HistoryLine> lines) {
    if (first > last) {
      return;
    }
    new HistoryPartReader(folder, history, first, last)
        .read(columns, wanted, (row, rowId) -> lines.accept(new HistoryLine(row, rowId)));
    // No transaction is compacted in part, and the staged lines come in the log's order.
    Consumer<TypedRow> numbered =
        row -> {
          if (row.seqno() >= first && row.seqno() <= last && wanted.test(row)) {
            lines.accept(new HistoryLine(row, ++linesRead));
          }
        };
    for (UncompactedChanges changes : history.uncompacted().values()) {
      if (changes.opening() && changes.since() >= first && changes.since() <= last) {
        readOpening(changes, columns, numbered);
      }
      if (changes.since() < last && changes.until() >= first) {
        changes.laterVersions().forEach(one -> readStaged(changes, one, columns, numbered));
      }
    }
  }

  /** Gives the rows with which uncompacted changes begin, as inserts. */
  private void readOpening(
      UncompactedChanges changes, TableSchema columns, Consumer<TypedRow> lines) {
    TableFileSet files = withVersions(changes.fileSet(), changes.openingFileSet().versions());
    FileSetReader reader = reader(changes, files);
    SchemaProjection projection =
        SchemaProjection.acrossCopies(changes.translate(files.schema()), columns);
    new MergedRows(
            files.schema(),
            files.unmergedLines(),
            sink -> reader.readStaged(between(0, changes.since(), sink)),
            sink -> reader.readBase(row -> true, sink))
        .forEach(
            NetChanges.MEMORY_BYTES,
            row ->
                lines.accept(
                    projection.apply(
                        TypedRow.whole(TypedRow.Operation.INSERT, changes.since(), row.values()))));
  }

  private void readStaged(
      UncompactedChanges changes,
      SchemaVersion version,
      TableSchema columns,
      Consumer<TypedRow> lines) {
    SchemaProjection projection =
        SchemaProjection.acrossCopies(changes.translate(version.schema()), columns);
    reader(changes, withVersions(changes.fileSet(), List.of(version)))
        .readStaged(
            between(
                changes.since() + 1, changes.until(), row -> lines.accept(projection.apply(row))));
  }

  private static Consumer<TypedRow> between(long first, long last, Consumer<TypedRow> lines) {
    return row -> {
      if (row.seqno() >= first && row.seqno() <= last) {
        lines.accept(row);
      }
    };
  }

  private static TableFileSet withVersions(TableFileSet all, List<SchemaVersion> versions) {
    TableFileSet some = all.withVersions(versions);
    return some.withSegments(
        all.segments().stream().filter(segment -> some.has(segment.version())).toList());
  }

  private FileSetReader reader(UncompactedChanges changes, TableFileSet files) {
    return new FileSetReader(folder, changes.tableId(), files, LongValues.WHOLE);
  }
}
