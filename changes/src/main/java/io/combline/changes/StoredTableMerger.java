package io.combline.changes;

import io.combline.changes.MergedRows.RowSource;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.TableMerger;
import io.combline.hdfs.FileSetReader;
import io.combline.hdfs.StagedLines;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.TableFolders;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.merge.PartSelection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Merges a table in Java. It rewrites the same parts as Hive would, and splits the result at the
 * same keys. Whatever the table's size, it holds one row group of the input, one of the output, and
 * a bounded share of the changes in memory.
 */
public final class StoredTableMerger implements TableMerger {
  private final SourceFolder folder;
  private final long partBytes;

  /**
   * @param partBytes the size of the parts that a merge writes
   */
  public StoredTableMerger(SourceFolder folder, long partBytes) {
    this.folder = folder;
    this.partBytes = partBytes;
  }

  @Override
  public Merged merge(MergePlan wholeBase, Supplier<Folder> newParts, Runnable afterRow) {
    TableFileSet whole = wholeBase.input();
    PartSelection selection =
        PartSelection.plan(whole, partBytes, new StoredKeys(folder, wholeBase.tableId(), whole));
    Input input = new Input(wholeBase.tableId(), whole, afterRow);
    Supplier<PartWriter> writers =
        () -> new TableFolders(folder).newPart(newParts.get(), whole.newest(), afterRow);
    // A range may be somewhat larger than planned, and two parts that shared it would overlap.
    long slack = SortKey.columns(whole).isEmpty() ? 1 : 2;
    try (NewParts output =
        new NewParts(writers, slack * PartSelection.partRows(whole, partBytes))) {
      MergedRows all =
          new MergedRows(
              whole.schema(),
              whole.unmergedLines(),
              input.lines(),
              input.rowsOf(selection.parts()));
      Optional<Partitioning> partitioning = whole.partitioning();
      if (selection.splitPoints().isEmpty()) {
        output.write(all);
      } else if (partitioning.isPresent()) {
        new PeriodSpills(whole, partitioning.get(), selection.splitPoints())
            .divide(all.result(), output::write);
      } else {
        writeByRange(input, selection, output);
      }
      return new Merged(selection.parts(), output.written());
    }
  }

  /**
   * A range is written as soon as no unread part can have a row in it. So unless the parts overlap,
   * the temporary files hold only the lines and the rows of a few parts.
   */
  private static void writeByRange(Input input, PartSelection selection, NewParts output) {
    try (RangeSpills ranges = new RangeSpills(input.fileSet, selection.splitPoints())) {
      while (ranges.nextWindow()) {
        input.lines().forEach(ranges::addLine);
        for (Part part : ranges.inWindow(selection.parts())) {
          ranges.takeBelow(part, output::write);
          input.rowsOf(List.of(part)).forEach(ranges::addBaseRow);
        }
        ranges.takeRest(output::write);
      }
      if (ranges.baseRows() != selection.parts().stream().mapToLong(Part::rows).sum()) {
        throw new IllegalStateException(
            "A part of " + input.fileSet.schema().name() + " has a key outside its bounds");
      }
    }
  }

  /** The files that one merge reads. */
  private final class Input {
    private final long tableId;
    private final TableFileSet fileSet;
    private final Runnable afterRow;

    Input(long tableId, TableFileSet fileSet, Runnable afterRow) {
      this.tableId = tableId;
      this.fileSet = fileSet;
      this.afterRow = afterRow;
    }

    RowSource lines() {
      return sink -> readLines(sink.andThen(line -> afterRow.run()));
    }

    /** With a key, one line stands for all of that key's, so fewer go to temporary files. */
    private void readLines(Consumer<TypedRow> sink) {
      if (fileSet.schema().key().isEmpty()) {
        reader(fileSet).readStaged(sink);
        return;
      }
      ReducedLines.of(
              fileSet.schema(),
              StagedLines.unmerged(folder, tableId, fileSet),
              NetChanges.MEMORY_BYTES)
          .orElseThrow()
          .drain(change -> sink.accept(change.row()));
    }

    RowSource rowsOf(List<Part> parts) {
      return sink ->
          reader(fileSet.withParts(parts))
              .readBase(row -> true, sink.andThen(row -> afterRow.run()));
    }

    private FileSetReader reader(TableFileSet files) {
      return new FileSetReader(folder, tableId, files, LongValues.WHOLE);
    }
  }
}
