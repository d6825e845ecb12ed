package io.combline.changes;

import io.combline.core.model.StoredRow;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.DamagedFileException;
import io.combline.hdfs.StoredRows;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One table as of one commit. Every row comes in the table's newest columns, whichever version it
 * was written in. Each method throws {@link DamagedFileException} rather than give a row of a
 * damaged file.
 */
public final class StoredTable {
  private final StoredRows rows;
  private final long tableId;
  private final TableFileSet fileSet;

  StoredTable(StoredRows rows, long tableId, TableFileSet fileSet) {
    this.rows = rows;
    this.tableId = tableId;
    this.fileSet = fileSet;
  }

  /** Gives the rows of the base, to which the staged lines are not applied. */
  public void readBase(Consumer<TypedRow> sink) {
    rows.base(tableId, fileSet, typed(sink));
  }

  /** Gives the lines that are not merged into the base, in the log's order. */
  public void readStaged(Consumer<TypedRow> sink) {
    rows.staged(tableId, fileSet, typed(sink));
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
    return rows.stagedAfter(commit, tableId, fileSet, typed(sink));
  }

  private Consumer<StoredRow> typed(Consumer<TypedRow> sink) {
    return row -> {
      @Nullable Object[] values = new Object[row.values().length];
      for (int i = 0; i < values.length; i++) {
        String text = row.values()[i];
        values[i] =
            text == null ? null : TypedValues.parse(fileSet.schema().columns().get(i).type(), text);
      }
      sink.accept(
          new TypedRow(TypedRow.Operation.ofLetter(row.op()), row.seqno(), row.set(), values));
    };
  }
}
