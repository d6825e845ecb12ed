package io.combline.hdfs;

import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.DamagedFileException;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.ParquetInput;
import io.combline.hdfs.parquet.ParquetRows;
import io.combline.hdfs.staging.StagingReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * Reads the typed rows in one file set's files, and gives them in its newest columns. Each method
 * throws {@link DamagedFileException} rather than give a row of a damaged file.
 */
public final class FileSetReader {
  /** Reads an open base file. */
  interface BaseFileReader {
    void read(ParquetFileReader file) throws IOException;
  }

  /** Reads an intact staging file, whose lines have the given schema. */
  interface StagingFileReader {
    void read(TableSchema schema, InputStream in) throws IOException;
  }

  private final DataFiles files;
  private final long tableId;
  private final TableFileSet fileSet;
  private final LongValues longValues;

  public FileSetReader(
      SourceFolder folder, long tableId, TableFileSet fileSet, LongValues longValues) {
    this.files = new DataFiles(folder);
    this.tableId = tableId;
    this.fileSet = fileSet;
    this.longValues = longValues;
  }

  /**
   * Gives every row of the parts.
   *
   * @param needsValues sees a row of which only the key is valid, and says whether to decode its
   *     other values too
   */
  public void readBase(Predicate<TypedRow> needsValues, Consumer<TypedRow> rows) {
    readBase(false, needsValues, rows);
  }

  /** Gives every row of the parts, but reads only the key's columns. The table must have a key. */
  public void readBaseKeys(Consumer<TypedRow> rows) {
    readBase(true, row -> false, rows);
  }

  private void readBase(boolean keyOnly, Predicate<TypedRow> needsValues, Consumer<TypedRow> rows) {
    for (Part part : fileSet.parts()) {
      TableSchema schema = fileSet.version(part.version()).schema();
      SchemaProjection projection = new SchemaProjection(schema, fileSet.schema(), longValues);
      ParquetRows reader = new ParquetRows(schema, longValues, keyOnly);
      forEachFile(
          part,
          file ->
              reader.read(
                  file,
                  row -> !keyOnly && needsValues.test(projection.apply(row)),
                  row -> rows.accept(projection.apply(row))));
    }
  }

  void forEachFile(Part part, BaseFileReader use) {
    for (DataFile file : part.files()) {
      files.read(
          Folder.part(tableId, part.version(), part.id()),
          file,
          in -> {
            try (ParquetFileReader reader = ParquetInput.open(in, file.bytes())) {
              use.read(reader);
            }
          });
    }
  }

  /** Gives the lines that are not merged into the parts, in the log's order. */
  public void readStaged(Consumer<TypedRow> rows) {
    forEachStagedFile((schema, in) -> readLines(schema, in, rows));
  }

  void readLines(TableSchema schema, InputStream in, Consumer<TypedRow> rows) throws IOException {
    SchemaProjection projection = new SchemaProjection(schema, fileSet.schema(), longValues);
    StagingReader.readTyped(in, schema, longValues, row -> rows.accept(projection.apply(row)));
  }

  void forEachStagedFile(StagingFileReader use) {
    for (Manifest.StagedFile staged : stagedFiles(tableId, fileSet)) {
      TableSchema schema = fileSet.version(staged.segment().version()).schema();
      files.read(
          staged.segment(), Objects.requireNonNull(staged.file()), in -> use.read(schema, in));
    }
  }

  /** A version takes no more lines once there is a newer one, so older versions go first. */
  static List<Manifest.StagedFile> stagedFiles(long tableId, TableFileSet fileSet) {
    List<Manifest.StagedFile> inOrder = new ArrayList<>();
    for (Segment segment :
        fileSet.segments().stream().sorted(Comparator.comparingInt(Segment::version)).toList()) {
      Folder place = Folder.segment(tableId, segment.version(), segment.id());
      segment
          .files()
          .forEach(file -> inOrder.add(new Manifest.StagedFile(place, file.name(), file)));
    }
    return inOrder;
  }
}
