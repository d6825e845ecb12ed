package io.combline.hdfs;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.RowFilter;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.ColumnScan;
import io.combline.core.spi.StagingFile;
import io.combline.core.util.Parallel;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.ParquetRows;
import io.combline.hdfs.staging.StagingReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads some columns of a file set, and decodes no others. */
final class FileSetScan implements ColumnScan {
  /** Each thread holds a row group in memory. */
  private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

  /** The threads take turns at the sink once for this many values. */
  private static final int VALUES_PER_TURN = 512;

  private final FileSetReader reader;
  private final TableFileSet fileSet;
  private final List<Integer> columnIds;
  private final TableSchema wanted;

  FileSetScan(SourceFolder folder, long tableId, TableFileSet fileSet, List<Integer> columnIds) {
    this.reader = new FileSetReader(folder, tableId, fileSet, LongValues.WHOLE);
    this.fileSet = fileSet;
    this.columnIds = columnIds;
    this.wanted = narrowed(fileSet.schema());
  }

  private TableSchema narrowed(TableSchema schema) {
    List<Column> columns = columnIds.stream().filter(schema::has).map(schema::column).toList();
    return schema.reshaped(columns, List.of());
  }

  @Override
  public void readBase(RowFilter filter, Consumer<TypedRow> rows) {
    Parallel.forEach(fileSet.parts(), THREADS, part -> readPart(part, filter, rows));
  }

  private void readPart(Part part, RowFilter filter, Consumer<TypedRow> rows) {
    TableSchema stored = narrowed(fileSet.version(part.version()).schema());
    SchemaProjection projection = new SchemaProjection(stored, wanted, LongValues.WHOLE);
    List<TypedRow> found = new ArrayList<>();
    Consumer<TypedRow> keep =
        row -> {
          found.add(row);
          if (found.size() * columnIds.size() >= VALUES_PER_TURN) {
            handOver(found, rows);
          }
        };
    ParquetRows parquet = new ParquetRows(stored, LongValues.WHOLE, false);
    // The values of an older version may have to be converted before the filter can judge them.
    boolean filtersStored =
        !filter.columns().isEmpty()
            && filter.columns().stream()
                .allMatch(
                    id ->
                        stored.has(id)
                            && stored.column(id).type().equals(wanted.column(id).type()));
    reader.forEachFile(
        part,
        file -> {
          if (filtersStored) {
            parquet.read(file, filter, row -> keep.accept(projection.apply(row)));
          } else {
            Consumer<TypedRow> choose = passing(filter, keep);
            parquet.read(file, row -> true, row -> choose.accept(projection.apply(row)));
          }
        });
    handOver(found, rows);
  }

  private Consumer<TypedRow> passing(RowFilter filter, Consumer<TypedRow> rows) {
    int[] places = filter.columns().stream().mapToInt(columnIds::indexOf).toArray();
    @Nullable Object[] deciding = new Object[places.length];
    List<@Nullable Object> decidingList = Arrays.asList(deciding);
    return row -> {
      for (int i = 0; i < places.length; i++) {
        deciding[i] = row.values()[places[i]];
      }
      if (filter.matches().test(decidingList)) {
        rows.accept(row);
      }
    };
  }

  private synchronized void handOver(List<TypedRow> found, Consumer<TypedRow> rows) {
    found.forEach(rows);
    found.clear();
  }

  @Override
  public void readLines(List<StagingFile> uncommitted, Consumer<TypedRow> lines) {
    reader.forEachStagedFile((schema, in) -> readLines(schema, in, lines));
    for (SchemaVersion version : fileSet.versions()) {
      for (StagingFile file : uncommitted) {
        if (file.version() == version.number()) {
          try (InputStream in = file.open()) {
            readLines(version.schema(), in, lines);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      }
    }
  }

  void readLines(TableSchema schema, InputStream in, Consumer<TypedRow> lines) throws IOException {
    TableSchema stored = narrowed(schema);
    SchemaProjection projection = new SchemaProjection(stored, wanted, LongValues.WHOLE);
    StagingReader.readColumns(
        in, schema, stored.columns(), line -> lines.accept(projection.apply(line)));
  }
}
