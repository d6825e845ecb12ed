package io.combline.hdfs;

import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.DamagedFileException;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.staging.StagingReader;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * The lines that some commits staged for a table, in the log's order and in its newest columns.
 *
 * <p>Each way to read them returns false if some are no longer kept, or are damaged in a segment
 * that has been merged. It throws {@link DamagedFileException} if a file is damaged that the file
 * set still needs.
 */
public final class StagedLines {
  private final SourceFolder folder;
  private final long tableId;
  private final TableFileSet fileSet;
  private final List<Manifest.StagedFile> files;

  StagedLines(
      SourceFolder folder, long tableId, TableFileSet fileSet, List<Manifest.StagedFile> files) {
    this.folder = folder;
    this.tableId = tableId;
    this.fileSet = fileSet;
    this.files = files;
  }

  /** Returns the lines that are not merged into a file set's parts. */
  public static StagedLines unmerged(SourceFolder folder, long tableId, TableFileSet fileSet) {
    return new StagedLines(folder, tableId, fileSet, FileSetReader.stagedFiles(tableId, fileSet));
  }

  /** Returns how many lines there are, leaving out those of format 1. */
  public long count() {
    return files.stream().mapToLong(one -> one.file() == null ? 0 : one.file().rows()).sum();
  }

  /** Gives each line, once its file has been checked. */
  public boolean read(Consumer<TypedRow> lines) {
    FileSetReader reader = new FileSetReader(folder, tableId, fileSet, LongValues.WHOLE);
    return forEachFile(new DataFiles(folder), (schema, in) -> reader.readLines(schema, in, lines));
  }

  /** Gives each line with only its key's columns. They count only if the result is true. */
  public boolean scanKeys(Consumer<TypedRow> keys) {
    FileSetScan scan = new FileSetScan(folder, tableId, fileSet, fileSet.schema().key());
    return forEachFile(
        DataFiles.checkedAfterwards(folder), (schema, in) -> scan.readLines(schema, in, keys));
  }

  /**
   * Gives some of the lines. They count only if the result is true.
   *
   * @param wanted is asked before each line
   */
  public boolean scan(BooleanSupplier wanted, Consumer<TypedRow> lines) {
    return forEachFile(
        DataFiles.checkedAfterwards(folder),
        (schema, in) -> {
          SchemaProjection projection =
              new SchemaProjection(schema, fileSet.schema(), LongValues.WHOLE);
          StagingReader.readSome(in, schema, wanted, line -> lines.accept(projection.apply(line)));
        });
  }

  private boolean forEachFile(DataFiles opener, FileSetReader.StagingFileReader use) {
    return files.stream().allMatch(staged -> read(opener, staged, use));
  }

  private boolean read(
      DataFiles opener, Manifest.StagedFile staged, FileSetReader.StagingFileReader use) {
    Folder place = staged.segment();
    TableSchema schema = fileSet.version(place.version()).schema();
    DataFiles.Reader reader = in -> use.read(schema, in);
    Optional<DataFile> inForce =
        fileSet.segments().stream()
            .filter(one -> one.id() == place.id() && one.version() == place.version())
            .flatMap(one -> one.files().stream())
            .filter(file -> file.name().equals(staged.name()))
            .findFirst();
    if (inForce.isEmpty()) {
      return opener.readIfKept(staged, reader);
    }
    opener.read(place, inForce.get(), reader);
    return true;
  }
}
