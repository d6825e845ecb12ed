package io.combline.extractor.common;

import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;

/**
 * Decides how one table's deletes and updates are given to a sink, whatever log they come from. An
 * update whose whole new row is known becomes a delete and an insert, so it may change the key. Any
 * other becomes a partial row, which names the columns that it sets and must keep its key.
 */
public final class RowChanges {
  /** The row as it was before a change, as far as the log shows it. */
  public interface OldRow {
    boolean has(int column);

    /** Returns whether the update gave the column another value, or may have done so. */
    boolean isChanged(int column);

    void push(int column, RowSink sink);
  }

  private final boolean[] identifying;

  public RowChanges(TableSchema table) {
    identifying = new boolean[table.columns().size()];
    for (int i = 0; i < identifying.length; i++) {
      identifying[i] = table.key().isEmpty() || table.key().contains(table.columns().get(i).id());
    }
  }

  /** A row is identified by its key, or by all its columns if the table has no key. */
  public boolean identifies(int column) {
    return identifying[column];
  }

  /** Returns whether the log has all the columns that identify the row. */
  public boolean isIdentified(OldRow row) {
    for (int i = 0; i < identifying.length; i++) {
      if (identifying[i] && !row.has(i)) {
        return false;
      }
    }
    return true;
  }

  /** Gives the sink a delete. The row must be {@linkplain #isIdentified identified}. */
  public void delete(OldRow row, RowSink sink) {
    sink.beginDelete();
    for (int i = 0; i < identifying.length; i++) {
      if (identifying[i]) {
        row.push(i, sink);
      } else {
        sink.nullValue();
      }
    }
    sink.endRow();
  }

  /**
   * Begins the new row of an update, whose values the caller then gives to the sink. The old row
   * must be {@linkplain #isIdentified identified}.
   *
   * @param whole whether every value of the new row is known
   * @param known says which of them are known, and is not read if all are
   * @return false, with nothing given, if a partial row changes its key. Its other values are then
   *     stored under the old key, where a reader would not look for them.
   */
  public boolean beginUpdate(OldRow row, boolean whole, boolean[] known, RowSink sink) {
    if (whole) {
      delete(row, sink);
      sink.beginInsert();
      return true;
    }
    for (int i = 0; i < identifying.length; i++) {
      if (identifying[i] && row.isChanged(i)) {
        return false;
      }
    }
    sink.beginUpdate(known);
    return true;
  }
}
