package io.combline.engine.task;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.StagingFile;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;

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

  public SourceMetrics() {
    Arrays.setAll(counts, unused -> new LongAdder());
  }

  public long get(Count count) {
    return adder(count).sum();
  }

  /** Returns a line for each job that is being retried. */
  public List<String> failures() {
    return failures.entrySet().stream()
        .map(job -> job.getKey() + ": " + job.getValue().summary())
        .toList();
  }

  /** Returns the failures that no retry will cure, so that a person has to act. */
  public List<String> stoppages() {
    return failures.values().stream()
        .filter(failure -> failure.fault() != ComblineException.Fault.OUTSIDE)
        .map(ComblineException::getMessage)
        .toList();
  }

  public void failed(String job, ComblineException failure) {
    failures.put(job, failure);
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
