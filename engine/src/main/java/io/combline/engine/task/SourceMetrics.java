package io.combline.engine.task;

import io.combline.core.ComblineException;
import io.combline.core.model.JobFailure;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.StagingFile;
import io.combline.core.spi.UnknownServerException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what this process has done for one source, and lists the jobs that are failing now. */
public final class SourceMetrics {
  /** The things that are counted. */
  public enum Count {
    TRANSACTIONS,
    STAGED_LINES,
    STAGED_BYTES,
    BLOCKS,
    COPIED_ROWS,
    MERGES
  }

  private final LongAdder[] counts = new LongAdder[Count.values().length];
  private final Map<String, ComblineException> failures = new ConcurrentSkipListMap<>();
  private volatile @Nullable JobFailure stoppage;

  public SourceMetrics() {
    Arrays.setAll(counts, unused -> new LongAdder());
  }

  public long get(Count count) {
    return adder(count).sum();
  }

  /** Returns the jobs that are failing, with what has stopped the whole source first. */
  public List<JobFailure> failures() {
    return Stream.concat(
            Stream.ofNullable(stoppage),
            failures.entrySet().stream().map(job -> describe(job.getKey(), job.getValue())))
        .toList();
  }

  private static JobFailure describe(String job, ComblineException failure) {
    JobFailure.Kind kind =
        switch (failure.fault()) {
          case OUTSIDE -> JobFailure.Kind.OUTAGE;
          case INTERNAL -> JobFailure.Kind.BUG;
          case CHECK, USER ->
              failure instanceof UnknownServerException
                  ? JobFailure.Kind.HELD
                  : JobFailure.Kind.BLOCKED;
        };
    return new JobFailure(job, kind, failure.getMessage());
  }

  /** Notes why the whole source has stopped. That outlasts the owner and its jobs. */
  public void stopped(String job, ComblineException failure) {
    stoppage = describe(job, failure);
  }

  public void restarted() {
    stoppage = null;
  }

  public void failed(String job, ComblineException failure) {
    failures.put(job, failure);
  }

  /**
   * Notes a failure that the copies do not wait for, so it counts as an outage whatever its cause.
   */
  public void failedInBackground(String job, ComblineException failure) {
    failed(job, ComblineException.outside(failure.getMessage(), failure));
  }

  public void recovered(String job) {
    failures.remove(job);
  }

  public void recoveredAll() {
    failures.clear();
  }

  @SuppressWarnings("EnumOrdinal")
  public LongAdder adder(Count count) {
    return counts[count.ordinal()];
  }

  public void committed(SourceState before, SourceState after, Collection<StagingFile> files) {
    adder(Count.TRANSACTIONS).add(after.seqno() - before.seqno());
    adder(Count.BLOCKS).add(files.isEmpty() ? 0 : 1);
    for (StagingFile file : files) {
      adder(Count.STAGED_BYTES).add(file.bytes());
      adder(Count.STAGED_LINES).add(file.tableId() == SourceState.TRANSACTIONS ? 0 : file.lines());
    }
    for (Table table : after.tables().values()) {
      TableFileSet now = table.served();
      long merged =
          before.table(table.id()).map(Table::served).map(TableFileSet::mergedSegment).orElse(0L);
      adder(Count.MERGES).add(now != null && now.mergedSegment() > merged ? 1 : 0);
    }
  }
}
