package io.combline.core.spi;

import io.combline.core.model.RowFilter;
import io.combline.core.model.TypedRow;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads some columns of one file set. Each row has just those columns, in the order in which they
 * were asked for and with their newest types. Each method throws {@link DamagedFileException}
 * rather than give a row of a damaged file.
 */
public interface ColumnScan {
  /**
   * Gives the rows of the base that pass a filter, in no particular order. Several threads call the
   * filter at once, and take turns at the sink.
   */
  void readBase(RowFilter filter, Consumer<TypedRow> rows);

  /**
   * Gives the staged lines in the log's order.
   *
   * @param uncommitted the table's files in the open block, whose lines come last
   */
  void readLines(List<StagingFile> uncommitted, Consumer<TypedRow> lines);
}
