package io.combline.hdfs;

import io.combline.core.model.History;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.LineHeaders;
import io.combline.hdfs.parquet.ParquetRows;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * Reads the compacted lines of a range of seqnos from a history's parts, in no particular order.
 */
public final class HistoryPartReader {
  private final FileSetReader files;
  private final TableFileSet stored;
  private final long first;
  private final long last;

  public HistoryPartReader(SourceFolder folder, History history, long first, long last) {
    this.files = new FileSetReader(folder, history.id(), history.stored(), LongValues.WHOLE);
    this.stored = history.stored();
    this.first = first;
    this.last = last;
  }

  /** Returns the parts that may have such lines. */
  public List<Part> parts() {
    return stored.parts().stream()
        .filter(part -> History.lowestSeqno(part) <= last && History.highestSeqno(part) >= first)
        .toList();
  }

  /** Whether there is any such line. It decodes none of the table's columns. */
  public boolean hasLines() {
    AtomicBoolean found = new AtomicBoolean();
    for (Part part : parts()) {
      files.forEachFile(
          part,
          file -> {
            for (int group = 0; !found.get() && group < file.getRowGroups().size(); group++) {
              found.set(new LineHeaders(file, group).hasLinesBetween(first, last));
            }
          });
      if (found.get()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Gives each line with its row id.
   *
   * @param columns those in which to give the lines, under the history's ids
   * @param wanted sees a row of which only the key is valid, and says whether to give its line
   */
  public void read(
      TableSchema columns, Predicate<TypedRow> wanted, ObjLongConsumer<TypedRow> lines) {
    for (Part part : parts()) {
      SchemaVersion version = stored.version(part.version());
      TableSchema own = version.schema();
      TableSchema keyed =
          own.reshaped(own.columns(), columns.key().stream().filter(own::has).toList());
      PartScan scan =
          new PartScan(
              new ParquetRows(keyed, LongValues.WHOLE, false),
              SchemaProjection.acrossCopies(own, columns),
              wanted,
              lines);
      files.forEachFile(part, scan::read);
    }
  }

  private final class PartScan {
    private final ParquetRows rows;
    private final SchemaProjection projection;
    private final Predicate<TypedRow> wanted;
    private final ObjLongConsumer<TypedRow> lines;
    private int line;
    private boolean taken;

    PartScan(
        ParquetRows rows,
        SchemaProjection projection,
        Predicate<TypedRow> wanted,
        ObjLongConsumer<TypedRow> lines) {
      this.rows = rows;
      this.projection = projection;
      this.wanted = wanted;
      this.lines = lines;
    }

    void read(ParquetFileReader file) throws IOException {
      for (int group = 0; group < file.getRowGroups().size(); group++) {
        LineHeaders headers = new LineHeaders(file, group);
        if (headers.hasLinesBetween(first, last)) {
          line = -1;
          rows.read(file, group, key -> take(headers, key), values -> give(headers, values));
        }
      }
    }

    private boolean take(LineHeaders headers, TypedRow key) {
      line++;
      taken = headers.isChangeBetween(line, first, last) && wanted.test(projection.apply(key));
      return taken;
    }

    private void give(LineHeaders headers, TypedRow values) {
      if (taken) {
        lines.accept(projection.apply(headers.withValues(line, values)), headers.rowId(line));
      }
    }
  }
}
