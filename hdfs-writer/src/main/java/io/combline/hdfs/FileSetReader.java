package io.combline.hdfs;

import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.DamagedFileException;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.LongValues;
import io.combline.hdfs.parquet.ParquetInput;
import io.combline.hdfs.parquet.ParquetRows;
import io.combline.hdfs.staging.StagingReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * Reads the rows in one file set's files, in its newest columns. Each method throws {@link
 * DamagedFileException} instead of giving a row of a damaged file.
 */
public final class FileSetReader {
  private final SourceFolder folder;
  private final DataFiles files;
  private final long tableId;
  private final TableFileSet fileSet;

  public FileSetReader(SourceFolder folder, long tableId, TableFileSet fileSet) {
    this.folder = folder;
    this.files = new DataFiles(folder);
    this.tableId = tableId;
    this.fileSet = fileSet;
  }

  /** Gives the rows of the parts. */
  public void base(Consumer<StoredRow> rows) {
    base(row -> true, false, false, rows);
  }

  /**
   * Gives the rows of the parts, with long values {@link LongValues abbreviated}.
   *
   * @param wanted is shown a row with just its key, and says whether its other values are read too
   */
  public void abbreviatedBase(Predicate<StoredRow> wanted, Consumer<StoredRow> rows) {
    base(wanted, true, false, rows);
  }

  /** As {@link #abbreviatedBase}, but decodes only the key's columns. The table must have a key. */
  public void abbreviatedKeys(Consumer<StoredRow> rows) {
    base(row -> false, true, true, rows);
  }

  private void base(
      Predicate<StoredRow> wanted, boolean abbreviate, boolean keyOnly, Consumer<StoredRow> rows) {
    for (Part part : fileSet.parts()) {
      TableSchema schema = fileSet.version(part.version()).schema();
      SchemaProjection upgrade = upgrade(schema, abbreviate);
      ParquetRows reader = new ParquetRows(schema, abbreviate, keyOnly);
      forEachFile(
          part,
          file ->
              reader.read(
                  file,
                  row -> wanted.test(upgrade.apply(row)),
                  row -> rows.accept(upgrade.apply(row))));
    }
  }

  void forEachFile(Part part, TableFolders.FileUse use) {
    for (DataFile file : part.files()) {
      files.read(
          Folder.part(tableId, part.version(), part.id()),
          file,
          in -> {
            try (ParquetFileReader reader = ParquetInput.open(in, file.bytes())) {
              use.accept(reader);
            }
          });
    }
  }

  /** Gives the lines that are not in the parts, in order. */
  public void staged(Consumer<StoredRow> rows) {
    forEachStagedFile((schema, in) -> read(in, schema, false, rows));
  }

  /** As {@link #staged}, with long values {@link LongValues abbreviated}. */
  public void abbreviatedStaged(Consumer<StoredRow> rows) {
    forEachStagedFile((schema, in) -> read(in, schema, true, rows));
  }

  void read(InputStream in, TableSchema schema, boolean abbreviate, Consumer<StoredRow> rows)
      throws IOException {
    SchemaProjection upgrade = upgrade(schema, abbreviate);
    StagingReader.read(
        abbreviate ? LongValues.abbreviateLines(in) : in,
        schema,
        row -> rows.accept(upgrade.apply(row)));
  }

  private SchemaProjection upgrade(TableSchema from, boolean abbreviate) {
    SchemaProjection upgrade = new SchemaProjection(from, fileSet.schema());
    return abbreviate ? upgrade.abbreviating() : upgrade;
  }

  /** Something done with an intact staging file. */
  interface StagedUse {
    void accept(TableSchema schema, InputStream in) throws IOException;
  }

  /** A version takes no more lines once there is a newer one, so that is the order of the lines. */
  void forEachStagedFile(StagedUse use) {
    List<Segment> inOrder =
        fileSet.segments().stream().sorted(Comparator.comparingInt(Segment::version)).toList();
    for (Segment segment : inOrder) {
      TableSchema schema = fileSet.version(segment.version()).schema();
      Folder place = Folder.segment(tableId, segment.version(), segment.id());
      segment.files().forEach(file -> files.read(place, file, in -> use.accept(schema, in)));
    }
  }
}
