package io.combline.hdfs;

import io.combline.core.model.Part;
import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.ParquetRows;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Objects;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.api.Binary;

/** Looks up a time in a source's table of transactions. */
public final class CommitTimes {
  private static final int SEQNO = 0;
  private static final int COMMIT_TIME = 1;

  private final LocalDateTime time;

  /** The lowest seqno found so far of a transaction that committed after the time. */
  private long firstLater = Long.MAX_VALUE;

  private CommitTimes(Instant time) {
    this.time = LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }

  /** Returns the last seqno before the first transaction that committed after a time. */
  public static long seqnoAt(SourceFolder folder, SourceState state, Instant time) {
    TableFileSet fileSet = state.table(SourceState.TRANSACTIONS).orElseThrow().requireServed();
    FileSetReader files =
        new FileSetReader(folder, SourceState.TRANSACTIONS, fileSet, LongValues.WHOLE);
    ParquetRows rows = new ParquetRows(fileSet.schema(), LongValues.WHOLE, false);
    CommitTimes search = new CommitTimes(time);
    for (Part part : fileSet.parts()) {
      files.forEachFile(part, file -> search.read(file, rows));
    }
    // The table only ever has inserts, so its lines need not be applied to its base.
    files.readStaged(search::note);
    return Math.min(state.seqno(), search.firstLater - 1);
  }

  private void read(ParquetFileReader file, ParquetRows rows) throws IOException {
    for (int group = 0; group < file.getRowGroups().size(); group++) {
      if (mayHaveTheFirst(file.getRowGroups().get(group))) {
        rows.read(file, group, row -> seqnoOf(row) < firstLater, this::note);
      }
    }
  }

  /**
   * A source's clock may step back, so the search goes by each group's bounds and not by halves.
   */
  private boolean mayHaveTheFirst(BlockMetaData group) {
    Statistics<?> seqnos = group.getColumns().get(SEQNO).getStatistics();
    Statistics<?> times = group.getColumns().get(COMMIT_TIME).getStatistics();
    boolean comesTooLate =
        seqnos.hasNonNullValue()
            && seqnos.genericGetMin() instanceof Long lowest
            && lowest >= firstLater;
    boolean endsTooEarly =
        times.hasNonNullValue()
            && times.genericGetMax() instanceof Binary latest
            && latest.toStringUsingUTF8().compareTo(TypedValues.text(time)) <= 0;
    return !comesTooLate && !endsTooEarly;
  }

  private void note(TypedRow row) {
    if (row.values()[COMMIT_TIME] instanceof LocalDateTime committed && committed.isAfter(time)) {
      firstLater = Math.min(firstLater, seqnoOf(row));
    }
  }

  private static long seqnoOf(TypedRow row) {
    return (Long) Objects.requireNonNull(row.values()[SEQNO]);
  }
}
