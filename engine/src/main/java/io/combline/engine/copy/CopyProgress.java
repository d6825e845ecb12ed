package io.combline.engine.copy;

import io.combline.core.model.Table;
import io.combline.core.spi.Progress;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableWatch;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Shows one progress bar for all of a source's copies, which lasts while any is being read. */
final class CopyProgress {
  private final String job;
  private final Progress progress;
  private final PendingCommit pending;
  private final TableWatch watch;
  private final TableSizes sizes;
  private final LongAdder rowsRead = new LongAdder();

  /** By table id, these are the estimated rows of the tables that wait for their first copy. */
  private final Map<Long, Long> waitingRows = new HashMap<>();

  private long allWaitingRows;
  private long startedRows;

  CopyProgress(SourceContext context, PendingCommit pending, TableSizes sizes) {
    this.job = context.name() + ": copying";
    this.progress = context.progress();
    this.pending = pending;
    this.watch = pending.watchTables();
    this.sizes = sizes;
  }

  /** The threads that read the rows count them here. */
  LongAdder rowsRead() {
    return rowsRead;
  }

  void started(Table table) {
    startedRows += sizes.of(table).rows();
  }

  void show() {
    for (long id : watch.takeChanged()) {
      long rows =
          pending
              .table(id)
              .filter(CopyProgress::awaitsFirstCopy)
              .map(table -> sizes.of(table).rows())
              .orElse(0L);
      allWaitingRows += rows - waitingRows.getOrDefault(id, 0L);
      waitingRows.compute(id, (unused, old) -> rows == 0 ? null : rows);
    }
    long rows = rowsRead.sum();
    progress.show(job, rows, "rows", (double) rows / Math.max(1, startedRows + allWaitingRows));
  }

  private static boolean awaitsFirstCopy(Table table) {
    return table.publishedName() != null && table.fileSets().isEmpty() && table.reason() == null;
  }

  void end() {
    progress.end(job);
    rowsRead.reset();
    startedRows = 0;
  }
}
