package io.combline.hdfs;

import io.combline.core.model.SourceState;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives typed rows as text, until the warehouse reads them through the changes module. */
public final class StoredRows {
  private final SourceFolder folder;
  private final RecentCommits commits;

  public StoredRows(SourceFolder folder, SourceState state) {
    this.folder = folder;
    this.commits = new RecentCommits(folder, state);
  }

  public void base(long tableId, TableFileSet fileSet, Consumer<StoredRow> rows) {
    new FileSetReader(folder, tableId, fileSet, LongValues.WHOLE).readBase(row -> true, text(rows));
  }

  public void staged(long tableId, TableFileSet fileSet, Consumer<StoredRow> rows) {
    new FileSetReader(folder, tableId, fileSet, LongValues.WHOLE).readStaged(text(rows));
  }

  public boolean stagedAfter(
      long commit, long tableId, TableFileSet fileSet, Consumer<StoredRow> rows) {
    return commits.readStagedAfter(commit, tableId, fileSet, text(rows));
  }

  private static Consumer<TypedRow> text(Consumer<StoredRow> rows) {
    return row -> {
      @Nullable String[] values = new String[row.values().length];
      for (int i = 0; i < values.length; i++) {
        Object value = row.values()[i];
        values[i] = value == null ? null : TypedValues.text(value);
      }
      rows.accept(new StoredRow(row.operation().letter(), row.seqno(), row.set(), values));
    };
  }
}
