package io.combline.core.spi;

import io.combline.core.model.DataFile;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.StoredRow;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Set;
import java.util.function.Consumer;

/** One table version's changes in one {@link Block}, a line for each. */
public interface StagingFile extends RowSink {
  long tableId();

  int version();

  long lines();

  long bytes();

  LineStatistics statistics();

  /** The ids of the columns that have a value which Hive cannot hold. */
  Set<Integer> rawColumns();

  /** Describes the file as a commit adds it. The file takes no more lines afterwards. */
  DataFile describe(long commit);

  /** Reads the lines so far, including those of the open transaction. */
  InputStream open();

  void forEachLine(Consumer<StoredRow> rows);

  /** Appends a line that was read from a file of this version. */
  void add(StoredRow row);

  void writeTo(OutputStream target) throws IOException;
}
